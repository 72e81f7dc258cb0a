"""What is kept of a chat: its messages, which form a tree, and its unsent draft."""

import re
import secrets
import time
from dataclasses import dataclass, field
from enum import StrEnum

from pragmatics import DialogueAct, Intent, Role

TITLE_LENGTH = 60


class FinishReason(StrEnum):
    STOP = "stop"  # the model ended its reply
    LENGTH = "length"  # cut by the token limit or the end of the context
    CANCELLED = "cancelled"
    ERROR = "error"
    TOO_LONG = "too_long"  # the question did not fit, so the model never saw it


@dataclass(frozen=True)
class Attachment:
    name: str
    text: str


@dataclass(frozen=True)
class ReplyStats:
    context_size: int = 0
    left_out: int = 0  # how many messages, from the start of the branch, the model did not see
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    first_token_s: float | None = None
    tokens_per_s: float | None = None

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def new_id() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True)
class Message:
    role: Role
    content: str
    parent_id: str | None = None
    id: str = field(default_factory=new_id)
    created: float = field(default_factory=time.time)
    attachments: tuple[Attachment, ...] = ()
    edit_of: str | None = None
    model: str | None = None
    finish_reason: FinishReason | None = None
    error: str | None = None
    stats: ReplyStats | None = None
    rating: int = 0
    act: DialogueAct | None = None  # these two are set only by the user, to correct the model's labels
    intent: Intent | None = None

    @property
    def unfinished(self) -> bool:
        """A reply that is waiting, being written, or was left so by a process that died."""
        return self.role is Role.ASSISTANT and self.finish_reason is None

    @property
    def full_text(self) -> str:
        """The message as a model reads it: attached files first, then what was typed."""
        parts = []
        for attachment in self.attachments:
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", attachment.text)), default=0))
            parts.append(f"File: {attachment.name}\n{fence}\n{attachment.text.rstrip()}\n{fence}")
        return "\n\n".join(filter(None, [*parts, self.content]))


@dataclass(frozen=True)
class Persona:
    """A named system prompt. An empty prompt leaves the model its own."""

    name: str = "default"
    prompt: str = ""


@dataclass(frozen=True)
class Chat:
    id: str = field(default_factory=new_id)
    title: str = ""
    persona: Persona = Persona()
    leaf_id: str | None = None  # the last message of the branch in view
    created: float = field(default_factory=time.time)
    updated: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Draft:
    text: str = ""
    attachments: tuple[Attachment, ...] = ()
    edit_of: str | None = None

    @property
    def blank(self) -> bool:
        return not self.text.strip() and not self.attachments


def title_for(message: Message) -> str:
    """A chat's name until the user gives it one: the opening words of its first question."""
    text = message.content.strip() or " ".join(attachment.name for attachment in message.attachments)
    line = " ".join(text.partition("\n")[0][: 4 * TITLE_LENGTH].split())
    if len(line) <= TITLE_LENGTH:
        return line or "Untitled"
    return line[:TITLE_LENGTH].rsplit(" ", 1)[0] + "…"
