"""The panel beside the chat: what is known about the selected message, or else about the last exchange."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from chatbot.messages import Message
from chatbot.models.names import short_name
from pragmatics import Role, Turn
from tui.render.readings import MUTED, maxim_details, move_details, reading_details
from tui.render.wording import counted, one_line

HEADINGS = {Role.USER: "Your message", Role.ASSISTANT: "The reply", Role.SYSTEM: "System prompt"}
MOST_LINES = 8  # under one heading


class SidePanel(VerticalScroll, can_focus=False):
    def __init__(self) -> None:
        super().__init__()
        self._text = Static()

    def compose(self) -> ComposeResult:
        yield self._text

    def show(self, messages: Sequence[tuple[Message, Turn | None]], state: str, selected: bool) -> None:
        """A selected message is shown in full. Otherwise a reply has only its scores."""
        if not self.display:
            return
        blocks = [Content.styled(one_line(state), "$text-warning")] if state else []
        for message, turn in messages:
            blocks.append(Content.styled(HEADINGS[message.role], "bold $text-primary"))
            blocks += move_details(message)
            if turn and turn.note:
                blocks.append(Content.styled(one_line(turn.note), MUTED))
            elif turn:
                blocks += maxim_details(turn)
                blocks += _sections(reading_details(turn)) if selected or not turn.maxims else []
            if selected or not turn:
                blocks += _sections((name, [value]) for name, value in _facts(message))
        content = Content("\n\n").join(blocks) or Content.styled("How each turn was read appears here.", MUTED)
        if not (isinstance(self._text.content, Content) and self._text.content.is_same(content)):
            self._text.update(content)
            self.scroll_home(animate=False)


def _sections(sections: Iterable[tuple[str, list[str]]]) -> Iterator[Content]:
    for name, lines in sections:
        if lines:
            more = [f"and {len(lines) - MOST_LINES:,} more"] if len(lines) > MOST_LINES else []
            yield Content.assemble((f"{name}\n", MUTED), "\n".join(map(one_line, [*lines[:MOST_LINES], *more])))


def _facts(message: Message) -> Iterator[tuple[str, str]]:
    yield (
        "Written",
        f"{datetime.fromtimestamp(message.created):%Y-%m-%d %H:%M}, {counted(len(message.content.split()), 'word')}",
    )
    if message.attachments:
        yield "Attached", ", ".join(file.name for file in message.attachments)
    if message.model:
        yield "Model", short_name(message.model)
    if message.pick:
        yield "Your pick", "this repair" if message.pick > 0 else "the reply that this repairs"
    if stats := message.stats:
        yield (
            "It saw",
            f"all but the first {counted(stats.left_out, 'message')}" if stats.left_out else "the whole chat",
        )
        yield "Prompt", f"{counted(stats.prompt_tokens, 'token')}, {stats.cached_tokens:,} read ahead"
        if stats.first_token_s is not None:
            yield "First token", f"after {stats.first_token_s:.2f} s"
        if stats.tokens_per_s:
            yield "Reply", f"{counted(stats.completion_tokens, 'token')} at {stats.tokens_per_s:.1f} a second"
