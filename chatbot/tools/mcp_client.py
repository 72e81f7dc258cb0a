"""One MCP server, over stdio or HTTP. The `mcp` package is asynchronous, so each connection has a thread."""

import asyncio
import json
import logging
import os
import shutil
import sys
import time
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import Future, wait
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from threading import Lock, Thread
from typing import Any, TypeVar

import httpx2
import mcp
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from chatbot.errors import CancelledError, GriceError
from chatbot.network import LOOPBACK, read_key
from chatbot.progress import Progress, Reporter
from chatbot.settings import McpServer

POLL_S, CLOSING_S = 0.05, 6
T = TypeVar("T")

logging.getLogger("mcp").addHandler(logging.NullHandler())  # or its complaints would be written over the screen


class McpClient:
    """It connects when it is first used, and again after a time-out or the server's death.

    `log` gets what a local server writes to its standard error.
    """

    def __init__(self, name: str, server: McpServer, log: Path) -> None:
        self._name, self._server, self._log = name, server, log
        self._session: _Session | None = None
        self._lock, self._calling = Lock(), Lock()

    def tools(self, report: Reporter) -> list[mcp.types.Tool]:
        return self._result(self._connected().listed, "start", report)

    def call(self, tool: str, arguments: Mapping[str, Any], report: Reporter) -> str:
        """One at a time, since a time-out ends the connection."""
        while not self._calling.acquire(timeout=POLL_S):
            report(Progress("Calling"))
        try:
            return self._call(tool, arguments, report)
        finally:
            self._calling.release()

    def _call(self, tool: str, arguments: Mapping[str, Any], report: Reporter) -> str:
        session = self._connected()
        self._result(session.listed, "start", report)
        asked = asyncio.run_coroutine_threadsafe(session.client.call_tool(tool, dict(arguments)), session.loop)
        try:
            result = self._result(asked, "answer", report)
        finally:
            asked.cancel()
        text = "\n".join(map(_text_of, result.content)) or json.dumps(result.structured_content, ensure_ascii=False)
        if result.is_error:
            raise GriceError(text)
        return text

    def _connected(self) -> "_Session":
        with self._lock:
            if not (self._session and self._session.is_alive()):
                self._session = _Session(self._transport())
            return self._session

    def _result(self, future: Future[T], verb: str, report: Reporter) -> T:
        session, deadline = self._session, time.monotonic() + self._server.timeout
        while not wait([future], POLL_S).done and session and session.is_alive():
            report(Progress("Calling"))
            if time.monotonic() > deadline:
                self.close(patience=0)
                raise GriceError(
                    f"The MCP server {self._name} did not {verb} within {self._server.timeout:g} s. "
                    "Retry, or raise its timeout setting."
                )
        try:
            return future.result(0)
        except (GriceError, CancelledError):
            raise
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            if not isinstance(cause, mcp.MCPError) or cause.code == mcp.types.CONNECTION_CLOSED:
                self.close(patience=0)
            remedy = f"Its log is {self._log}." if self._server.command else "Check that it is running, and its url."
            why = str(cause).rstrip(".")[:300] or "Connection closed"
            raise GriceError(f"The MCP server {self._name} did not {verb}: {why}. {remedy}") from error

    @asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        server = self._server
        if server.url:
            key = read_key(server.api_key_env, f"The MCP server {self._name}")
            http = httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=None,
                trust_env=httpx2.URL(server.url).host not in LOOPBACK,
            )
            async with http, streamable_http_client(server.url, http_client=http) as streams:
                yield streams
            return
        if not (program := shutil.which(os.path.expanduser(server.command), path=server.env.get("PATH"))):
            raise GriceError(f"The MCP server {self._name} needs the program {server.command}, which was not found.")
        # On Windows, a job object ends the server with Grice.
        tether = [sys.executable, "-I", "-S", str(Path(__file__).with_name("tether.py")), str(os.getpid())]
        command, *args = (tether if os.name == "posix" else []) + [program, *server.args]
        self._log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(self._log, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
            parameters = mcp.StdioServerParameters(command=command, args=args, env=dict(server.env))
            async with stdio_client(parameters, log) as streams:
                yield streams

    def close(self, patience: float = CLOSING_S) -> None:
        with self._lock:
            session, self._session = self._session, None
        if session:
            session.end(patience)


class _Session(Thread):
    def __init__(self, transport: Any) -> None:
        super().__init__(name="mcp", daemon=True)
        self.client, self.loop = mcp.Client(transport), asyncio.new_event_loop()
        self.listed: Future[list[mcp.types.Tool]] = Future()
        self._task = self.loop.create_task(self._hold())
        self.start()

    def run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop):
            try:
                self.loop.run_until_complete(self._task)
            except (Exception, asyncio.CancelledError) as error:
                if not self.listed.done():
                    self.listed.set_exception(error if isinstance(error, Exception) else ConnectionError())

    async def _hold(self) -> None:
        async with self.client:
            pages = [await self.client.list_tools()]
            while cursor := pages[-1].next_cursor:
                pages.append(await self.client.list_tools(cursor=cursor))
            self.listed.set_result([tool for page in pages for tool in page.tools])
            await asyncio.Future()

    def end(self, patience: float) -> None:
        with suppress(RuntimeError):  # it has ended already
            self.loop.call_soon_threadsafe(self._task.cancel)
        self.join(patience)


def _text_of(part: Any) -> str:
    text = getattr(getattr(part, "resource", part), "text", None)
    return text if isinstance(text, str) else f"[{getattr(part, 'uri', part.type)}, which the model cannot read]"
