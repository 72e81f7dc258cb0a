"""A reply with all that it is judged by, and how faults add up to a score."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pragmatics.annotate.acts import Reading
from pragmatics.dialogue import Role, Utterance
from pragmatics.models.shipped import Models
from pragmatics.results import Finding, Intent, Maxim, Span
from pragmatics.text.sentences import Segment, count_words, segment, words

# A model's verdict on wording costs from a lower chance, but is pointed at only from this one. Like the other bars for
# a finding, it was set by reading the findings on replies from Dolly, OASST1 (train) and EmpatheticDialogues.
SURE_OF_WORDING = 0.85
NO_QUESTION = "cannot tell: no turn in English comes before it"
SAME_AGAIN = re.compile(r"(?i)\W*(?:ok,? )?(?:(?:and )?(?:what|how) about|and (?!wh|how))")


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
    """`cost` is the share of the score that it takes. With no `reason` it is too slight or unsure to point at."""

    span: Span
    cost: float
    reason: str = ""
    omission: bool = False


def verdict(faults: Iterable[Fault], base: float = 1.0) -> Maxim:
    found = sorted(faults, key=lambda fault: fault.span.start)
    findings = tuple(Finding(one.span.start, one.span.end, one.reason, one.omission) for one in found if one.reason)
    return Maxim(base * math.prod(1 - min(1.0, fault.cost) for fault in found), findings)
