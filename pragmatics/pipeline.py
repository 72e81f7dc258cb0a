"""One turn through every reader, and a reply through the four maxims."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pragmatics.annotate.acts import Reading, read_acts
from pragmatics.annotate.form import sentence_form
from pragmatics.annotate.implicature import read_implicature
from pragmatics.annotate.information import find_information
from pragmatics.annotate.tone import read_tone
from pragmatics.annotate.turns import glance_at, is_readable, turns_before
from pragmatics.dialogue import Role, Utterance
from pragmatics.maxims.cooperation import judge_cooperation
from pragmatics.maxims.exchange import Exchange
from pragmatics.maxims.manner import judge_manner
from pragmatics.maxims.quality import judge_quality
from pragmatics.maxims.quantity import judge_quantity
from pragmatics.maxims.relation import judge_relation
from pragmatics.models.shipped import Models
from pragmatics.results import Finding, Form, Maxim, Maxims, Turn
from pragmatics.text.memo import some_memo
from pragmatics.text.sentences import segment

RECENT = 2000  # characters of a turn, in which a word counts as given
NOT_ENGLISH = "cannot tell: not English"
EMPTY = Maxim(0.0, (Finding(0, 0, "The reply is empty."),))


class Pipeline:
    def __init__(self, models: Models) -> None:
        self.models = models

    @some_memo()
    def analyze(self, said: Sequence[Utterance], place: int, evidence: str) -> Turn:
        turn, earlier = said[place], turns_before(said, place)
        unread = Turn(turn.role, turn.content)
        if turn.role is Role.SYSTEM:
            return replace(unread, note="a system prompt is not a turn")
        if not segment(turn.content):
            return _unscored(replace(unread, note="empty"), quantity=EMPTY)
        if not is_readable(turn, earlier):
            return _unscored(replace(unread, note=NOT_ENGLISH))
        glance = glance_at(self.models, turn, earlier, evidence)
        reading = glance.reading
        read = replace(
            unread,
            act=reading.act,
            confidence=reading.confidence,
            sentences=reading.sentences,
            deixis=glance.deixis,
            presuppositions=glance.presuppositions,
            implicature=read_implicature(self.models, turn, reading, earlier),
            information=find_information(reading.spoken, *_context(turn, earlier)),
        )
        if turn.role is Role.USER:
            tone = read_tone(self.models, reading)
            return replace(read, intent=reading.intent, intent_confidence=reading.intent_confidence, tone=tone)
        exchange = self._exchange(said, place, evidence, reading)
        maxims = Maxims(*(judge(exchange) for judge in (judge_quantity, judge_quality, judge_relation, judge_manner)))
        return replace(read, maxims=maxims, cooperation=judge_cooperation(exchange, maxims))

    @some_memo()
    def score(self, said: Sequence[Utterance], evidence: str, judge: Callable[[Exchange], Maxim]) -> Maxim:
        """One maxim of the last reply, without the cost of the rest."""
        if exchange := self.last_exchange(said, evidence):
            return judge(exchange)
        return Maxim(None, note=NOT_ENGLISH) if segment(said[-1].content) else EMPTY

    def last_exchange(self, said: Sequence[Utterance], evidence: str = "") -> Exchange | None:
        """None if the reply is empty, or not English."""
        place = len(said) - 1
        earlier = turns_before(said, place)
        if not (segment(said[place].content) and is_readable(said[place], earlier)):
            return None
        return self._exchange(said, place, evidence, read_acts(self.models, said[place], earlier))

    def _exchange(self, said: Sequence[Utterance], place: int, evidence: str, reading: Reading) -> Exchange:
        """The question is all that the user said since the assistant last spoke."""
        earlier = turns_before(said, place)
        end = max((at + 1 for at, one in enumerate(earlier) if one.role is Role.USER), default=0)
        start = max((at + 1 for at, one in enumerate(earlier[:end]) if one.role is not Role.USER), default=0)
        before = earlier[:start]
        question = Utterance(Role.USER, "\n\n".join(one.content for one in earlier[start:end]))
        understood = segment(question.content) and is_readable(question, before)
        return Exchange(
            self.models,
            said[place].content,
            reading,
            question.content,
            read_acts(self.models, question, before) if understood else None,
            [*before, *earlier[end:]],
            tuple(filter(str.strip, [evidence, *(one.evidence for one in said[: place + 1] if one.evidence)])),
            not (evidence or any(one.evidence for one in (*earlier[start:], said[place]))),
        )


def _context(turn: Utterance, earlier: Sequence[Utterance]) -> tuple[str, str]:
    """What was said lately, and the question that the other side has just asked, if any."""
    last = earlier[-1].content[-RECENT:] if earlier and earlier[-1].role is not turn.role else ""
    asks = [one.text for one in segment(last) if sentence_form(one.text) is Form.INTERROGATIVE]
    return "\n".join(one.content[-RECENT:] for one in earlier[-3:]), "".join(asks[-1:])


def _unscored(turn: Turn, quantity: Maxim | None = None) -> Turn:
    unknown = Maxim(None, note=turn.note)
    maxims = Maxims(quantity or unknown, unknown, unknown, unknown)
    return replace(turn, maxims=maxims, cooperation=maxims.quantity.score) if turn.role is Role.ASSISTANT else turn
