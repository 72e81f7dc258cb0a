"""The command that lists the tools."""

import textwrap
from collections.abc import Callable

from chatbot.progress import Reporter
from tui.commands.background import in_background
from tui.commands.registry import Call, command
from tui.screens.passage import Listing


@command("tools", "List the tools")
def tools(call: Call) -> None:
    screen, toolbox = call.screen, call.screen.model.worker.toolbox

    def work(report: Reporter) -> Callable[[], object]:
        from chatbot.tools import FOR_THE_MODEL

        lines, own = [], "built in" if screen.model.settings.tools else "built in, by rule"
        if screen.conversation.store.private:
            toolbox.stop_logging()
        for tool in [*FOR_THE_MODEL, *(one for one in toolbox.tools(report, retry=True) if one.needs_approval)]:
            state = own if not tool.needs_approval else "allowed" if toolbox.allows(tool.name) else "asks first"
            lines.append(
                textwrap.shorten(f"{tool.name} ({state}): {tool.description.partition('. ')[0]}", 130, placeholder="…")
            )
        hint = [] if screen.model.settings.mcp else ["", f"Add MCP servers in {screen.model.settings.file}."]
        return lambda: screen.app.push_screen(Listing("Tools", [*lines, *toolbox.problems.values(), *hint]))

    in_background(screen, work)
