"""A cited passage, in the text around it."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from tui.render.wording import one_line, visible

AROUND = 4000  # characters on each side


class Passage(ModalScreen[None]):
    BINDINGS = [Binding("escape,q", "dismiss")]

    def __init__(self, title: str, text: str, passage: str) -> None:
        super().__init__()
        self._heading, (before, self._passage, after) = one_line(title), text.partition(passage)
        self._before = "…" * (len(before) > AROUND) + before[-AROUND:].rstrip(" ").removesuffix("\n")
        self._after = after[:AROUND].lstrip(" ").removeprefix("\n") + "…" * (len(after) > AROUND)

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as page:
            page.border_title, page.border_subtitle = Content(self._heading), "↑↓ scroll · esc close"
            for text, kind in ((self._before, "around"), (self._passage, "cited"), (self._after, "around")):
                yield from [Static(Content(visible(text).expandtabs(4)), classes=kind)] if text else []

    def on_mount(self) -> None:
        self.call_after_refresh(
            self.query_one(VerticalScroll).scroll_to_center, self.query_one(".cited"), animate=False
        )


class Listing(ModalScreen[None]):
    """Lines to read, such as the memories."""

    BINDINGS = [Binding("escape,q,enter", "dismiss")]

    def __init__(self, title: str, lines: Sequence[str]) -> None:
        super().__init__()
        self._heading, self._lines = title, lines

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as page:
            page.border_subtitle = "esc close"
            yield Static(Content(self._heading), classes="question")
            yield Static(Content("\n".join(map(one_line, self._lines))))
