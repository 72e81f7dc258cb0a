"""What a meeting decided, and who is to do what by when. All is quoted, so no one gets another's words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from chatbot.summarization.selection import repeats
from chatbot.summarization.source import Sentence
from pragmatics.models.labels import likeliest
from pragmatics.text.dates import DEADLINE

SURE = 0.8  # set by eye, not fitted
FEWEST_TERMS = 2  # an item with fewer, such as "I'll do it", says nothing without the sentence before
REPLY_SENTENCES = 2  # of the next turn, in which an answer is looked for
AGREES = ("acceptance", "commitment", "decision")
SUBJECT = re.compile(
    r"(?:^|, |\b(?i:and|so) )(?!(?:It|We|You|They|He|She|That|This|There|Which|What)\b)([A-Z][a-z]+) will\b"
)


class Heading(StrEnum):
    DECISION = "decision"
    ACTION = "action"


@dataclass(frozen=True)
class Item:
    """`passage` is the sentence that states it, and then any answer. `owner` and `due` are empty where not said."""

    heading: Heading
    passage: Sequence[Sentence]
    chance: float
    owner: str = ""

    @property
    def due(self) -> str:
        """The last word on it stands, since an answer may name another day."""
        found = [match[0] for one in self.passage for match in DEADLINE.finditer(one.text)]
        return found[-1] if found and self.heading is Heading.ACTION else ""

    @property
    def text(self) -> str:
        shown = [self.passage[0], *(one for one in self.passage[1:] if DEADLINE.search(one.text))]
        said = [f"“{one.text}”" + f" ({one.speaker})" * (one.speaker != self.owner) for one in shown]
        who = ", ".join(filter(None, [self.owner, self.due]))
        return f"{who}: " * bool(who) + " ".join(said) + f" [line {self.passage[0].line}]"


def find_items(sentences: Sequence[Sentence], chances: Sequence[Mapping[str, float]]) -> list[Item]:
    """In the order in which they were said. Of two that say the same, the later is kept."""
    labels = list(map(likeliest, chances))
    speakers = list(dict.fromkeys(one.speaker for one in sentences if one.speaker))
    items: list[Item] = []
    for item in _items(sentences, labels, speakers):
        items = [one for one in items if one.owner != item.owner or not repeats(one.passage[0], item.passage[0])]
        items.append(item)
    return items


def _items(
    sentences: Sequence[Sentence], labels: Sequence[tuple[str, float]], speakers: Sequence[str]
) -> Iterator[Item]:
    answers: set[int] = set()
    for place, (one, (kind, chance)) in enumerate(zip(sentences, labels, strict=True)):
        if place in answers or kind in ("other", "acceptance", "refusal") or len(one.terms) < FEWEST_TERMS:
            continue
        reply = _reply(sentences, place)
        own = range(place + 1, reply[0] if reply else min(place + 3, len(sentences)))
        if any(labels[at][0] == "refusal" for at in (own if kind in AGREES else reply)) or chance < SURE:
            continue
        named = _named(one, speakers) if kind == "assignment" else ""
        agreed = [at for at in reply if labels[at][0] in AGREES and named in ("", sentences[at].speaker)]
        told = [at for at in agreed if DEADLINE.search(sentences[at].text)] or agreed
        answer = [sentences[at] for at in told[:1]]
        if kind == "decision":
            yield Item(Heading.DECISION, [one], chance)
        elif kind == "commitment":
            yield Item(Heading.ACTION, [one], chance, one.speaker)
        elif kind == "proposal" and answer:
            answers.update(told[:1] if labels[told[0]][0] != "commitment" else ())
            yield Item(Heading.DECISION, [one, *answer], chance)
        elif kind == "assignment" and (named or answer):
            answers.update(told[:1])
            yield Item(Heading.ACTION, [one, *answer], chance, named or answer[0].speaker)


def _reply(sentences: Sequence[Sentence], place: int) -> list[int]:
    """The opening of the next speaker's turn, if this sentence is near the end of its own."""
    asked = sentences[place]
    near = range(place + 1, min(place + 2 + REPLY_SENTENCES, len(sentences)))
    others = [at for at in near if sentences[at].speaker != asked.speaker and sentences[at].document == asked.document]
    return [at for at in others[:REPLY_SENTENCES] if sentences[at].speaker == sentences[others[0]].speaker]


def _named(sentence: Sentence, speakers: Sequence[str]) -> str:
    """Who is addressed, or is the subject. In "Send it to Tom", Tom is neither."""
    for speaker in speakers:
        name = f"(?:{re.escape(speaker)}|{re.escape(speaker.split()[0])})"
        addressed = rf"(?i)(?:^@?|[,;] |\b(?:and|so|ok|okay|then|the|can|could|will) ){name}(?: ?[,:]| ?['’]ll\b"
        addressed += rf"| (?:will|is|to|should|can|could|you|please|needs)\b)|, {name}\W*$"
        if speaker != sentence.speaker and re.search(addressed, sentence.text):
            return speaker
    return subject[1] if (subject := SUBJECT.search(sentence.text)) else ""
