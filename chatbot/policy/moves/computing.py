"""Hand a question to the calculator or the calendar, and tell the model today's date where it needs that."""

import re

from chatbot.messages import COMPUTED, MoveName
from chatbot.policy.phrases import reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.counts import Sentences
from chatbot.policy.rules.style import NoLecture
from chatbot.policy.steps import Generate, Plan, Say, call, made
from pragmatics.annotate.form import sentence_form
from pragmatics.grounding.arithmetic import NOT_DECIMAL, in_digits
from pragmatics.results import Form
from pragmatics.text.dates import days_in, spelt

LONGEST = 300  # characters
BARE = re.compile(r"(?i)\b(?:(?:just|only) (?:the |a )?(?:number|answer|result)|(?:number|answer) only|one word)\b")
RANGE_OR_SCORE = re.compile(r"(?i)(?:it'?s |it is )?[\d.]+ ?[-/x] ?[\d.]+")
# The question is then about another day or place than the clock's.
ELSEWHERE = re.compile(
    r"(?i)\b(?:if|suppose|assum\w+|say|pretend|imagine|riddle|(?:today|it)(?: is|'s|s| was) \w+day)\b"
)
OF_THE_PRESENT = re.compile(r"(?i)\b(?:today|todays|tomorrow|yesterday|now|current|time|are we|is it\W*$)")


def compute(turn: TurnReading) -> Plan[Say | None]:
    if told := (yield call("count_text", question=turn.text)):
        return Say(told, made(MoveName.COUNT, "Counted exactly, without the model."), grounds=COMPUTED)
    if len(turn.text) > LONGEST or ("?" in turn.last_reply and RANGE_OR_SCORE.fullmatch(turn.text)):
        return None
    question = _without_asides(turn)
    for tool, move in (("calculator", MoveName.SUM), ("convert_units", MoveName.UNITS)):
        if solved := (yield call(tool, question=question)):
            statement, result = solved
            text = result if BARE.search(turn.text) else f"{statement} is {result}."
            return Say(text[0].upper() + text[1:], made(move, "Computed exactly, without the model."), grounds=COMPUTED)
    if told := (yield call("time_zones", question=question)):
        return Say(told, made(MoveName.DATE, "Computed from the time zone database."), grounds=COMPUTED)
    if turn.has_paste or len(turn.asks) > 1 or len(turn.spoken) > 3 or ELSEWHERE.search(turn.text) or _tells(turn):
        return None
    ask = next(iter(turn.asks), turn.text)
    told = yield call("calendar", question=ask, given=turn.text.replace(ask, ""))
    if not told or (_asks_of_an_event(turn) and not days_in(in_digits(turn.text.lower()), turn.now)):
        return None
    return Say(told, made(MoveName.DATE, "Computed from this computer's clock, without the model."), grounds=COMPUTED)


def start_from_today(turn: TurnReading) -> Generate | None:
    """For what the calendar alone does not answer. The model ignores a date in the prompt, but not one it has said."""
    if ELSEWHERE.search(turn.text) or _tells(turn) or not turn.needs("clock") or _asks_of_an_event(turn):
        return None
    if re.match(r"(?i)(?:when|what (?:date|day))\b", turn.text) and not OF_THE_PRESENT.search(turn.text):
        return None  # today's date is no help with that of a feast
    kind = "now" if re.search(r"(?i)\b(?:time|hours?|o'clock|minutes)\b", turn.text) else "today"
    prefill = reply(kind, time=f"{turn.now:%H:%M}", today=spelt(turn.now.date()))
    why = "The answer depends on the clock, so the reply starts from it. What follows is the model's."
    return Generate(turn.text, prefill, rules=(Sentences(most=3), NoLecture()), moves=made(MoveName.DATE, why))


def _without_asides(turn: TurnReading) -> str:
    """A sentence that asks for nothing, and has no number, time or currency, does not bear on a sum."""
    text = turn.text
    for sentence in turn.spoken if turn.asks else ():
        counts = re.search(r"[\d$€£%]|noon|midnight", in_digits(sentence.lower())) or NOT_DECIMAL.search(sentence)
        if sentence not in turn.asks and not counts:
            text = text.replace(sentence, "")
    return BARE.sub("", text)


def _tells(turn: TurnReading) -> bool:
    return not turn.asks and sentence_form(turn.text) is Form.DECLARATIVE


def _asks_of_an_event(turn: TurnReading) -> bool:
    """ "And the date?" may follow a question about a battle, or be about a file."""
    before = turn.history[-2:]
    if OF_THE_PRESENT.search(turn.text):
        return False
    if len(before) < 2 or before[-1].made(MoveName.DATE):
        return bool(turn.files)
    dated = re.search(r"(?i)\b(?:when|year|date|day)\b", before[0].content) or re.search(r"\d{4}", before[1].content)
    return bool(turn.files or dated or re.search(r"(?i)^and\b|\bexact|\bon\W*$", turn.text))
