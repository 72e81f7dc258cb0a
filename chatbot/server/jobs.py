"""Run requests on a few threads, with a bounded queue, and stop each when its client hangs up."""

import asyncio
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import BoundedSemaphore, Event, Lock
from typing import Any

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from chatbot.backends.endpoint.connection import RejectedError
from chatbot.backends.protocol import PromptCutError
from chatbot.errors import GriceError, MessageTooLongError, explain
from chatbot.server.requests import ApiError

QUEUE = 16  # requests that may wait
Job = Callable[[Event], Iterator[dict[str, Any]]]
EVENT_STREAM = [(b"content-type", b"text/event-stream; charset=utf-8"), (b"cache-control", b"no-cache")]


def error_response(error: Exception) -> JSONResponse:
    if isinstance(error, MessageTooLongError | PromptCutError):
        error = ApiError(str(error), 400, "context_length_exceeded", "messages")
    if not isinstance(error, ApiError):
        is_refused = isinstance(error, RejectedError) and error.status in (400, 413, 422)
        error = ApiError(explain(error), 400 if is_refused else 502 if isinstance(error, GriceError) else 500)
    kind = {429: "rate_limit_error", 500: "server_error", 502: "server_error"}.get(
        error.status, "invalid_request_error"
    )
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(error.status)
    body = {
        "message": str(error).encode(errors="replace").decode(),
        "type": kind,
        "param": error.param,
        "code": error.code,
    }
    return JSONResponse({"error": body}, error.status, headers)


class Jobs:
    """`rest` is called whenever the last running job ends, before any other starts."""

    def __init__(self, slots: int, rest: Callable[[], object]) -> None:
        self._rest, self._running, self._counting = rest, 0, Lock()
        self._pool, self._places = ThreadPoolExecutor(slots, "reply"), BoundedSemaphore(slots + QUEUE)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    @contextmanager
    def _at_work(self) -> Iterator[None]:
        with self._counting:
            self._running += 1
        try:
            yield
        finally:
            with self._counting:
                self._running -= 1
                if not self._running:
                    self._rest()

    def response(self, job: Job, streamed: bool) -> ASGIApp:
        """The job's records as server-sent events, or its one record as JSON."""

        async def respond(scope: Scope, receive: Receive, send: Send) -> None:
            if not self._places.acquire(blocking=False):
                busy = ApiError(f"{QUEUE} requests are waiting already. Retry in a moment.", 429, "rate_limit_exceeded")
                return await error_response(busy)(scope, receive, send)
            loop, cancel = asyncio.get_running_loop(), Event()
            items: asyncio.Queue[dict[str, Any] | Exception | None] = asyncio.Queue()  # so a slow reader holds no slot

            def put(item: dict[str, Any] | Exception | None) -> None:
                with suppress(RuntimeError):  # the server has stopped
                    loop.call_soon_threadsafe(items.put_nowait, item)

            def work() -> None:
                try:
                    with self._at_work():
                        for item in job(cancel):
                            put(item)
                except Exception as error:
                    put(error)

            async def watch() -> None:
                while (await receive())["type"] != "http.disconnect":
                    pass
                items.put_nowait(None)

            running, watching = self._pool.submit(work), asyncio.create_task(watch())
            running.add_done_callback(lambda _: self._places.release())
            running.add_done_callback(lambda _: put(None))
            try:
                await _send(items, streamed, scope, send)
            finally:
                cancel.set()
                running.cancel()
                watching.cancel()

        return respond


async def _send(items: asyncio.Queue[Any], streamed: bool, scope: Scope, send: Send) -> None:
    if (item := await items.get()) is None:
        return
    if isinstance(item, Exception) or not streamed:
        response = error_response(item) if isinstance(item, Exception) else JSONResponse(item)
        await response(scope, items.get, send)
        return
    await send({"type": "http.response.start", "status": 200, "headers": EVENT_STREAM})
    while item is not None:
        data = bytes(error_response(item).body) if isinstance(item, Exception) else json.dumps(item).encode()
        await send({"type": "http.response.body", "body": b"data: " + data + b"\n\n", "more_body": True})
        item = await items.get()
    await send({"type": "http.response.body", "body": b"data: [DONE]\n\n"})
