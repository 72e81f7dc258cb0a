"""The panel beside the chat, for what is known about the selected message or the last one."""

from collections.abc import Iterator
from datetime import datetime

from textual.content import Content
from textual.widgets import Static

from chatbot.messages import Message
from chatbot.models.names import short_name
from pragmatics import Role
from tui.wording import counted, one_line

HEADINGS = {Role.USER: "Your message", Role.ASSISTANT: "This reply", Role.SYSTEM: "System prompt"}


class SidePanel(Static):
    def show(self, message: Message | None) -> None:
        if not self.display:
            return
        if message is None:
            self.update(Content.styled("What is known about each message appears here.", "$foreground 55%"))
            return
        facts = (Content.assemble((f"{name}\n", "$foreground 55%"), one_line(value)) for name, value in _facts(message))
        self.update(Content("\n\n").join([Content.styled(HEADINGS[message.role], "bold $text-primary"), *facts]))


def _facts(message: Message) -> Iterator[tuple[str, str]]:
    yield (
        "Written",
        f"{datetime.fromtimestamp(message.created):%Y-%m-%d %H:%M}, {counted(len(message.content.split()), 'word')}",
    )
    if message.attachments:
        yield "Attached", ", ".join(file.name for file in message.attachments)
    if message.model:
        yield "Model", short_name(message.model)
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
