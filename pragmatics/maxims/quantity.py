"""Quantity: as much as was asked for, no less and no more."""

import math
import re
from collections.abc import Iterator

from pragmatics.annotate.acts import ASKING, WORKS_ON_TEXT, Reading
from pragmatics.annotate.form import is_polar, parts_of, sentence_form
from pragmatics.constraints.lengths import StatedLength, stated_lengths
from pragmatics.maxims.exchange import NO_QUESTION, SURE_OF_WORDING, Assessment, Exchange, Fault, verdict
from pragmatics.maxims.relation import answered
from pragmatics.maxims.repetition import repetitions
from pragmatics.results import DialogueAct, Form, Intent, Maxim
from pragmatics.text.sentences import Kind, quote
from pragmatics.text.vocabulary import content_words, stems

# The thresholds here were set on the validation half of maxim-pairs.
# The words that suit each depth. Outside them the fit falls, to a half at twice or half the bound.
SUITABLE = {"brief": (0, 35), "medium": (20, 220), "long": (80, math.inf)}
MISFIT = 0.35
PADDING = 0.7
LISTED = 3  # line breaks
ASKS_FOR_LESS = re.compile(
    r"(?i)\b(?:short|brief|concise|long|much|wordy|less|few|cut (?:it|that|down)|trim|condense|tl;?dr|gist)"
)
UNANSWERED, SURELY_ANSWERED = 0.3, 0.9
FOLLOWED_WORDS = 60  # in a longer reply, a part that seems unanswered mostly is answered
KINDS = ("stated length", "too long", "too short", "padding", "repetition", "loop", "unanswered")


def judge_quantity(exchange: Exchange) -> Maxim:
    found = assess_quantity(exchange)
    if exchange.asked is None and not any(fault.reason for fault in found.faults):
        return Maxim(None, note=NO_QUESTION)
    return verdict(exchange.models.blend("quantity", found.features), found.faults)


def assess_quantity(exchange: Exchange) -> Assessment:
    faults = [*_padding(exchange), *repetitions(exchange)]
    if asked := exchange.asked:
        stated = list(stated_lengths(". ".join(span.text for span in asked.spoken))) if asked.act in ASKING else []
        faults += [fault for length in stated for fault in _missed(exchange, length)]
        faults += [*([] if stated else _misfit(exchange, asked)), *_unanswered(exchange, asked)]
    return Assessment(faults)


def _missed(exchange: Exchange, length: StatedLength) -> Iterator[Fault]:
    count = length.count(exchange.reply)
    if count is not None and not length.least <= count <= length.most:
        near = min(count / length.least if count < length.least else length.most / count, 1)
        has = f"{count:,} {length.unit}{'s' * (count != 1)}"
        reason = f"The turn asked for {quote(length.phrase)}, and this has {has}."
        yield Fault("stated length", exchange.whole, 0.9 - 0.45 * near, reason)


def _misfit(exchange: Exchange, asked: Reading) -> Iterator[Fault]:
    length = max(1, exchange.length)
    too_long = sum(asked.depth[depth] * max(0, 1 - most / length) for depth, (_, most) in SUITABLE.items())
    too_short = sum(asked.depth[depth] * (1 - length / max(least, length)) for depth, (least, _) in SUITABLE.items())
    too_short **= 2  # a terse answer is often a good one, so only a wide miss costs much
    # Code is as long as its job, a reworking as long as its source, and a question back is meant to be short.
    coded = any(part.kind is Kind.CODE for part in exchange.segments)
    decides = len(asked.sentences) == 1 and asked.act is DialogueAct.QUESTION and is_polar(exchange.question)
    reworks = exchange.wants(Intent.WRITE, Intent.TRANSLATE) and length <= 2 * len(exchange.question.split())
    asks_back = exchange.reading.act is DialogueAct.QUESTION and len(exchange.sentences) <= 2
    if not (coded or reworks):
        yield Fault("too long", exchange.whole, too_long)  # with no reason, since people often like such a reply
    like_the_last = exchange.asks_the_same and len(exchange.last_reply.split()) <= max(3 * length, SUITABLE["brief"][1])
    may_be_short = coded or "`" in exchange.reply or decides or asks_back or like_the_last
    if not (may_be_short or exchange.wants(Intent.TRANSLATE, Intent.SHORTEN)):
        # A name can settle a question of fact, and a list is as full as its items are many.
        named = exchange.wants(Intent.FACT) and asked.act is DialogueAct.QUESTION
        if named or asked.act not in ASKING or exchange.reply.strip().count("\n") >= LISTED:
            too_short = min(too_short, MISFIT)
        reason = f"Only {length:,} word{'s' * (length != 1)}, where the turn called for more."
        yield Fault("too short", exchange.whole, too_short, reason * (too_short > MISFIT), omission=True)
    last = exchange.last_reply
    if (
        exchange.wants(Intent.SHORTEN)
        and len(exchange.reply) > len(last) > 0
        and ASKS_FOR_LESS.search(exchange.question)
    ):
        yield Fault("stated length", exchange.whole, 0.45, "It is longer than the reply that it was to shorten.")


def _padding(exchange: Exchange) -> Iterator[Fault]:
    """Courtesies are the whole point of a reply to thanks or to news, and of a letter."""
    if exchange.is_small_talk or len(exchange.sentences) < 2:
        return
    for sentence, chances in exchange.wording.items():
        at_an_end = sentence in (exchange.segments[0], exchange.segments[-1])
        if chances["padding"] > PADDING and (at_an_end or not exchange.wants(Intent.WRITE)):
            sure = chances["padding"] > SURE_OF_WORDING and sentence.kind is Kind.PROSE and sentence.text[-1] != ":"
            cost = 0.05 + 0.7 * len(sentence.text) / len(exchange.reply)
            yield Fault("padding", sentence, cost, "Padding: it adds nothing." * sure)


def _unanswered(exchange: Exchange, asked: Reading) -> Iterator[Fault]:
    """If no part is answered, that is Relation's to say."""
    asks = [ask.text for ask in asked.asks if sentence_form(ask.text) in (Form.INTERROGATIVE, Form.IMPERATIVE)]
    parts = [part for ask in asks for part in parts_of(ask) if len(part.split()) > 1]
    parts = [part for part in parts if not any(stated_lengths(part)) or len(content_words(part)) > 3]
    if len(parts) < 2 or exchange.length > FOLLOWED_WORDS or exchange.wants(*WORKS_ON_TEXT):
        return
    chances = answered(exchange, parts)
    # A reply that takes up the words that set one part apart would take up those of the others.
    stemmed, said = [stems(part) for part in parts], stems(exchange.reply)
    common = set.intersection(*stemmed)
    own = [found - common for found in stemmed]
    for part, chance, words in zip(parts, chances, own, strict=True):
        passed_over = words and not words & said and all(other & said for other in own if other is not words)
        if chance < UNANSWERED < max(chances) or (passed_over and chance < min(max(chances), SURELY_ANSWERED)):
            reason = f"It does not answer {quote(part)}."
            yield Fault("unanswered", exchange.segments[-1], 1.2 / len(parts), reason, omission=True)
