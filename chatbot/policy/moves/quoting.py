"""Answer in a source's own words, which an extractive reader finds. No chat model is asked."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from chatbot.files.spreadsheets import TABLES
from chatbot.messages import Basis, Grounds, Move
from chatbot.policy.moves.form import forms_of
from chatbot.policy.moves.length import lengths_of
from chatbot.policy.phrases import mentions, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.steps import Plan, Say, call
from chatbot.retrieval.citations import cite, sources_of
from chatbot.retrieval.passages import Passage
from chatbot.retrieval.reading import Extracted
from pragmatics import Intent
from pragmatics.annotate.form import is_polar, parts_of
from pragmatics.text.vocabulary import stems

READ = 2  # passages. Each further one finds more false answers than true ones
LONG_QUOTE = 60  # characters
RIVAL_GAP = 3  # logits of relevance, within which another file's answer is given too
# A logistic regression on 120 answers from the validation split of squad2, half of whose questions have none.
BIAS, PER_MARGIN, PER_RELEVANCE = -1.38, 0.157, 0.197
WANTS_MORE = re.compile(
    r"(?i)\b(?:explain|describe|tell me about|list|compare|summari[sz]e|should|steps|how (?:do|can) i)\b"
)
RECORDS = (*TABLES, ".json", ".jsonl")


def is_lookup(turn: TurnReading, passages: Sequence[Passage]) -> bool:
    """One open question, with no form or length to keep, and passages of prose."""
    asks = turn.asks or turn.spoken
    if len(asks) != 1 or is_polar(asks[0]) or len(parts_of(asks[0])) > 1 or WANTS_MORE.search(asks[0]):
        return False
    is_shaped = lengths_of(turn) or forms_of(turn) or turn.wants(Intent.WRITE)
    return not (is_shaped or any(one.name.lower().endswith(RECORDS) for one in passages[:1]))


def quote_answer(
    turn: TurnReading, passages: Sequence[Passage], least_margin: float, sure: float, moves: tuple[Move, ...]
) -> Plan[Say | None]:
    """`passages` have been reranked. Where two files differ, both are given."""
    found: list[Extracted] = yield call("extract_answers", question=turn.text, passages=list(passages[:READ]))
    found = [one for one in found if one.margin >= least_margin and stems(one.answer) - stems(turn.text)]
    if mentions("totals", turn.text):  # the reader takes any amount for the total
        found = [one for one in found if mentions("totals", one.quote.text)]
    if not found:
        return None
    best, *others = sorted(found, key=lambda one: -_confidence(one))
    rivals = [one for one in others if _differs(one, best)]
    if rivals and _confidence(best) >= sure:
        lines = (f"- {one.quote.name} ({one.quote.dated}): “{_line(one.quote.text)}”" for one in (best, *rivals))
        text = reply("differing", answers="\n".join(line.replace(" ():", ":") for line in lines))
    else:
        text = _worded(best, sure)
    cited = (best, *rivals) if _confidence(best) >= sure else (best,)
    sources = (replace(*sources_of([one.quote]), text=one.passage.text) for one in cited)
    grounds = Grounds(Basis.SOURCE, _confidence(best) / len(cited), sources=tuple(sources))
    return Say(text, moves, f"Source: {cite([one.quote for one in cited])}", grounds=grounds)


def _worded(found: Extracted, sure: float) -> str:
    """The answer leads, unless it is most of a long sentence, or its confidence is under `sure`."""
    answer, quote = _line(found.answer).rstrip(".,;:"), _line(found.quote.text)
    if _confidence(found) < sure:
        return reply("closest", sentence=quote)
    text = reply("own_words", source=source_word([found.quote]), sentence=quote)
    answer = answer[0].upper() + answer[1:] if answer.islower() else answer
    return text if 2 * len(answer) > len(quote) > LONG_QUOTE else f"{answer}. {text}"


def _confidence(one: Extracted) -> float:
    return 1 / (1 + math.exp(-BIAS - PER_MARGIN * one.margin - PER_RELEVANCE * one.passage.relevance))


def _differs(one: Extracted, best: Extracted) -> bool:
    is_elsewhere = (one.passage.origin, one.passage.name) != (best.passage.origin, best.passage.name)
    is_sure = one.margin > 0 and abs(one.passage.relevance - best.passage.relevance) <= RIVAL_GAP
    return is_elsewhere and is_sure and not stems(one.answer) & stems(best.answer)


def quote_sentence(wording: str, sentence: Passage, moves: tuple[Move, ...], basis: Basis = Basis.SOURCE) -> Say:
    text = reply(wording, source=source_word([sentence]), sentence=_line(sentence.text))
    return Say(text, moves, f"Source: {cite([sentence])}", grounds=Grounds(basis, sources=sources_of([sentence])))


def source_word(passages: Sequence[Passage]) -> str:
    return "source" if passages[0].origin else "file"


def _line(text: str) -> str:
    return " ".join(text.split())
