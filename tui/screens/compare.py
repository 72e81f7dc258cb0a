"""A reply beside its repair, for the user to pick one."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from chatbot.messages import FinishReason, Message, MoveName
from pragmatics import Turn
from tui.render.markdown import Palette
from tui.render.readings import sure_finding
from tui.render.wording import one_line
from tui.widgets.prose import Prose, as_markdown

KEYS = (
    "[b $text-accent]1[/] [@click=screen.pick(False)]keep the original[/]    "
    "[b $text-accent]2[/] [@click=screen.pick(True)]take the repair[/]    "
    "[b $text-accent]esc[/] [@click=screen.dismiss(None)]no pick[/]"
)


class Version(Vertical):
    def __init__(self, title: str, text: str, palette: Callable[[], Palette]) -> None:
        super().__init__()
        self.border_title = title
        self._prose, self._footer = Prose(text, palette), Static(classes="footer")
        self.scroller = VerticalScroll(self._prose, can_focus=False)

    def compose(self) -> ComposeResult:
        yield from (self.scroller, self._footer)

    def show(self, message: Message, turn: Turn | None) -> None:
        self._prose.show(as_markdown(message))
        if message.error:
            self._footer.update(Content.styled(one_line(message.error), "$text-error"))
        elif message.unfinished:
            self._footer.update(Content.styled("writing…", "$text-accent"))
        else:
            self._footer.update(sure_finding(turn))


class Compare(ModalScreen[bool | None]):
    """Its result is whether the repair was preferred, or None if neither was picked."""

    BINDINGS = [
        Binding("1,left", "pick(False)"),
        Binding("2,right", "pick(True)"),
        Binding("escape", "dismiss(None)"),
        Binding("up,k", "scroll(-1)"),
        Binding("down,j", "scroll(1)"),
    ]

    def __init__(self, original: Message, repair: Message, palette: Callable[[], Palette]) -> None:
        super().__init__()
        self.original, self.repair = original, repair
        self._versions = Version("1 original", original.content, palette), Version("2 repair", "", palette)
        self._why = Static(Content("Finding the weakest maxim…"), classes="question")

    def compose(self) -> ComposeResult:
        yield Vertical(self._why, Horizontal(*self._versions), Static(KEYS, id="keys"), id="compare")

    def show(self, repair: Message, turn_of: Callable[[Message], Turn | None]) -> None:
        self.repair = repair
        for version, message in zip(self._versions, (self.original, repair), strict=True):
            version.show(message, turn_of(message))
        for move in repair.notes.moves if repair.notes else ():
            if move.name == MoveName.REPAIR:
                self._why.update(Content(one_line(move.why)))

    def action_pick(self, repaired: bool) -> None:
        """A repair that is not whole cannot be compared, so closing then records nothing."""
        if self.repair.finish_reason in (FinishReason.STOP, FinishReason.LENGTH):
            self.dismiss(repaired)
        elif not repaired:
            self.dismiss(None)

    def action_scroll(self, step: int) -> None:
        for version in self._versions:
            version.scroller.scroll_relative(y=3 * step, animate=False)
