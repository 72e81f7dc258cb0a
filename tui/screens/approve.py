"""Ask whether a tool may run."""

import time

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from chatbot.chat.assistant import Asked
from tui.render.calls import spelt_out
from tui.render.wording import one_line

QUIET_S = 0.7  # without a key, before one counts. The user may have been typing the next message.


class Approve(ModalScreen[None]):
    def __init__(self, asked: Asked) -> None:
        super().__init__()
        self.asked, self._last_key = asked, time.monotonic()

    def compose(self) -> ComposeResult:
        call = self.asked.approval.call
        with Vertical(classes="dialog"):
            yield Static(Content(f"Run {one_line(call.name)} with these arguments?"), classes="question")
            yield VerticalScroll(Static(Content(spelt_out(call))))
            yield Static(
                "[b $text-error]y[/] [@click=screen.answer('y')]once[/]    "
                "[b $text-error]a[/] [@click=screen.answer('a')]always for this tool[/]    "
                "[b $text-accent]n[/] [@click=screen.answer('n')]no[/]"
            )

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape" or (event.key in ("y", "a", "n") and time.monotonic() > self._last_key + QUIET_S):
            event.stop()
            self.action_answer(event.key)
        elif event.is_printable:
            self._last_key = time.monotonic()

    def action_answer(self, key: str) -> None:
        approval = self.asked.approval
        approval.granted, approval.always = key in ("y", "a"), key == "a"
        self.dismiss()
