"""The routes, and the server that runs them."""

import json
import socket
import time
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp

from chatbot.errors import GriceError
from chatbot.server.answering import LAYERED, Answerer
from chatbot.server.jobs import Jobs, error_response
from chatbot.server.lending import ROUTE, lend
from chatbot.server.requests import ApiError, read_request

LARGEST_BODY = 4 * 2**20


def make_app(answerer: Answerer, jobs: Jobs) -> ASGIApp:
    backend, started = answerer.models.backend, int(time.time())

    def entry(name: str) -> dict[str, Any]:
        facts = {"object": "model", "created": started, "owned_by": "grice", "context_length": backend.context_size}
        return {"id": name} | facts

    async def models(request: Request) -> JSONResponse:
        if name := request.path_params.get("name"):
            return JSONResponse(entry(name))
        return JSONResponse({"object": "list", "data": [entry(LAYERED), entry(backend.name)]})

    async def complete(request: Request) -> ASGIApp:
        asked = await run_in_threadpool(read_request, await _body(request))
        messages, options = await run_in_threadpool(answerer.read, asked)
        return jobs.response(partial(answerer.answer, asked, messages, options), bool(asked.stream))

    async def loan(request: Request) -> ASGIApp:
        asked = json.loads(await _body(request))
        if asked["call"] == "count":  # which need not wait for its turn
            return JSONResponse(await run_in_threadpool(next, lend(backend, asked, Event())))
        return jobs.response(partial(lend, backend, asked), streamed=True)

    async def refuse(request: Request, error: Exception) -> JSONResponse:
        if isinstance(error, HTTPException):
            error = ApiError(f"{error.detail}. The paths are /v1/models and /v1/chat/completions.", error.status_code)
        return error_response(error)

    routes = [
        Route("/v1/models", models),
        Route("/v1/models/{name:path}", models),
        Route("/v1/chat/completions", complete, methods=["POST"]),
        Route(ROUTE, loan, methods=["POST"]),
    ]
    return Starlette(
        routes=routes,
        exception_handlers=dict.fromkeys((HTTPException, GriceError, ClientDisconnect, Exception), refuse),
    )


async def _body(request: Request) -> bytes:
    body, declared = bytearray(), int(request.headers.get("content-length", 0))
    if declared <= LARGEST_BODY:
        async for piece in request.stream():
            body += piece
            if len(body) > LARGEST_BODY:
                break
    if max(declared, len(body)) > LARGEST_BODY:
        raise ApiError(f"The body is over the limit of {LARGEST_BODY >> 20} MiB.", 413, "request_too_large")
    return bytes(body)


def bound(host: str, port: int) -> socket.socket:
    """Taken before the model loads, so that a port in use is told of at once."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        why = (error.strerror or str(error)).partition(" (")[0]
        raise GriceError(f"Cannot listen on {host}, port {port}: {why}. Choose another --port or --host.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's body would wait 40 ms for its head
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    """It logs nothing, since a traceback may quote what was said."""

    def __init__(self, app: ASGIApp, ready: Callable[[], object]) -> None:
        quiet: dict[str, Any] = {"log_config": None, "log_level": 100, "access_log": False, "server_header": False}
        super().__init__(
            uvicorn.Config(app, lifespan="off", ws="none", proxy_headers=False, timeout_graceful_shutdown=1, **quiet)
        )
        self._ready = ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()
