"""The tools that the user has set up for the model to call, and which of them may run unasked."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from chatbot.backends.schemas import check_schema
from chatbot.errors import GriceError
from chatbot.messages import Approval
from chatbot.progress import Reporter
from chatbot.settings import Settings, save_setting

if TYPE_CHECKING:
    from chatbot.tools.mcp_client import McpClient
    from chatbot.tools.tool import Tool, ToolContext

JOINT = "__"  # between a server's name and its tool's
LONGEST_NAME = 64  # that OpenAI takes


class Toolbox:
    """`allowed` names tools that may run unasked, besides those in the settings."""

    def __init__(self, settings: Settings, allowed: Collection[str] = ()) -> None:
        self._settings, self._allowed, self._private = settings, set(allowed), False
        self._lasting = {name: list(server.allow) for name, server in settings.mcp.items()}
        self._origins: dict[str, tuple[str, str]] = {}
        self._listed: dict[str, list[Tool]] = {}
        self._starting = Lock()
        self.problems: dict[str, str] = {}

    @cached_property
    def _clients(self) -> dict[str, "McpClient"]:
        from chatbot.tools.mcp_client import McpClient  # slow to import

        return {
            name: McpClient(name, server, Path(os.devnull) if self._private else self._settings.logs / f"{name}.log")
            for name, server in self._settings.mcp.items()
        }

    def tools(self, report: Reporter, retry: bool = False) -> list["Tool"]:
        """Starts the servers. One that failed is not tried again unless asked, or every turn would wait for it."""
        from chatbot.tools import FOR_THE_MODEL

        with self._starting:
            for name in self._settings.mcp:
                if name not in self._listed and (retry or name not in self.problems):
                    self.problems.pop(name, None)
                    try:
                        self._listed[name] = list(self._tools_of(name, report))
                    except GriceError as error:
                        self.problems[name] = str(error)
            return [*FOR_THE_MODEL * self._settings.tools, *(tool for own in self._listed.values() for tool in own)]

    def _tools_of(self, server: str, report: Reporter) -> Iterator["Tool"]:
        for found in self._clients[server].tools(report):
            name = f"{server}{JOINT}{re.sub(r'[^A-Za-z0-9_-]', '_', found.name)}"[:LONGEST_NAME]
            try:
                if self._origins.setdefault(name, (server, found.name)) != (server, found.name):
                    raise GriceError(f"Two tools would be called {name}, so the second is left out.")
                yield self._tool(
                    name, found.description or "", check_schema(found.input_schema, f"The input of {name}")
                )
            except GriceError as error:
                self.problems[name] = str(error)

    def _tool(self, name: str, description: str, schema: Any) -> "Tool":
        from chatbot.tools.tool import Tool

        def run(context: "ToolContext", /, **arguments: Any) -> str:
            server, tool = self._origins[name]
            return self._clients[server].call(tool, arguments, context.models.report)

        return Tool(name, description, run, needs_approval=True, parameters=schema)

    def stop_logging(self) -> None:
        """For good, since a server may log what a private chat sent it at any later time. They are started afresh."""
        if not self._private:
            self._private = True
            self.close()
            vars(self).pop("_clients", None)

    def allows(self, name: str) -> bool:
        server, tool = self._origins.get(name, ("", ""))
        return name in self._allowed or not {tool, name}.isdisjoint(self._lasting.get(server, ()))

    def settle(self, approval: Approval) -> Iterator[Approval]:
        """Yields it if the user must be asked, and keeps an answer of "always" in the settings."""
        approval.granted = self.allows(approval.call.name)
        if not approval.granted:
            yield approval
            if approval.granted and approval.always:
                server, tool = self._origins[approval.call.name]
                self._lasting[server].append(tool)
                save_setting(self._settings, "allow", [tool], "mcp", server)

    def close(self) -> None:
        for client in vars(self).get("_clients", {}).values():
            client.close()
