"""One turn through every reader, and a reply through the four maxims."""

import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from pragmatics.acts import Reading, read_acts
from pragmatics.deixis import find_deixis
from pragmatics.dialogue import Role, Utterance
from pragmatics.implicature import read_implicature
from pragmatics.language import english_share, is_english
from pragmatics.maxims.exchange import Exchange
from pragmatics.maxims.manner import judge_manner
from pragmatics.maxims.quality import judge_quality
from pragmatics.maxims.quantity import judge_quantity
from pragmatics.maxims.relation import judge_relation
from pragmatics.models import Models
from pragmatics.presupposition import find_presuppositions
from pragmatics.results import Finding, Maxim, Maxims, Turn
from pragmatics.sentences import segment, words
from pragmatics.tone import read_tone

LOOK_BACK = 40  # turns
NAME_WORDS = 4  # a reply this short may be a foreign name, and is taken to be in the question's language
NOT_ENGLISH = "cannot tell: not English"
EMPTY = Maxim(0.0, (Finding(0, 0, "The reply is empty."),))


class Pipeline:
    def __init__(self, models: Models) -> None:
        self.models = models

    def analyze(self, said: Sequence[Utterance], place: int, evidence: str) -> Turn:
        turn, earlier = said[place], _earlier(said, place)
        unread = Turn(turn.role, turn.content)
        if turn.role is Role.SYSTEM:
            return replace(unread, note="a system prompt is not a turn")
        if not segment(turn.content):
            return _unscored(replace(unread, note="empty"), quantity=EMPTY)
        if not _readable(turn, earlier):
            return _unscored(replace(unread, note=NOT_ENGLISH))
        reading = read_acts(self.models, turn, earlier)
        has_evidence = bool(evidence or turn.evidence or any(one.evidence for one in earlier))
        read = replace(
            unread,
            act=reading.act,
            confidence=reading.confidence,
            sentences=reading.sentences,
            deixis=find_deixis(reading.spoken, turn, earlier, turn.time or datetime.now(), has_evidence),
            presuppositions=find_presuppositions(reading.spoken),
            implicature=read_implicature(self.models, turn, reading, earlier),
        )
        if turn.role is Role.USER:
            tone = read_tone(self.models, reading)
            return replace(read, intent=reading.intent, intent_confidence=reading.intent_confidence, tone=tone)
        exchange = self._exchange(said, place, evidence, reading)
        judges = (judge_quantity, judge_quality, judge_relation, judge_manner)
        return _scored(read, Maxims(*(judge(exchange) for judge in judges)))

    def score(self, said: Sequence[Utterance], evidence: str, judge: Callable[[Exchange], Maxim]) -> Maxim:
        """One maxim of the last reply, without the cost of the rest."""
        place = len(said) - 1
        earlier = _earlier(said, place)
        if not segment(said[place].content):
            return EMPTY
        if not _readable(said[place], earlier):
            return Maxim(None, note=NOT_ENGLISH)
        return judge(self._exchange(said, place, evidence, read_acts(self.models, said[place], earlier)))

    def _exchange(self, said: Sequence[Utterance], place: int, evidence: str, reading: Reading) -> Exchange:
        """The question is all that the user said since the assistant last spoke."""
        earlier = _earlier(said, place)
        end = max((at + 1 for at, one in enumerate(earlier) if one.role is Role.USER), default=0)
        start = max((at + 1 for at, one in enumerate(earlier[:end]) if one.role is not Role.USER), default=0)
        before = earlier[:start]
        question = Utterance(Role.USER, "\n\n".join(one.content for one in earlier[start:end]))
        understood = segment(question.content) and _readable(question, before)
        return Exchange(
            self.models,
            said[place].content,
            reading,
            question.content,
            read_acts(self.models, question, before) if understood else None,
            [*before, *earlier[end:]],
            tuple(filter(str.strip, [evidence, *(one.evidence for one in said[: place + 1] if one.evidence)])),
        )


def _earlier(said: Sequence[Utterance], place: int) -> list[Utterance]:
    recent = said[max(0, place - LOOK_BACK) : place]
    return [one for one in recent if one.role is not Role.SYSTEM and (one.content.strip() or one.evidence)]


def _readable(turn: Utterance, earlier: Sequence[Utterance]) -> bool:
    share = english_share(turn.content)
    if share is not None and share >= 0.5:
        return True
    if share is None or (len(words(turn.content)) <= NAME_WORDS and not re.search("[^\0-\u024f‘-…]", turn.content)):
        asked = english_share(earlier[-1].content) if earlier else None
        if share is None:
            return asked is None or asked >= 0.5
        if asked and asked >= 0.5 and (turn.role is Role.ASSISTANT or earlier[-1].content.rstrip().endswith("?")):
            return True
    # An English instruction may come before or after a text in any language.
    clauses = re.split(r":\s|[\n\"“”]", turn.content.strip())
    return turn.role is Role.USER and any(_is_instruction(clause) for clause in (clauses[0], clauses[-1]))


def _is_instruction(clause: str) -> bool:
    return (len(words(clause)) >= 3 or words(clause)[:1] in (["translate"], ["summarize"])) and is_english(clause)


def _unscored(turn: Turn, quantity: Maxim | None = None) -> Turn:
    unknown = Maxim(None, note=turn.note)
    maxims = Maxims(quantity or unknown, unknown, unknown, unknown)
    return _scored(turn, maxims) if turn.role is Role.ASSISTANT else turn


def _scored(turn: Turn, maxims: Maxims) -> Turn:
    """Halfway between the mean and the worst, since three good maxims do not excuse the fourth."""
    scores = [maxim.score for _, maxim in maxims.items() if maxim.score is not None]
    return replace(turn, maxims=maxims, cooperation=(statistics.fmean(scores) + min(scores)) / 2 if scores else None)
