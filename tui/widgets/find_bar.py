"""The line that finds text in the open chat. It goes from the newest match upwards, and round again."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Static

from chatbot.chat.finding import Hit, Query
from tui.render.wording import one_line
from tui.widgets.transcript import Transcript

TYPING_PAUSE_S = 0.1


class FindBar(Horizontal):
    BINDINGS = [
        Binding("enter,up,ctrl+f", "step(-1)", "Next match, further up", key_display="enter ↑", priority=True),
        Binding("down,shift+enter", "step(1)", "Previous match", priority=True),
        Binding("escape", "close", "Close, and stay at the match"),
    ]

    def __init__(self, transcript: Transcript) -> None:
        super().__init__()
        self._transcript = transcript
        self._input = Input(placeholder="Find in this chat", compact=True)
        self._count = Static()
        self._sought = ""
        self._hit: Hit | None = None
        self.display = False

    def compose(self) -> ComposeResult:
        yield from (self._input, self._count, Static("↑↓ move · esc close", classes="keys"))

    def open(self, text: str = "") -> None:
        """With no text, the last search is offered again."""
        self.display = True
        self._input.value = one_line(text) or self._input.value
        self.screen.set_focus(self._input)
        self._input.select_all()
        self._seek()

    def close(self) -> None:
        self.display, self._hit = False, None
        self._transcript.mark(None)

    def forget(self) -> None:
        """What was sought in one chat, which may be private, is not offered in another."""
        self._input.value = self._sought = ""

    def action_close(self) -> None:
        self.screen.set_focus(self.screen.query_one("Composer"))
        self.close()

    def on_input_changed(self) -> None:
        self.set_timer(TYPING_PAUSE_S, self._catch_up)

    def _catch_up(self) -> None:
        if self.display and self._input.value != self._sought:
            self._seek()

    def action_step(self, step: int) -> None:
        self._seek(step if self._input.value == self._sought else 0)

    def _seek(self, step: int = 0) -> None:
        """The matches are found afresh, since a reply may have grown."""
        self._sought = self._input.value
        query = Query.phrase(self._sought)
        hits = query.hits(self._transcript.messages)
        if not hits:
            self._hit = None
            self._count.update(Content.styled("no match" if self._sought.strip() else "", "$text-warning"))
        else:
            place = (hits.index(self._hit) + step if self._hit in hits else -1) % len(hits)
            self._hit = hits[place]
            self._count.update(f"{len(hits) - place:,} of {len(hits):,}")
        self._transcript.mark(query, self._hit)
