"""A reply with all that it is judged by, and the faults that are found in it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pragmatics.annotate.acts import Reading
from pragmatics.dialogue import Role, Utterance
from pragmatics.models.labels import Array
from pragmatics.models.shipped import Models
from pragmatics.results import Finding, Intent, Maxim, Span
from pragmatics.text.sentences import Segment, count_words, passages, segment, words

# A model's verdict on wording costs from a lower chance, but is pointed at only from this one. Like the other bars for
# a finding, it was set by reading the findings on replies from Dolly, OASST1 (train) and EmpatheticDialogues.
SURE_OF_WORDING = 0.85
NO_QUESTION = "cannot tell: no turn in English comes before it"
SAME_AGAIN = re.compile(r"(?i)\W*(?:ok,? )?(?:(?:and )?(?:what|how) about|and (?!wh|how))")


@dataclass(frozen=True)
class Meaning:
    """A text's sentences and their vectors. That of the whole is pooled from them, so that a text is read once."""

    texts: Sequence[str]
    vectors: Array

    @classmethod
    def of(cls, models: Models, text: str) -> "Meaning":
        """Code is read only where there is nothing else."""
        texts = [part.text for part in segment(text) if part.worded and words(part.text)] or passages(text)
        return cls(texts, models.meanings(texts))

    def pooled(self) -> Array:
        total = np.array([1 + len(text) for text in self.texts]) @ self.vectors
        return np.asarray(total / np.linalg.norm(total))


@dataclass(frozen=True)
class Exchange:
    """`asked` is the reading of the question, if there is one to read. `earlier` holds the turns before that.

    `evidence_is_old` if it is all files that came with earlier turns.
    """

    models: Models
    reply: str
    reading: Reading
    question: str
    asked: Reading | None
    earlier: Sequence[Utterance]
    evidence: tuple[str, ...]
    evidence_is_old: bool

    @cached_property
    def segments(self) -> list[Segment]:
        return segment(self.reply)

    @cached_property
    def sentences(self) -> list[Segment]:
        """Neither code nor layout."""
        return [part for part in self.segments if part.worded and words(part.text)]

    @cached_property
    def length(self) -> int:
        return sum(count_words(part.text) for part in self.segments)

    @cached_property
    def wording(self) -> dict[Segment, Mapping[str, float]]:
        """For each sentence, the chances that it is plain, padding, obscure, wordy or vague."""
        found = self.models.wording.label("wording", [sentence.text for sentence in self.sentences])
        return dict(zip(self.sentences, found, strict=True))

    @cached_property
    def reply_meaning(self) -> Meaning:
        return Meaning.of(self.models, self.reply)

    @cached_property
    def question_meaning(self) -> Meaning:
        return Meaning.of(self.models, self.question)

    @property
    def whole(self) -> Span:
        return Span(self.segments[0].start, self.segments[-1].end, self.reply)

    @property
    def last_reply(self) -> str:
        return next((one.content for one in reversed(self.earlier) if one.role is Role.ASSISTANT), "")

    @property
    def asks_the_same(self) -> bool:
        """Whether the turn puts the last question again for something else: "And in Spain?"."""
        return bool(self.last_reply) and count_words(self.question) <= 6 and bool(SAME_AGAIN.match(self.question))

    @property
    def is_small_talk(self) -> bool:
        return self.wants(Intent.SOCIAL, Intent.SHARE, Intent.OTHER)

    def wants(self, *intents: Intent) -> bool:
        return self.asked is not None and self.asked.intent in intents


@dataclass(frozen=True)
class Fault:
    """`severity` runs from 0 to 1. With no `reason` it is too slight or unsure to point at."""

    kind: str
    span: Span
    severity: float
    reason: str = ""
    omission: bool = False


@dataclass(frozen=True)
class Assessment:
    """What a maxim's score is made from."""

    faults: Sequence[Fault]
    signs: Mapping[str, float] = field(default_factory=dict)

    @property
    def features(self) -> dict[str, float]:
        """The signs, and for each kind of fault the severity of all its cases together."""
        found = dict(self.signs)
        for fault in self.faults:
            found[fault.kind] = 1 - (1 - found.get(fault.kind, 0)) * (1 - min(1, fault.severity))
        return found


def verdict(score: float, faults: Iterable[Fault]) -> Maxim:
    found = sorted((fault for fault in faults if fault.reason), key=lambda fault: fault.span.start)
    return Maxim(
        score, tuple(Finding(one.span.start, one.span.end, one.reason, one.omission, one.kind) for one in found)
    )
