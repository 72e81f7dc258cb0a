"""What each sentence of a turn does, and what the turn wants, in the light of the turns before it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from pragmatics.annotate.form import sentence_form
from pragmatics.dialogue import CONTEXT_TURNS, Role, Utterance
from pragmatics.models.labels import Prediction, Unit, likeliest
from pragmatics.results import DialogueAct, Intent, Sentence, Span
from pragmatics.text.sentences import Kind, Segment, count_words, passages, segment

CONTEXT_SENTENCES = 3
ASKING = (DialogueAct.REQUEST, DialogueAct.QUESTION)
COURTESIES = (DialogueAct.THANKS, DialogueAct.GREETING, DialogueAct.FAREWELL)  # beside a request, not what is wanted
WORKS_ON_TEXT = (Intent.SUMMARIZE, Intent.TRANSLATE, Intent.WRITE)
PASTE_WORDS = 40  # with no colon to announce it, a block must be this long to count as pasted
COLON = re.compile(r":(?=\s|$)")


class ActModel(Protocol):
    def label_acts(self, units: Sequence[Unit]) -> Prediction: ...


@dataclass(frozen=True)
class Reading:
    """`depth` is how much a good reply says: the probabilities of brief, medium and long."""

    sentences: tuple[Sentence, ...]
    act: DialogueAct
    confidence: float
    intent: Intent
    intent_confidence: float
    depth: Mapping[str, float]
    emotions: Mapping[str, float]

    @property
    def spoken(self) -> list[Span]:
        """The speaker's own words. An instruction such as "Translate: it is late" ends at its colon."""
        spans: list[Span] = []
        for sentence in self.sentences:
            colon = COLON.search(sentence.text) if self.intent in WORKS_ON_TEXT and sentence.act in ASKING else None
            if colon and not sentence.quoted:
                spans.append(Span(sentence.start, sentence.start + colon.start(), sentence.text[: colon.start()]))
            elif not sentence.quoted:
                spans.append(sentence)
        return spans

    @property
    def asks(self) -> list[Span]:
        asking = {sentence.start for sentence in self.sentences if sentence.act in ASKING}
        return [span for span in self.spoken if span.start in asking]


def units_of(role: Role, sentences: Sequence[str]) -> list[Unit]:
    return [Unit(text, int(role is Role.ASSISTANT), not place) for place, text in enumerate(sentences)]


def read_acts(models: ActModel, turn: Utterance, earlier: Sequence[Utterance]) -> Reading:
    """`turn` is not blank."""
    segments = segment(turn.content)
    read = [part for part in segments if part.kind is not Kind.CODE]
    texts = [part.text for part in read] or passages(turn.content)
    context = []
    for said in earlier[-CONTEXT_TURNS:]:
        before = [part.text for part in segment(said.content) if part.kind is not Kind.CODE]
        context += units_of(said.role, before[-CONTEXT_SENTENCES:] or passages(said.content)[-1:])
    units = [*context, *units_of(turn.role, texts)]
    found = models.label_acts(units)

    first = len(context)
    chances = {part.start: found.of("act", place, place + 1) for place, part in enumerate(read, first)}
    sentences = [_sentence(part, chances.get(part.start)) for part in segments]
    intent, _ = likeliest(found.of("intent", first))
    if turn.role is Role.USER:
        pasted = _pasted(turn.content, sentences, Intent(intent))
        sentences = [_as_quoted(one) if place in pasted else one for place, one in enumerate(sentences)]
    own = [sentence for sentence in sentences if not sentence.quoted]
    places = {part.start: place for place, part in enumerate(read, first)}
    asks = any(sentence.act in ASKING for sentence in own)
    rows = [places[one.start] for one in own if not (asks and one.act in COURTESIES)] or list(range(first, len(units)))
    whole = Prediction(found.spec, {head: logits[rows] for head, logits in found.logits.items()})
    intents = dict(whole.of("intent"))
    if any(part.kind is Kind.CODE for part in segments):  # "this" is then the paste, not the last reply
        intents[Intent.EXPLAIN] += intents.pop(Intent.ELABORATE)
    intent, intent_confidence = likeliest(intents)
    act, confidence = _most_demanding([chances[sentence.start] for sentence in own])
    return Reading(
        tuple(sentences), act, confidence, Intent(intent), intent_confidence, whole.of("depth"), whole.of("emotion")
    )


def _sentence(part: Segment, chances: Mapping[str, float] | None) -> Sentence:
    if chances is None:
        return _as_quoted(part)
    act, confidence = likeliest(chances)
    return Sentence(part.start, part.end, part.text, sentence_form(part.text), DialogueAct(act), confidence)


def _as_quoted(span: Span) -> Sentence:
    return Sentence(span.start, span.end, span.text, act=DialogueAct.STATEMENT, quoted=True)


def _pasted(content: str, sentences: Sequence[Sentence], intent: Intent) -> range:
    """The sentences that an instruction to work on a text points to: those after it, or those before."""
    if intent not in WORKS_ON_TEXT:
        return range(0)

    def breaks_before(place: int) -> bool:
        return 0 < place < len(sentences) and "\n" in content[sentences[place - 1].end : sentences[place].start]

    for place, sentence in enumerate(sentences[:3]):
        long_block = breaks_before(place + 1) and count_words(content[sentence.end :]) >= PASTE_WORDS
        if sentence.act in ASKING and (COLON.search(sentence.text) or long_block):
            return range(place + 1, len(sentences))
    for place in range(len(sentences) - 1, len(sentences) - 3, -1):
        asks = any(sentence.act in ASKING for sentence in sentences[place:])
        if asks and breaks_before(place) and count_words(content[: sentences[place].start]) >= PASTE_WORDS:
            return range(place)
    return range(0)


def _most_demanding(sentences: Sequence[Mapping[str, float]]) -> tuple[DialogueAct, float]:
    """The turn's act, and the chance that some sentence has it and none a more demanding one."""
    order = list(DialogueAct)
    acts = [DialogueAct(likeliest(chances)[0]) for chances in sentences]
    act = min(acts, key=order.index, default=DialogueAct.STATEMENT)

    def all_among(acts: Sequence[DialogueAct]) -> float:
        return math.prod(sum(chances[one] for one in acts) for chances in sentences)

    rank = order.index(act)
    return act, min(1.0, all_among(order[rank:]) - all_among(order[rank + 1 :])) if sentences else 1.0
