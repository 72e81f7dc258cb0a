"""What is found in a turn. Every `start` and `end` counts characters in the turn's `content`."""

from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Any

from pragmatics.dialogue import Role

UNVERIFIED = 0.9  # Quality's factor in cooperation where it cannot be told, so that a verified reply ranks higher


class DialogueAct(StrEnum):
    """From the most demanding to the least."""

    REQUEST = "request"
    QUESTION = "question"
    OFFER = "offer"
    DENIAL = "denial"
    AFFIRMATION = "affirmation"
    ANSWER = "answer"
    APOLOGY = "apology"
    FAREWELL = "farewell"
    THANKS = "thanks"
    STATEMENT = "statement"
    GREETING = "greeting"
    BACKCHANNEL = "backchannel"


class Intent(StrEnum):
    FACT = "fact"
    EXPLAIN = "explain"
    ADVISE = "advise"
    WRITE = "write"
    SUMMARIZE = "summarize"
    TRANSLATE = "translate"
    ELABORATE = "elaborate"
    SHORTEN = "shorten"
    CORRECT = "correct"
    SHARE = "share"
    SOCIAL = "social"
    OTHER = "other"


class Form(StrEnum):
    """A sentence's grammar, whatever it is used to do."""

    DECLARATIVE = "declarative"
    INTERROGATIVE = "interrogative"
    IMPERATIVE = "imperative"
    FRAGMENT = "fragment"


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Sentence(Span):
    """`quoted` marks code and pasted material, which the speaker shows but does not say."""

    form: Form | None = None
    act: DialogueAct | None = None
    confidence: float | None = None
    quoted: bool = False

    @property
    def indirect(self) -> bool:
        """A request in the form of a question or a statement."""
        return self.act is DialogueAct.REQUEST and self.form in (Form.INTERROGATIVE, Form.DECLARATIVE)


class DeixisKind(StrEnum):
    PERSON = "person"
    PLACE = "place"
    TIME = "time"
    DISCOURSE = "discourse"


@dataclass(frozen=True)
class Deixis(Span):
    """Words that point. `referent` is None where neither the conversation nor the clock says at what."""

    kind: DeixisKind
    referent: str | None


@dataclass(frozen=True)
class Presupposition:
    """What the speaker takes for granted. The span is that of the trigger."""

    start: int
    end: int
    trigger: str
    kind: str
    statement: str


@dataclass(frozen=True)
class Information:
    """Of one sentence: what it is about, its point, and its phrases that were and were not mentioned before."""

    topic: Span | None
    focus: Span | None
    given: tuple[Span, ...]
    new: tuple[Span, ...]


@dataclass(frozen=True)
class Scalar(Span):
    """A weak word which suggests that the stronger one does not hold: "some" `suggests` "not all"."""

    suggests: str


class Answer(StrEnum):
    YES = "yes"
    NO = "no"
    CONDITIONAL = "conditional"
    UNSURE = "unsure"


@dataclass(frozen=True)
class Implicature:
    """`answer` is what the turn says, in effect, to `question`. Both are None if it has only scalars."""

    answer: Answer | None = None
    confidence: float | None = None
    question: str | None = None
    scalars: tuple[Scalar, ...] = ()


@dataclass(frozen=True)
class Tone:
    politeness: float  # from 0 (rude) to 1
    emotion: str  # anger, disgust, fear, joy, neutral, sadness or surprise
    emotion_confidence: float
    sentiment: float  # from -1 to 1
    sarcasm: float  # a probability
    sarcastic: bool


@dataclass(frozen=True)
class Finding:
    start: int
    end: int
    reason: str
    omission: bool = False  # the fault is in what the reply leaves out
    kind: str = ""


@dataclass(frozen=True)
class Maxim:
    """A score from 0 to 1, higher is better. None means "cannot tell", and `note` then says why."""

    score: float | None
    findings: tuple[Finding, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class Maxims:
    quantity: Maxim
    quality: Maxim
    relation: Maxim
    manner: Maxim

    def items(self) -> list[tuple[str, Maxim]]:
        return [(field.name, getattr(self, field.name)) for field in fields(self)]


@dataclass(frozen=True)
class Turn:
    """None means "cannot tell" or "does not apply"; `note` says why a whole turn was not read.

    Only a user's turn has an `intent` and a `tone`, and only an assistant's has `maxims` and `cooperation`.
    `confidence` is the probability that `act` is right.
    """

    role: Role
    content: str
    act: DialogueAct | None = None
    confidence: float | None = None
    intent: Intent | None = None
    intent_confidence: float | None = None
    sentences: tuple[Sentence, ...] = ()
    deixis: tuple[Deixis, ...] = ()
    presuppositions: tuple[Presupposition, ...] = ()
    tone: Tone | None = None
    implicature: Implicature | None = None
    maxims: Maxims | None = None
    cooperation: float | None = None
    note: str = ""
    information: tuple[Information, ...] = ()


def turn_record(turn: Turn) -> dict[str, Any]:
    """As JSON."""
    return asdict(turn, dict_factory=_rounded)


def _rounded(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: round(value, 4) if isinstance(value, float) else value for name, value in fields}
