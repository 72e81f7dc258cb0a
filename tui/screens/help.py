"""Every key and command, read from where they are defined."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from tui.widgets.chat_list import ChatList
from tui.widgets.composer import Composer
from tui.widgets.find_bar import FindBar
from tui.widgets.message import MessageView
from tui.widgets.transcript import Transcript

GENERAL = [
    ("enter", "Send"),
    ("esc", "Stop the reply, or go back"),
    ("↑", "Select a message"),
    ("pgup pgdn", "Scroll"),
    ("ctrl+p", "Command palette"),
]


class HelpScreen(ModalScreen[None]):
    BINDINGS = [Binding("escape,f1,q", "dismiss")]

    def __init__(self, commands: list[tuple[str, str]]) -> None:
        super().__init__()
        self._commands = commands

    def compose(self) -> ComposeResult:
        sections = {
            "Writing": [*GENERAL, *self._keys(Composer.BINDINGS)],
            "On a selected message": self._keys([*Transcript.BINDINGS, *MessageView.BINDINGS]),
            "Commands": self._commands,
            "While finding": self._keys(FindBar.BINDINGS),
            "In the chat list": self._keys(ChatList.BINDINGS),
        }
        with VerticalScroll(classes="dialog") as page:
            page.border_subtitle = "↑↓ scroll · esc close"
            for heading, rows in sections.items():
                yield Static(heading, classes="question")
                yield Static(
                    Content("\n").join(Content.assemble((f"{key:16} ", "$text-accent"), about) for key, about in rows),
                    classes="keys",
                )

    def _keys(self, bindings: Iterable[BindingType]) -> list[tuple[str, str]]:
        firsts = {
            binding.action: binding
            for binding in reversed(list(Binding.make_bindings(bindings)))
            if binding.description
        }
        return [
            (self.app.get_key_display(one).replace("^", "ctrl+"), one.description) for one in reversed(firsts.values())
        ]
