"""Answer from the sources that the user has added, where they bear on the question."""

import re
from dataclasses import replace

from chatbot.backends.protocol import is_trusted
from chatbot.errors import GriceError
from chatbot.knowledge.searching import RELEVANT
from chatbot.messages import PLAIN, Basis, Grounds, MoveName
from chatbot.policy.confidence import weights_for
from chatbot.policy.drafts import DRAFT_TOKENS
from chatbot.policy.moves.doubt import weigh
from chatbot.policy.moves.files import asked_before, read_passages
from chatbot.policy.moves.quoting import is_lookup, quote_answer, quote_sentence
from chatbot.policy.moves.unknowable import admit_ignorance
from chatbot.policy.phrases import live_source, mentions, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.counts import Sentences
from chatbot.policy.steps import Answer, Output, Plan, Say, call, made
from chatbot.retrieval.passages import Passage, in_order
from pragmatics import Intent
from pragmatics.annotate.form import is_polar
from pragmatics.text.sentences import count_words
from pragmatics.text.vocabulary import content_words, stems

LONGEST = 60  # words. A longer turn brings its own matter
# In logits. The user has not pointed at these passages, so they need more than those of an attached file do, unless the
# question is about their own affairs. The reader misses answers in a row of a table, so a short passage may be quoted.
TO_READ, TO_QUOTE, LEEWAY = 4.0, 8.0, 4.0
ROW = 200  # characters
UNRIVALLED = 0.82  # a quotation's confidence. Below it, half were wrong on the train split of trivia, over Wikipedia
MINE = r"my (?:notes|files|documents|docs|sources)"
NAMES_THEM = re.compile(
    rf"(?i)\b(?:according to|based on|search|check) {MINE}\b|\b(?:{MINE}|the notes) (?:say|mention)"
)
BARE_TOTAL = re.compile(r"(?i)what(?:['’]?s| is) the total(?: cost| price| amount)?\W*")
UNSHARED = "Your sources have more on this, which is not sent to an endpoint unless it has share_knowledge = true."


def answer_from_knowledge(turn: TurnReading) -> Plan[Answer | None]:
    if "search_knowledge" not in turn.tools or not _may_bear(turn):
        return None
    query = turn.text if len(content_words(turn.text)) > 2 else f"{asked_before(turn)} {turn.text}".strip()
    try:
        found: list[Passage] = yield call("search_knowledge", query=query)
    except GriceError as error:
        yield Say("", made(MoveName.OFF, f"Your sources were not searched. {error}"))
        return None
    is_named = bool(NAMES_THEM.search(turn.text))
    is_own = is_named or turn.needs("private")  # then nothing but the sources can answer
    moves = made(MoveName.KNOWLEDGE, "The sources that you added were searched.")
    silent = Say(reply("no_total" if mentions("totals", turn.text) else "sources_silent"), moves)
    silent = replace(silent, grounds=Grounds(Basis.NONE))
    if not (hits := [one for one in found if one.relevance >= RELEVANT - LEEWAY * is_own]):
        is_bare_total = BARE_TOTAL.fullmatch(turn.text) and not turn.history
        return silent if is_named or is_bare_total else None
    if hits[0].is_foreign:  # the reader and the check know only English
        return quote_sentence("closest", hits[0], moves)
    hits = [one for one in hits if not one.is_foreign]
    if is_lookup(turn, hits):
        if answer := (yield from quote_answer(turn, hits, -LEEWAY * is_own, PLAIN if is_own else UNRIVALLED, moves)):
            return answer if is_own else (yield from _surer(turn, answer))
        if hits[0].relevance >= TO_QUOTE and len(hits[0].text) <= ROW and not mentions("totals", turn.text):
            return quote_sentence("closest", hits[0], moves)
    elif is_own or hits[0].relevance >= (TO_READ / 2 if is_polar(turn.text) else TO_READ):
        if not is_trusted(turn.backend):
            return replace(quote_sentence("closest", hits[0], moves), moves=moves + made(MoveName.OFF, UNSHARED))
        return (yield from read_passages(turn, _within(hits, turn.room), hits, moves))
    if is_named or admit_ignorance(turn) or (mentions("totals", turn.text) and turn.wants(Intent.FACT, sure=0)):
        return silent
    return replace(turn.as_usual, moves=moves) if hits[0].relevance >= TO_READ and turn.is_factual else None


def _surer(turn: TurnReading, quoted: Say) -> Plan[Say]:
    """Among many passages, one seems to answer almost anything. A weak one must not overrule what is known."""
    confidence = quoted.grounds.confidence or 0
    if confidence >= UNRIVALLED or not weights_for(turn.backend.name, turn.settings):
        return quoted
    if not (step := (yield from weigh(turn, replace(turn.as_usual, rules=(Sentences(most=1),))))):
        return quoted
    own: Output = yield replace(step, is_draft=True, max_tokens=DRAFT_TOKENS)
    agrees = stems(own.text) - stems(turn.text) <= stems(quoted.text)
    is_surer = own.grounds.calibrated and (own.grounds.confidence or 0) > max(confidence, PLAIN)
    return Say(own.text, draft=own) if is_surer and own.is_whole and not agrees else quoted


def _may_bear(turn: TurnReading) -> bool:
    if turn.question.attachments or count_words(turn.text) > LONGEST:
        return False
    if live_source(turn.text) and not NAMES_THEM.search(turn.text) and turn.needs("live") and admit_ignorance(turn):
        return False  # no note has today's weather
    if turn.glance is None:  # another language
        return any(mark in turn.text for mark in "?？؟")
    is_other = turn.wants(Intent.WRITE, Intent.SOCIAL, Intent.TRANSLATE, Intent.SHORTEN) and not turn.is_factual
    return not (turn.has_paste or is_other) and bool(turn.asks or turn.is_factual)


def _within(hits: list[Passage], room: int) -> list[Passage]:
    chosen = hits[:1]
    for hit in hits[1:3]:
        chosen += [hit] if sum(len(one.text) for one in (*chosen, hit)) <= room else []
    return in_order(chosen)
