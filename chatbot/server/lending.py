"""A running server lends its loaded model to `grice ask`, which keeps its own chats, memories and files."""

import json
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from threading import Event
from typing import Any

import psutil

from chatbot.backends.prompt import as_dicts
from chatbot.backends.protocol import Backend, Chunk, Completion, Reasoning, Request, Token
from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from chatbot.messages import FinishReason
from chatbot.models.names import chosen_model
from chatbot.progress import Progress
from chatbot.settings import Settings
from pragmatics import Role, Utterance

ROUTE = "/grice/backend"
CHUNKS = {kind.__name__: kind for kind in (Progress, Reasoning, Token, Completion)}


def _identity(settings: Settings) -> list[object]:
    """All that decides what is loaded."""
    named = chosen_model(settings)
    return [named.name, str(named.adapter), settings.backend, settings.weights, settings.context, settings.think]


@contextmanager
def on_loan(settings: Settings, backend: Backend, address: str) -> Iterator[None]:
    """Leave a notice in the user's folder. The process's start tells it from a later one with the same id."""
    notice = settings.home / "servers" / f"{os.getpid()}.json"
    notice.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    facts = {name: getattr(backend, name, False) for name in ("name", "engine", "context_size", "takes_schema")}
    record = {"started": psutil.Process().create_time(), "address": address, "identity": _identity(settings)}
    with replacing(notice) as scratch:
        scratch.write_text(json.dumps(record | facts), "utf-8")
    try:
        yield
    finally:
        notice.unlink(missing_ok=True)


def borrow(settings: Settings) -> Backend | None:
    """The model of a server that has loaded just what these settings would."""
    for notice in sorted((settings.home / "servers").glob("*.json")):
        with suppress(OSError, ValueError, LookupError, GriceError):
            record = json.loads(notice.read_bytes())
            if not _is_running(notice, record["started"]):  # another program may have its port by now
                notice.unlink()
            elif record["identity"] == _identity(settings) and record["engine"] != "endpoint":
                backend = Borrowed(record, settings.server_key.read_text("utf-8-sig").strip())
                backend.count_tokens([Utterance(Role.USER, ".")])  # the key may have changed since it started
                return backend
    return None


def _is_running(notice: Path, started: float) -> bool:
    with suppress(psutil.Error):
        process = psutil.Process(int(notice.stem))
        return bool(abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE)
    return False


def lend(backend: Backend, asked: dict[str, Any], cancel: Event) -> Iterator[dict[str, Any]]:
    """The server's end."""
    messages = [Utterance(Role(one["role"]), one["content"]) for one in asked.pop("messages")]
    match asked.pop("call"):
        case "count":
            yield {"value": backend.count_tokens(messages, asked["prefill"])}
        case "rate":
            yield {"value": getattr(backend, "prompt_rate", lambda: 1e6)()}
        case _:
            for chunk in backend.stream(Request(messages, **asked), cancel):
                yield {"value": chunk} if isinstance(chunk, str) else {"kind": type(chunk).__name__, **asdict(chunk)}


class Borrowed:
    def __init__(self, record: dict[str, Any], key: str) -> None:
        import httpx2

        self.name, self.engine, self.context_size = record["name"], record["engine"], record["context_size"]
        self.takes_schema, headers = record["takes_schema"], {"Authorization": f"Bearer {key}"}
        # Without a proxy or TLS, whose certificates are slow to load.
        self._client = httpx2.Client(
            base_url=record["address"], headers=headers, trust_env=False, timeout=None, verify=False
        )

    def _ask(self, call: str, messages: Sequence[Utterance] = (), **fields: Any) -> Generator[Any, None, None]:
        import httpx2

        body = json.dumps({"call": call, "messages": as_dicts(messages), **fields})
        try:
            with self._client.stream("POST", ROUTE, content=body) as response:
                for line in response.iter_lines():
                    if (data := line.removeprefix("data: ")) and data != "[DONE]":
                        if "error" in (record := json.loads(data)):
                            raise GriceError(f"grice serve, which has the model, failed: {record['error']['message']}")
                        yield record
        except httpx2.HTTPError as error:
            raise GriceError("grice serve, which had the model, has stopped. Retry.") from error

    def count_tokens(self, messages: Sequence[Utterance], prefill: str = "") -> int:
        (counted,) = self._ask("count", messages, prefill=prefill)
        return int(counted["value"])

    def prompt_rate(self) -> float:
        (rate,) = self._ask("rate")
        return float(rate["value"])

    def stream(self, request: Request, cancel: Event) -> Generator[Chunk, None, None]:
        for record in self._ask("stream", **vars(request)):
            if cancel.is_set():
                return
            if record.get("kind") == Completion.__name__:
                record |= {"finish_reason": FinishReason(record["finish_reason"]), "tool_calls": ()}
            yield CHUNKS[record.pop("kind")](**record) if "kind" in record else record["value"]

    def warm(self, messages: Sequence[Utterance], cancel: Event) -> None:
        """The server's time is its clients'."""

    def close(self) -> None:
        self._client.close()
