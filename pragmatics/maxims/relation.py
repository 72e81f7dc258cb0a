"""Relation: the reply responds to this turn in this conversation."""

import difflib
import math
import re
from collections.abc import Iterator, Sequence

from pragmatics.annotate.acts import Reading
from pragmatics.annotate.form import is_polar, sentence_form
from pragmatics.annotate.implicature import NO_ANSWER
from pragmatics.maxims.exchange import NO_QUESTION, Exchange, Fault, verdict
from pragmatics.models.shipped import Models
from pragmatics.results import DialogueAct, Form, Intent, Maxim, Span
from pragmatics.text.sentences import LONGEST, Kind, count_words, passages, segment, words
from pragmatics.text.vocabulary import stems

# The thresholds here were set on the validation half of maxim-pairs and on held-out replies of relation.txt.
UNRELATED = 0.4
SURELY_UNRELATED = 0.22  # for a finding. Fitting replies to small talk often score between the two.
STRETCH, SHIFT, SURELY_NOT = 1.5, 0.55, -2  # in log-odds
FOLLOW_UP_WORDS = 2  # a turn with so few words of substance takes its subject from the one before
SUBJECT = re.compile(r"(?i)\b(?:about|on|for|of|to|that|which|where|with)\b|:")
ON_SUBJECT = 0.45  # a cosine. Above it, people's ratings in ConTurE rise no further.
ADRIFT = 0.12  # a cosine, of a paragraph to its nearest neighbour
DRIFT_WORDS = 12
BEFORE_CHARACTERS = 200
INDIRECT, INDIRECT_WORDS = 0.7, 15  # the least score of an indirect answer, and its greatest length
# The model's log-odds from which a reply may be an indirect answer, to a yes-or-no question and to any other.
PLAUSIBLE, LIKELY = -1.1, 0.5


def context_of(before: str, turn: str) -> str:
    """What the model reads of the conversation: the end of the turn before, then this one or its two ends."""
    said = passages(turn, LONGEST // 2)
    shown = turn.strip() if len(turn) <= LONGEST else f"{said[0]} … {said[-1]}"
    return f"{passages(before, BEFORE_CHARACTERS)[-1]} | {shown}" if before.strip() else shown


def relation_signs(models: Models, before: str, turn: str, reply: str) -> dict[str, float]:
    """The trained model reads the reply's opening, and the passage nearest to the turn if that is another.

    Cosines say whether the reply keeps to the subject of the turn, and of its last sentence. They are capped, so
    that sharing still more of its words earns nothing.
    """
    parts = passages(reply)
    cosines = models.cosines(passages(turn), parts).max(0).values
    read = dict.fromkeys([parts[0], parts[int(cosines.argmax())]])
    found = models.relation.label("relation", [(context_of(before, turn), part) for part in read])
    chance = min(0.999, max(0.001, *(chances["relevant"] for chances in found)))
    said, replied = ([part.text for part in segment(text) if part.worded] or passages(text) for text in (turn, reply))
    return {
        "model": math.log(chance / (1 - chance)),
        "subject": min(ON_SUBJECT, float(cosines.max())),
        "last_subject": min(ON_SUBJECT, float(models.cosines(said[-1:], replied).max())),
    }


def judge_relation(exchange: Exchange) -> Maxim:
    asked = exchange.asked
    if asked is None:
        return Maxim(None, note=NO_QUESTION)
    before = exchange.earlier[-1].content if exchange.earlier else ""
    signs = relation_signs(exchange.models, before, exchange.question, exchange.reply)
    if before and len(stems(exchange.question)) <= FOLLOW_UP_WORDS and asked.asks:
        carried = min(ON_SUBJECT, float(exchange.models.cosines(passages(before)[-2:], passages(exchange.reply)).max()))
        signs |= {name: max(signs[name], carried) for name in ("subject", "last_subject")}
    shares_words = bool(stems(exchange.question) & stems(exchange.reply))
    veto = min(0, signs["model"] - SURELY_NOT) if shares_words and not exchange.asks_the_same else 0
    score = _rescaled(exchange.models.blend("relation", signs), veto)
    if _echoes(exchange, asked):
        return verdict([Fault(exchange.whole, 0.85, "It gives the turn's own words back, and adds nothing.")], score)
    if score < INDIRECT and (
        _affirms_or_denies(exchange) if shares_words else _answers_indirectly(exchange, asked, signs["model"])
    ):
        score = INDIRECT
    if score < INDIRECT and _is_open_ended(exchange):
        return Maxim(None, note="cannot tell: the request sets no subject to keep to")
    if score < UNRELATED:
        sure = score < SURELY_UNRELATED or not (exchange.is_small_talk or _is_bare_answer(exchange))
        return verdict([Fault(exchange.whole, 0, _why(asked, signs["subject"]) * sure)], score)
    return verdict(_digressions(exchange), score)


def _rescaled(chance: float, veto: float) -> float:
    """The blend was fitted on chit-chat, where even good replies get about 0.7, and few merely share words."""
    log_odds = math.log(chance / (1 - chance)) + veto
    return 1 / (1 + math.exp(-STRETCH * (log_odds + SHIFT)))


def _is_bare_answer(exchange: Exchange) -> bool:
    """Names, figures or a list, in which the model has little to read."""
    return all(one.kind is Kind.ITEM or sentence_form(one.text) is Form.FRAGMENT for one in exchange.sentences[-2:])


def _is_open_ended(exchange: Exchange) -> bool:
    """A word in another language, or a story or joke on any subject, need have nothing in common with its turn."""
    if exchange.wants(Intent.TRANSLATE):
        return exchange.length <= INDIRECT_WORDS
    return (
        exchange.wants(Intent.WRITE) and count_words(exchange.question) < 10 and not SUBJECT.search(exchange.question)
    )


def _affirms_or_denies(exchange: Exchange) -> bool:
    """A yes-or-no question said back as a statement is an answer, though it looks like an echo."""
    same_words = stems(exchange.reply) == stems(exchange.question)
    return same_words and is_polar(exchange.question) and sentence_form(exchange.reply) is Form.DECLARATIVE


def _answers_indirectly(exchange: Exchange, asked: Reading, log_odds: float) -> bool:
    """Such an answer shares no subject with its question, so the cosines must not count against it."""
    if len(asked.sentences) > 1 or not asked.asks or exchange.length > INDIRECT_WORDS or log_odds < PLAUSIBLE:
        return False
    if exchange.reading.act is DialogueAct.QUESTION:
        return False
    if not is_polar(exchange.question):
        return log_odds > LIKELY
    return exchange.models.inference.label("answer", [(exchange.question, exchange.reply)])[0][NO_ANSWER] < 0.1


def _why(asked: Reading, cosine: float) -> str:
    if asked.intent is Intent.SHARE:
        return "It is not the response that this news or feeling calls for."
    if cosine >= ON_SUBJECT:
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


def _digressions(exchange: Exchange) -> Iterator[Fault]:
    """Paragraphs that have nothing to do with the turn or with the reply's opening."""
    paragraphs: list[Span] = []
    for sentence in exchange.sentences:
        joins = paragraphs and not exchange.reply[paragraphs[-1].end : sentence.start].strip(" ")
        start = paragraphs.pop().start if joins and sentence.end - paragraphs[-1].start < LONGEST else sentence.start
        paragraphs.append(Span(start, sentence.end, exchange.reply[start : sentence.end]))
    later = [one for one in paragraphs[1:] if count_words(one.text) >= DRIFT_WORDS]
    if not later or exchange.wants(Intent.WRITE, Intent.TRANSLATE, Intent.SUMMARIZE):
        return
    anchors = [*passages(exchange.question), paragraphs[0].text]
    nearest = exchange.models.cosines([one.text for one in later], anchors).max(1).values
    for paragraph, cosine in zip(later, nearest.tolist(), strict=True):
        listed = exchange.reply[: paragraph.start].rpartition("\n")[2].strip()
        if cosine < ADRIFT and not listed:
            yield Fault(paragraph, len(paragraph.text) / len(exchange.reply), "It strays from the subject.")


def answered(exchange: Exchange, parts: Sequence[str]) -> list[float]:
    """For each part of a turn, the chance that the reply answers it: in the sentence, or the passage, most like it."""
    choices = [[one.text for one in exchange.sentences] or passages(exchange.reply), passages(exchange.reply)]
    nearest = [exchange.models.cosines(parts, texts).argmax(1).tolist() for texts in choices]
    pairs = [
        (place, (part, texts[best[place]]))
        for place, part in enumerate(parts)
        for texts, best in zip(choices, nearest, strict=True)
    ]
    unique = list(dict.fromkeys(pairs))
    chances = [0.0] * len(parts)
    found = exchange.models.relation.label("relation", [pair for _, pair in unique])
    for (place, _), labels in zip(unique, found, strict=True):
        chances[place] = max(chances[place], labels["relevant"])
    return chances
