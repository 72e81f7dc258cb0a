"""What a thinking model wrote before its answer, folded to one line above it."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from tui.render.markdown import Palette, lay_out_plain
from tui.render.wording import counted
from tui.widgets.prose import Prose


class Reasoning(Widget):
    def __init__(self, palette: Callable[[], Palette]) -> None:
        super().__init__()
        self._text, self._thinking, self._label = "", False, ""
        self._line = Static()
        self.prose = Prose("", palette, lay_out_plain)
        self._line.ALLOW_SELECT = self.prose.ALLOW_SELECT = False  # type: ignore[misc]
        self.prose.display = False

    def compose(self) -> ComposeResult:
        yield from (self._line, self.prose)

    def show(self, text: str, thinking: bool) -> None:
        """While it is folded, a new token draws nothing."""
        self._text, self._thinking = text, thinking
        if self.prose.display:
            self.prose.show(text)
        about = "thinking…" if thinking else f"thought · {counted(len(text.split()), 'word')}"
        label = f"{'▾' if self.prose.display else '▸'} {about}"
        if label != self._label:
            self._label = label
            self._line.update(Content(label))

    def unfold(self, unfolded: bool) -> None:
        self.prose.display = unfolded
        self.show(self._text, self._thinking)

    def toggle(self) -> None:
        self.unfold(not self.prose.display)

    def on_click(self) -> None:
        self.toggle()
