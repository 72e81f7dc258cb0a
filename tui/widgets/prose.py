"""A reply's text on screen, which can grow token by token and be selected with the mouse."""

import time
from collections.abc import Callable

from rich.text import Text
from textual.geometry import Region, Size
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from chatbot.messages import Message
from pragmatics.text.memo import Memo
from tui.render.markdown import CONSOLE, Palette, code_blocks, lay_out
from tui.render.marking import Marking
from tui.render.wording import visible

# Drawing shares its cores with the model, so it waits at least this long, and ten times its own cost.
SHORTEST_PAUSE_S, PAUSE_PER_COST = 0.1, 10

Layout = Callable[[str, int, Palette], list[Text]]


def as_markdown(message: Message, english: bool = False) -> str:
    """JSON is shown as code."""
    return f"```json\n{message.content}\n```" if message.is_json else message.content if english else message.shown


class Prose(Widget):
    def __init__(self, source: str, palette: Callable[[], Palette], arrange: Layout = lay_out) -> None:
        super().__init__()
        self._source = self._wanted = source
        self._palette, self._arrange = palette, arrange
        self._marking: Marking | None = None
        self._marked_row = 0
        self._laid_out: tuple[str, int, Palette, Marking | None] | None = None
        self._lines: list[Text] = []
        self._memo = Memo()  # a growing reply lays out only its last block again
        self._next_draw = 0.0
        self._draw_due = False
        self.auto_links = False

    def show(self, source: str) -> None:
        self._wanted = source
        if source != self._source and not self._draw_due:
            self._draw_due = True
            self.set_timer(max(0.001, self._next_draw - time.monotonic()), self._draw)

    def mark(self, marking: Marking | None) -> None:
        if marking != self._marking:
            self._marking = marking
            self.refresh()

    def marked_row(self) -> int:
        self._fit(self.size.width)
        return self._marked_row

    def _draw(self) -> None:
        began, before = time.monotonic(), self._lines
        self._source, self._draw_due = self._wanted, False
        after = self._fit(self.size.width) if self.size.width else None
        if after is None or len(after) != len(before):
            self.refresh(layout=True)
        elif changed := [Region(0, y, self.size.width, 1) for y, line in enumerate(after) if line != before[y]]:
            self.refresh(*changed)
        self._next_draw = began + max(SHORTEST_PAUSE_S, PAUSE_PER_COST * (time.monotonic() - began))

    def _fit(self, width: int) -> list[Text]:
        wanted = (self._source, width, self._palette(), self._marking)
        if wanted != self._laid_out:
            self._laid_out = wanted
            with self._memo.in_use():
                lines = self._arrange(visible(self._source), width, wanted[2])
            self._lines, self._marked_row = self._marking.apply(lines, width) if self._marking else (lines, 0)
        return self._lines

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._fit(width))

    def render_line(self, y: int) -> Strip:
        lines, base = self._fit(self.size.width), self.visual_style.rich_style
        line = lines[y].copy() if y < len(lines) else Text()
        if self.text_selection and (span := self.text_selection.get_span(y)):
            selected = self.screen.get_component_rich_style("screen--selection").background_style
            line.stylize(selected, span[0], None if span[1] == -1 else span[1])
        strip = Strip(Text.assemble(line).render(CONSOLE)).apply_style(base)
        return strip.adjust_cell_length(self.size.width, base).apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return selection.extract("\n".join(line.plain.rstrip() for line in self._lines) + "\n"), "\n"

    def action_copy_code(self, number: int) -> None:
        self.app.copy_to_clipboard(code_blocks(self._source)[number - 1])
        self.notify(f"Copied code block {number}.")
