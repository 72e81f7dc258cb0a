"""The calls that the model made for a reply, each folded to one line."""

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import Static

from chatbot.messages import Outcome, ToolCall
from tui.render.calls import spelt_out
from tui.render.wording import one_line, visible

SHOWN_ARGUMENTS = 200  # characters, which is more than a line


class Calls(Static):
    def __init__(self) -> None:
        super().__init__()
        self._calls: Sequence[ToolCall] = ()
        self.display = self._unfolded = False

    def show(self, calls: Sequence[ToolCall]) -> None:
        if calls != self._calls:
            self._calls, self.display = calls, bool(calls)
            self._draw()

    def toggle(self) -> None:
        self._unfolded = not self._unfolded
        self._draw()

    def on_click(self) -> None:
        self.toggle()

    def _draw(self) -> None:
        self.set_class(not self._unfolded, "folded")
        self.update(Content("\n").join(map(self._text, self._calls)))

    def _text(self, call: ToolCall) -> Content:
        name, outcome = one_line(call.name), (f" · {call.outcome}" if call.outcome else "", "$text-warning")
        if self._unfolded:
            return Content.assemble(
                f"▾ {name}", outcome, f"\n{spelt_out(call)}\n→ {visible(call.result or '').expandtabs(4)}"
            )
        return Content.assemble(f"▸ {name}", outcome, " · " * bool(brief := _brief(call)), one_line(brief))


def _brief(call: ToolCall) -> str:
    if call.outcome is Outcome.FAILED:
        return (call.result or "")[:SHOWN_ARGUMENTS]
    return ", ".join(f"{name}: {value}" for name, value in call.arguments.items())[:SHOWN_ARGUMENTS]
