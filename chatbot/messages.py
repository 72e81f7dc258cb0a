"""What is kept of a chat: its messages, which form a tree, and its unsent draft."""

import json
import re
import secrets
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from pragmatics import DialogueAct, Finding, Intent, Role, Utterance

TITLE_LENGTH = 60


class FinishReason(StrEnum):
    STOP = "stop"  # the model ended its reply
    LENGTH = "length"  # cut by the token limit or the end of the context
    CANCELLED = "cancelled"
    ERROR = "error"
    TOO_LONG = "too_long"  # the question did not fit, so the model never saw it


@dataclass(frozen=True)
class Attachment:
    """`pages` has the offset in `text` at which each page of a PDF, or paragraph of a recording, starts.

    `times` has the second at which each of those paragraphs is spoken.
    """

    name: str
    text: str
    pages: tuple[int, ...] = field(default=(), compare=False)
    times: tuple[int, ...] = field(default=(), compare=False)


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


class MoveName(StrEnum):
    BRIEF = "brief"
    LENGTH = "length"
    FORM = "form"
    EACH = "each"
    CLARIFY = "clarify"
    DATE = "date"
    SUM = "sum"
    UNITS = "units"
    COUNT = "count"
    DOUBT = "doubt"
    MEMORY = "memory"
    KNOWLEDGE = "knowledge"
    UNKNOWABLE = "unknowable"
    PREMISE = "premise"
    SOCIAL = "social"
    SHORTEN = "shorten"
    RECONSIDER = "reconsider"
    FILES = "files"
    RECALL = "recall"
    SUMMARIZE = "summarize"
    TRANSLATE = "translate"
    TOOLS = "tools"
    REPEATS = "repeats"
    REPAIR = "repair"
    BEST_OF = "best-of"
    VERIFY = "verify"
    OFF = "off"  # not a move: the reason why one could not be made


@dataclass(frozen=True)
class Move:
    """Something that the reply policy did."""

    name: str
    why: str


class Basis(StrEnum):
    """How a reply knows. One of several parts has the first of these that any part has."""

    MODEL = "model"
    SOURCE = "source"
    COMPUTED = "computed"
    NONE = "none"


MEMORY = "memory"
PLAIN = 0.45  # the least confidence of an answer that is stated as fact. docs/confidence.md says how it was set


@dataclass(frozen=True)
class Source:
    """`origin` is empty for what the chat itself holds. Otherwise it is a file's path, or MEMORY."""

    name: str
    place: str
    text: str
    origin: str = ""


@dataclass(frozen=True)
class Grounds:
    """`basis` is None for a reply that claims nothing. `confidence` is a probability only if it is `calibrated`."""

    basis: Basis | None = None
    confidence: float | None = None
    calibrated: bool = False
    sources: tuple[Source, ...] = ()

    @property
    def is_guess(self) -> bool:
        return self.confidence is not None and self.confidence < PLAIN

    def __or__(self, other: "Grounds") -> "Grounds":
        """Of two parts together, which are as sure as the less sure."""
        rated = [one for one in (self, other) if one.confidence is not None]
        return Grounds(
            next((basis for basis in Basis if basis in (self.basis, other.basis)), None),
            min((one.confidence for one in rated if one.confidence is not None), default=None),
            bool(rated) and all(one.calibrated for one in rated),
            tuple(dict.fromkeys(self.sources + other.sources)),
        )

    @classmethod
    def read(cls, saved: Mapping[str, Any]) -> Self:
        confidence, names = saved.get("confidence"), [one.name for one in fields(Source)]
        return cls(
            Basis(saved["basis"]) if saved.get("basis") else None,
            None if confidence is None else max(0.0, min(1.0, float(confidence))),
            bool(saved.get("calibrated")),
            tuple(Source(*(str(one.get(name, "")) for name in names)) for one in saved.get("sources", ())),
        )


COMPUTED = Grounds(Basis.COMPUTED, 1.0, calibrated=True)


class Outcome(StrEnum):
    CUT = "cut"
    FAILED = "failed"
    REFUSED = "refused"


@dataclass(frozen=True)
class ToolCall:
    """Only a call of the model's, once run, has a `result`. `remark` is what the model wrote before it."""

    name: str
    arguments: Mapping[str, Any]
    result: str | None = None
    outcome: Outcome | None = None  # if it did not simply work
    remark: str = ""

    def __str__(self) -> str:
        return f"{self.name}({json.dumps(self.arguments, ensure_ascii=False)})"

    @classmethod
    def read(cls, saved: Mapping[str, Any]) -> Self:
        result, outcome = saved.get("result"), Outcome(saved["outcome"]) if saved.get("outcome") else None
        return cls(str(saved["name"]), dict(saved["arguments"]), None if result is None else str(result), outcome)


@dataclass
class Approval:
    """A call that waits for the user. It runs only if the consumer sets `granted` before it takes the next event."""

    call: ToolCall
    granted: bool = False
    always: bool = False


@dataclass(frozen=True)
class ReplyNotes:
    moves: tuple[Move, ...] = ()
    asked: str = ""  # what the model was asked, if that was not the question as it stands
    by_model: bool = False  # false if the reply was ready before any of it was shown
    footnotes: tuple[str, ...] = ()  # the parts of the content that cite sources, which are not the model's
    marks: tuple[Finding, ...] = ()  # the claims that did not hold steady
    grounds: Grounds = Grounds()
    doubts: tuple[str, ...] = ()  # the words of doubt in the content, which are Grice's and which a model would imitate
    tool_calls: tuple[ToolCall, ...] = ()

    @classmethod
    def read(cls, saved: Mapping[str, Any]) -> Self:
        return cls(
            tuple(Move(str(move["name"]), str(move["why"])) for move in saved.get("moves", ())),
            str(saved.get("asked", "")),
            bool(saved.get("by_model")),
            tuple(map(str, saved.get("footnotes", ()))),
            tuple(Finding(int(one["start"]), int(one["end"]), str(one["reason"])) for one in saved.get("marks", ())),
            Grounds.read(saved.get("grounds") or {}),
            tuple(map(str, saved.get("doubts", ()))),
            tuple(map(ToolCall.read, saved.get("tool_calls", ()))),
        )


@dataclass(frozen=True)
class Translated:
    """In a chat in another language: a question in English, or a reply in that language."""

    language: str
    text: str
    model: str = ""
    doubtful: int = 0  # sentences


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
    notes: ReplyNotes | None = None
    repair_of: str | None = None
    pick: int = 0  # of a repair: 1 if the user preferred it to the reply that it repairs, -1 if they kept that
    translation: Translated | None = None
    reasoning: str = ""  # what a thinking model wrote before its answer, which no later prompt holds

    @property
    def said(self) -> str:
        """The content without Grice's footnotes, and in English if it was translated."""
        if self.translation and self.role is Role.USER:
            return self.translation.text
        return without(self.notes.footnotes if self.notes else (), self.content)

    @property
    def shown(self) -> str:
        """As the user is to read it."""
        return self.translation.text if self.translation and self.role is Role.ASSISTANT else self.content

    @property
    def is_json(self) -> bool:
        """A reply that was asked for as JSON, which is stored bare for a script to read."""
        return self.made(MoveName.FORM) and self.content.startswith(("{", "["))

    @property
    def commanded(self) -> bool:
        """A question that a command, or a corrected label, has marked as one for a summary or a translation."""
        return self.intent in (Intent.SUMMARIZE, Intent.TRANSLATE)

    @property
    def searchable(self) -> str:
        return f"{self.full_text}\n{self.translation.text}" if self.translation else self.full_text

    @property
    def computed(self) -> bool:
        """Whether Grice wrote all of it without the model."""
        names = {move.name for move in self.notes.moves} if self.notes and not self.notes.by_model else set()
        ruled = {MoveName.SUM, MoveName.DATE, MoveName.UNKNOWABLE, MoveName.CLARIFY, MoveName.TRANSLATE}
        ruled |= {MoveName.UNITS, MoveName.COUNT, MoveName.MEMORY}
        return bool(names & ruled) and names <= ruled | {MoveName.EACH, MoveName.VERIFY}

    @property
    def grounds(self) -> Grounds:
        return self.notes.grounds if self.notes else Grounds()

    @property
    def calls(self) -> tuple[ToolCall, ...]:
        """Those that the model made, with their results."""
        return tuple(one for one in self.notes.tool_calls if one.result is not None) if self.notes else ()

    @property
    def is_personal(self) -> bool:
        """Whether it quotes a memory, or a file that was not attached to its chat."""
        return any(source.origin for source in self.grounds.sources)

    def made(self, move: str) -> bool:
        return self.notes is not None and any(one.name == move for one in self.notes.moves)

    @property
    def unfinished(self) -> bool:
        """A reply that is waiting, being written, or was left so by a process that died."""
        return self.role is Role.ASSISTANT and self.finish_reason is None

    @property
    def full_text(self) -> str:
        """The message as a model reads it: attached files first, then what was typed."""
        parts = [f"File: {attachment.name}\n{fenced(attachment.text)}" for attachment in self.attachments]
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
    language: str = ""  # a code, if the user chats in another than English


@dataclass(frozen=True)
class Draft:
    text: str = ""
    attachments: tuple[Attachment, ...] = ()
    edit_of: str | None = None

    @property
    def blank(self) -> bool:
        return not self.text.strip() and not self.attachments


def fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text.rstrip()}\n{fence}"


def without(parts: Iterable[str], text: str) -> str:
    for part in parts:
        text = text.replace(part, "", 1)
    return text


def as_record(value: Any) -> dict[str, Any]:
    """One of these classes as JSON, without the fields that most messages have no use for, where they are empty."""
    rare = dict.fromkeys(("pages", "times", "doubts", "tool_calls"), ()) | {"grounds": asdict(Grounds())}
    empty = [*rare.items(), ("remark", ""), ("result", None), ("outcome", None)]
    return asdict(value, dict_factory=lambda pairs: dict(pair for pair in pairs if pair not in empty))


def utterance_of(message: Message) -> Utterance:
    files = "\n\n".join(attachment.text for attachment in message.attachments)
    return Utterance(message.role, message.said, files, datetime.fromtimestamp(message.created))


def title_for(message: Message) -> str:
    """A chat's name until the user gives it one: the opening words of its first question."""
    text = message.content.strip() or " ".join(attachment.name for attachment in message.attachments)
    line = " ".join(text.partition("\n")[0][: 4 * TITLE_LENGTH].split())
    if len(line) <= TITLE_LENGTH:
        return line or "Untitled"
    return line[:TITLE_LENGTH].rsplit(" ", 1)[0] + "…"
