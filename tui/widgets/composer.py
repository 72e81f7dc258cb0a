"""The editor for the next message."""

import re
from collections.abc import Callable
from dataclasses import replace

from rich.text import Text
from textual import events
from textual.actions import SkipAction
from textual.binding import Binding
from textual.document._document import EditResult
from textual.document._edit import Edit
from textual.widgets import TextArea

from chatbot.files.text import plain_line_ends
from tui.render.wording import CONTROL, counted

LONG_LINES, LONG_CHARACTERS = 12, 1500
FOLD = re.compile(r"⟦[^⟦⟧\n]*⟧")


class Composer(TextArea):
    """A long paste stands in the text as a label, which is edited as if it were one character."""

    BINDINGS = [
        Binding("ctrl+j,shift+enter,alt+enter", "new_line", "New line"),
        Binding("ctrl+g", "unfold", "Unfold pasted text"),
        Binding("ctrl+z,super+z", "restore", "Bring back deleted text"),
        Binding("ctrl+underscore", "undo", "Undo any edit; ctrl+y redoes it", key_display="ctrl+_"),
        Binding("tab", "indent", show=False),
        Binding("pageup", "screen.page(-1)", show=False),
        Binding("pagedown", "screen.page(1)", show=False),
    ]

    def __init__(self, enter: Callable[[], None]) -> None:
        super().__init__(placeholder="Ask anything, or type / for commands", highlight_cursor_line=False)
        self._enter = enter
        self.cursor_blink = False
        self._folds: dict[str, str] = {}

    @property
    def value(self) -> str:
        """The whole text, pastes included."""
        return self._unfolded(self.text)

    @value.setter
    def value(self, text: str) -> None:
        self._folds.clear()
        self.load_text(self._fold(text) if _needs_folding(text, scale=10) else text)
        self.move_cursor(self.document.end)

    def _unfolded(self, text: str) -> str:
        return FOLD.sub(lambda label: self._folds.get(label[0], label[0]), text)

    def _fold(self, text: str) -> str:
        lines = len(text.splitlines())
        size = counted(lines, "line") if lines > 1 else counted(len(text), "character")
        label = f"⟦paste {len(self._folds) + 1}: {size}⟧"
        self._folds[label] = text
        return label

    def paste(self, text: str) -> None:
        text = plain_line_ends(text)
        self.replace(
            self._fold(text) if _needs_folding(text) else text, *self.selection, maintain_selection_offset=False
        )
        self.focus()

    def on_paste(self, event: events.Paste) -> None:
        event.stop().prevent_default()
        self.paste(event.text)

    def action_paste(self) -> None:
        self.paste(self.app.clipboard)

    @property
    def selected_text(self) -> str:
        return self._unfolded(super().selected_text)

    def _recompute_cursor_offset(self) -> None:
        """Undo calls this before it moves the cursor, which may then lie past the end of the text."""
        self._cursor_offset = self.wrapped_document.location_to_offset(self.clamp_visitable(self.cursor_location))

    def edit(self, edit: Edit) -> EditResult:
        (top, start), (bottom, end) = edit.top, edit.bottom
        inserting = edit.top == edit.bottom
        for left, right in self._labels(top):
            if left < start < right:
                start = right if inserting else left
        for left, right in self._labels(bottom):
            if left < end < right:
                end = right
        edit.from_location, edit.to_location = (top, start), (bottom, end)
        result = super().edit(edit)
        return replace(result, replaced_text=self._unfolded(result.replaced_text))  # for a cut to copy

    def _labels(self, row: int) -> list[tuple[int, int]]:
        line = self.document[row] if row < self.document.line_count else ""
        return [label.span() for label in FOLD.finditer(line) if label[0] in self._folds]

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        for span in self._labels(line_index):
            line.stylize("reverse", *span)
        return line

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.stop().prevent_default()
            self._enter()

    def action_restore(self) -> None:
        """An undo that never shortens the draft, since many press Ctrl+Z to leave a terminal program."""
        before, selection = self.value, self.selection
        self.undo()
        if len(self.value) < len(before):
            self.redo()
            self.selection = selection
        if self.value == before:
            self.app.clear_notifications()
            self.notify("Your draft is kept. Ctrl+_ undoes typing, and Ctrl+Q quits.", timeout=4)

    def action_new_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)

    def action_indent(self) -> None:
        self.insert("    ")

    def action_unfold(self) -> None:
        if CONTROL.search(self.value):
            self.notify("This paste holds control characters, so it stays folded.")
        else:
            self.replace(self.value, (0, 0), self.document.end, maintain_selection_offset=False)

    def action_cursor_up(self, select: bool = False) -> None:
        if not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            raise SkipAction  # on to the screen, which selects the last message
        super().action_cursor_up(select)


def _needs_folding(text: str, scale: int = 1) -> bool:
    """The editor would print control characters raw, so text with any is folded too."""
    return text.count("\n") >= scale * LONG_LINES or len(text) > scale * LONG_CHARACTERS or bool(CONTROL.search(text))
