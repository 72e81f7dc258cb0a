"""Small questions asked over the chat."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from tui.render.wording import one_line
from tui.widgets.suggestions import Suggestion, Suggestions


class Ask(ModalScreen[str | None]):
    """One line of text, typed or picked from suggestions."""

    BINDINGS = [
        Binding("escape", "dismiss"),
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("tab", "take", priority=True),
    ]

    def __init__(
        self, title: str, suggest: Callable[[str], Sequence[Suggestion]] | None = None, value: str = ""
    ) -> None:
        super().__init__()
        self._question, self._suggest = title, suggest or (lambda typed: [])
        self._input = Input(one_line(value), compact=True)
        self._suggestions = Suggestions(compact=True)

    def compose(self) -> ComposeResult:
        yield Vertical(
            Static(Content(self._question), classes="question"), self._input, self._suggestions, classes="dialog"
        )

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self._suggestions.offer(self._suggest(self._input.value))

    def action_move(self, step: int) -> None:
        self._suggestions.move(step)

    def action_take(self) -> None:
        if chosen := self._suggestions.chosen:
            self._input.value = chosen.value
            self._input.action_end()

    def on_input_submitted(self) -> None:
        chosen = self._suggestions.chosen
        if chosen and not chosen.complete:
            self.action_take()
        else:
            self.dismiss(chosen.value if chosen else self._input.value.strip())

    def on_option_list_option_selected(self) -> None:
        self.on_input_submitted()


class Confirm(ModalScreen[bool]):
    BINDINGS = [Binding("y", "dismiss(True)"), Binding("n,escape", "dismiss(False)")]

    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = one_line(question)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(Content(self._question), classes="question")
            yield Static(
                "[b $text-error]y[/] [@click=screen.dismiss(True)]yes[/]    "
                "[b $text-accent]n[/] [@click=screen.dismiss(False)]no[/]"
            )
