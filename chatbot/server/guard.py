"""Who may use the server: a client with its key, that asked for it by a known name, from no foreign web page."""

import secrets
from collections.abc import Collection
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from chatbot.network import LOOPBACK
from chatbot.server.jobs import error_response
from chatbot.server.requests import ApiError

SHORTEST_KEY = 16


def load_key(file: Path) -> str:
    """It is made on first use."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock"), mode=0o600):
        if not file.exists():
            with replacing(file) as scratch:
                scratch.write_text(f"grice-{secrets.token_urlsafe(32)}\n", "ascii")
    file.chmod(0o600)
    key = file.read_text("utf-8-sig", "replace").strip()
    if len(key) < SHORTEST_KEY or not (key.isascii() and key.isprintable()):
        raise GriceError(
            f"{file} must hold a key of {SHORTEST_KEY} or more ASCII characters. Delete it to get a new one."
        )
    return key


def guarded(app: ASGIApp, key: str, hosts: Collection[str] = (), origins: Collection[str] = ()) -> ASGIApp:
    """The check of Host stops DNS rebinding. A browser sends no key with its preflight, so CORS comes in between."""
    known = {
        _hostname(f"[{host}]" if host.count(":") > 1 and "[" not in host else host) for host in (*LOOPBACK, *hosts)
    }

    async def with_key(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        is_right = scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), key.encode())
        refusal = ApiError(
            "The API key is missing or wrong. It is in server.key, in Grice's folder.", 401, "invalid_api_key"
        )
        await (app if is_right else error_response(refusal))(scope, receive, send)

    inner = CORSMiddleware(with_key, list(origins), allow_methods=["*"], allow_headers=["*"])

    async def from_here(scope: Scope, receive: Receive, send: Send) -> None:
        headers, refusal = Headers(scope=scope), ""
        if _hostname(headers.get("host", "")) not in known - {None}:
            refusal = "This Host is not allowed. The server's owner can add it with --allow-host."
        elif any(origin not in origins for origin in headers.getlist("origin")):
            refusal = "This Origin is not allowed. The server's owner can add it with --allow-origin."
        await (error_response(ApiError(refusal, 403)) if refusal else inner)(scope, receive, send)

    return from_here


def _hostname(host: str) -> str | None:
    try:
        return None if set(host) & set("@/\\") else urlsplit(f"//{host}").hostname
    except ValueError:
        return None
