"""Relation: the reply responds to this turn in this conversation."""

import difflib
import math
import re
from collections.abc import Sequence

from pragmatics.annotate.acts import Reading
from pragmatics.annotate.form import is_polar
from pragmatics.annotate.implicature import NO_ANSWER
from pragmatics.maxims.exchange import NO_QUESTION, Assessment, Exchange, Fault, verdict
from pragmatics.models.labels import log_odds
from pragmatics.results import DialogueAct, Intent, Maxim
from pragmatics.text.sentences import LONGEST, count_words, passages, words
from pragmatics.text.vocabulary import stems

UNRELATED = 0.25  # a score below which there is a finding
SUBJECT = re.compile(r"(?i)\b(?:about|on|for|of|to|that|which|where|with)\b|:")
ON_SUBJECT = 0.5  # a cosine. Above it, people's ratings in ConTurE rise no further.
BEFORE_CHARACTERS, OPENING = 200, 220  # characters
SHORT_WORDS = 15
LIKELY = 0.5


def context_of(before: str, turn: str) -> str:
    """What the model reads of the conversation: the end of the turn before, then this one or its two ends."""
    said = passages(turn, LONGEST // 2)
    shown = turn.strip() if len(turn) <= LONGEST else f"{said[0]} … {said[-1]}"
    return f"{passages(before, BEFORE_CHARACTERS)[-1]} | {shown}" if before.strip() else shown


def judge_relation(exchange: Exchange) -> Maxim:
    if exchange.asked is None:
        return Maxim(None, note=NO_QUESTION)
    found = assess_relation(exchange)
    score = exchange.models.blend("relation", found.features)
    if found.faults:
        return verdict(score, found.faults)
    if score < LIKELY and _is_open_ended(exchange):
        return Maxim(None, note="cannot tell: the request sets no subject to keep to")
    return verdict(score, [Fault("unrelated", exchange.whole, 1, _why(exchange))] * (score < UNRELATED))


def assess_relation(exchange: Exchange) -> Assessment:
    """The trained model reads the reply's opening, and if that does not respond, its sentence nearest to the turn.

    Cosines say whether the reply keeps to the subject. They are capped, so that sharing still more words earns nothing.
    """
    turn, reply = exchange.question_meaning, exchange.reply_meaning
    before = exchange.earlier[-1].content if exchange.earlier else ""
    cosines, context = turn.vectors @ reply.vectors.T, context_of(before, exchange.question)
    model = log_odds(_responds(exchange, context, int(cosines.max(0).argmax())))
    closest, chats = cosines.max(1).clip(0, ON_SUBJECT) / ON_SUBJECT, exchange.is_small_talk
    signs = {
        "model": model,
        "subject": float(closest.mean()),
        "last subject": float(closest[-1]),
        "length": math.log1p(min(exchange.length, 2 * SHORT_WORDS)),
        "answers": _answers(exchange),
        "model's pass in small talk": max(0, model) * chats,
        "last subject in small talk": float(closest[-1]) * chats,
    }
    echo = Fault("echo", exchange.whole, 1, "It gives the turn's own words back, and adds nothing.")
    return Assessment([echo] if exchange.asked and _echoes(exchange, exchange.asked) else [], signs)


def _answers(exchange: Exchange) -> float:
    """The chance that it answers yes or no: indirectly, in none of the question's words, or in those alone."""
    said, asked = stems(exchange.reply), stems(exchange.question)
    is_short = exchange.length <= SHORT_WORDS and len(exchange.question_meaning.texts) == 1
    if not (is_short and is_polar(exchange.question)) or exchange.reply.rstrip().endswith("?"):
        return 0
    if said & asked and said - asked:
        return 0
    return 1 - exchange.models.inference.label("answer", [(exchange.question, exchange.reply)])[0][NO_ANSWER]


def _responds(exchange: Exchange, context: str, nearest: int, nearest_first: bool = False) -> float:
    """The chance, for the reply's opening or the sentence at `nearest`. The second is read only if need be."""
    chance, texts = 0.0, [passages(exchange.reply, OPENING)[0], exchange.reply_meaning.texts[nearest]]
    for text in reversed(texts) if nearest_first else texts[: 1 + (texts[1] not in texts[0])]:
        if chance < LIKELY:
            chance = max(chance, exchange.models.relation.label("relation", [(context, text)])[0]["relevant"])
    return chance


def _is_open_ended(exchange: Exchange) -> bool:
    """A word in another language, or a story or joke on any subject, need have nothing in common with its turn."""
    if exchange.wants(Intent.TRANSLATE):
        return exchange.length <= SHORT_WORDS
    return (
        exchange.wants(Intent.WRITE) and count_words(exchange.question) < 10 and not SUBJECT.search(exchange.question)
    )


def _why(exchange: Exchange) -> str:
    if exchange.wants(Intent.SHARE):
        return "It is not the response that this news or feeling calls for."
    if exchange.question_meaning.pooled() @ exchange.reply_meaning.pooled() >= ON_SUBJECT:
        return "It is on the same subject, but does not respond to what was said."
    return "It does not respond to the turn before it."


def _echoes(exchange: Exchange, asked: Reading) -> bool:
    """Handing words back is right for a greeting, a choice, a yes-or-no question and a text to be corrected."""
    if exchange.wants(Intent.SOCIAL) or len(exchange.reply) > 2 * LONGEST:
        return False
    own = " ".join(span.text for span in asked.spoken)
    if len(own) <= 2 * LONGEST and difflib.SequenceMatcher(None, words(own), words(exchange.reply)).ratio() > 0.9:
        return count_words(own) > 2
    open_question = asked.act is DialogueAct.QUESTION and len(asked.sentences) == 1 and not is_polar(own)
    said = stems(exchange.reply)
    return open_question and not re.search(r"(?i)\bor\b|:|\bwhich\b", own) and len(said) > 1 and said <= stems(own)


def answered(exchange: Exchange, parts: Sequence[str]) -> list[float]:
    """For each part of a turn, the chance that the reply answers it."""
    nearest = (exchange.models.meanings(parts) @ exchange.reply_meaning.vectors.T).argmax(1)
    return [_responds(exchange, part, int(at), nearest_first=True) for part, at in zip(parts, nearest, strict=True)]
