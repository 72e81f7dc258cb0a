"""The draft: its text, its files and the suggestions above it. Every change is announced, to be saved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content

from chatbot.messages import Attachment, Draft
from tui.render.wording import one_line
from tui.widgets.composer import Composer
from tui.widgets.suggestions import Suggestion, Suggestions


@dataclass(frozen=True)
class EditorHooks:
    """Plain calls, not messages: keys typed just after Enter must find the editor already cleared."""

    suggest: Callable[[str], Sequence[Suggestion]]
    changed: Callable[[Draft], None]
    entered: Callable[[Draft], None]


class Editor(Vertical):
    BINDINGS = [
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
        Binding("tab", "take", priority=True),
        Binding("escape", "hide_suggestions", priority=True),
    ]

    def __init__(self, hooks: EditorHooks) -> None:
        super().__init__()
        self._hooks = hooks
        self._draft = Draft()
        self.composer = Composer(self._enter)
        self._suggestions = Suggestions(compact=True)
        self._suggestions.display = False

    def compose(self) -> ComposeResult:
        yield from (self._suggestions, self.composer)

    @property
    def draft(self) -> Draft:
        return replace(self._draft, text=self.composer.value)

    def load(self, draft: Draft) -> None:
        self._draft = draft
        self.composer.value = draft.text
        self._suggestions.offer([])
        self._label()

    def begin_edit(self, draft: Draft) -> None:
        if self._draft.edit_of:
            self._hooks.changed(Draft(edit_of=self._draft.edit_of))
        self.load(draft)
        self._hooks.changed(draft)
        self.composer.focus()

    def set_attachments(self, attachments: tuple[Attachment, ...]) -> None:
        self._draft = replace(self.draft, attachments=attachments)
        self._label()
        self._hooks.changed(self._draft)

    def _label(self) -> None:
        labels = ["editing: esc cancels"] if self._draft.edit_of else []
        labels += [f"▤ {one_line(file.name)}" for file in self._draft.attachments]
        self.composer.border_title = Content(" · ".join(labels)) if labels else None

    def hint(self, text: str) -> None:
        if self.composer.border_subtitle != text:
            self.composer.border_subtitle = text

    def on_text_area_changed(self) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        if (draft := self.draft) != self._draft:
            self._draft = draft
            self._suggestions.offer(self._hooks.suggest(draft.text))
            self._hooks.changed(draft)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """These keys are the editor's only while there are suggestions."""
        self._catch_up()
        return self._suggestions.display

    def action_move(self, step: int) -> None:
        self._suggestions.move(step)

    def action_hide_suggestions(self) -> None:
        self._suggestions.offer([])

    def action_take(self) -> None:
        if chosen := self._suggestions.chosen:
            self.composer.value = chosen.value
            self._catch_up()

    def on_option_list_option_selected(self) -> None:
        self._enter()

    def _enter(self) -> None:
        self._catch_up()
        chosen = self._suggestions.chosen
        self.action_take()
        if chosen is None or chosen.complete:
            self._hooks.entered(self.draft)
