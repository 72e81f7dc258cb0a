"""Set each claim beside the most similar thing said before: by the user of themselves, or by the assistant."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pragmatics.annotate.form import sentence_form
from pragmatics.dialogue import Role
from pragmatics.maxims.exchange import Exchange
from pragmatics.models.labels import likeliest
from pragmatics.results import DialogueAct, Form, Intent, Span
from pragmatics.text.sentences import segment, words
from pragmatics.text.vocabulary import share_in, stems

# The cosine from which two sentences are worth comparing. A personal fact bears on advice in other words.
ALIKE = {"user": 0.3, "assistant": 0.5, "reply": 0.45}
SURE, SURE_WITHIN = 0.85, 0.95  # higher within one reply, whose steps and stories often only seem to conflict
SUSPECTED = 0.25  # enough where only a number differs. Set by eye on eight written pairs, not fitted.
SHORT = 4  # claims. A longer reply speaks of many things, and what seems a conflict between them mostly is none.
MOST_ASKED = 3
REMEMBERED = 120  # sentences of each speaker's
SECOND_PERSON = {
    "i am": "you are",
    "i was": "you were",
    "i'm": "you are",
    "im": "you are",
    "i've": "you have",
    "ive": "you have",
    "i": "you",
    "we": "you",
    "me": "you",
    "my": "your",
    "our": "your",
    "mine": "yours",
}
SUPPOSED = re.compile(r"(?i)^\W*(?:suppose|imagine|pretend)\b|\bhow (?:many|much) .{0,40}\b(?:left|now)\b")
BESIDES = re.compile(r"(?i)\b(?:also|again|too|as well|then|another|now)\b")
FIRST_PERSON = re.compile(rf"(?ai)\b(?:{'|'.join(SECOND_PERSON)})\b")


@dataclass(frozen=True)
class Comparison:
    claim: Span
    source: str  # user, assistant or reply
    said: str
    verdict: str  # conflicts or follows
    chance: float


def compare(exchange: Exchange, claims: Sequence[Span]) -> Iterator[Comparison]:
    """Only the comparisons of which the model is sure, and which say something."""
    if not claims:
        return
    models, texts = exchange.models, [claim.text for claim in claims]
    pairs, is_short = [], len(claims) <= SHORT
    for source, sentences in (("user", _about_the_user(exchange)), ("assistant", _earlier_claims(exchange) * is_short)):
        if sentences:
            rows = zip(claims, models.cosines(texts, sentences), strict=True)
            pairs += [(float(cosines.max()), source, sentences[cosines.argmax()], claim) for claim, cosines in rows]
    vectors = models.meanings(texts)
    for at in range(1, len(claims) * is_short):
        cosines = vectors[:at] @ vectors[at]
        cosine, place = cosines.max(), cosines.argmax()
        # "Yes." says nothing without its question, and a later step may undo an earlier one.
        if len(texts[place].split()) > 2 and sentence_form(texts[at]) is not Form.IMPERATIVE:
            pairs.append((float(cosine), "reply", texts[place], claims[at]))
    pairs = sorted((pair for pair in pairs if pair[0] > ALIKE[pair[1]]), key=lambda pair: ALIKE[pair[1]] - pair[0])
    pairs = [pair for pair in pairs if is_short or _share_a_subject(pair[2], pair[3].text)][:MOST_ASKED]
    readings = [(_addressed(said) if source == "user" else said, claim.text) for _, source, said, claim in pairs]
    for (_, source, said, claim), chances in zip(pairs, models.inference.label("consistency", readings), strict=True):
        verdict, chance = likeliest(chances)
        suspected = chances["conflicts"] > SUSPECTED and source != "reply"
        if _differ_in_a_number(said, claim.text) and (suspected or _same_fact(said, claim.text, source)):
            yield Comparison(claim, source, said, "conflicts", max(chances["conflicts"], SURE))
        elif chance > (SURE_WITHIN if source == "reply" else SURE) and verdict != "compatible":
            yield Comparison(claim, source, said, verdict, chance)


def _share_a_subject(one: str, other: str) -> bool:
    shorter, longer = sorted((stems(one), stems(other)), key=len)
    return share_in(shorter, longer) > 0.6


def _differ_in_a_number(one: str, other: str) -> bool:
    """And in nothing else. The model sees such a conflict, but is seldom sure of it."""
    changed = [stems(one) - stems(other), stems(other) - stems(one)]
    return all(len(found) == 1 and min(found)[0].isdigit() for found in changed)


def _same_fact(said: str, claim: str, source: str) -> bool:
    """The number is what is said of the subject, and is not, as in "Chapter 2 is short", a part of it."""
    same_subject = words(said)[:3] == words(claim)[:3]
    shared = len(stems(said) & stems(claim))
    return same_subject and shared >= (2 if source == "reply" else 3) and not BESIDES.search(claim)


def _addressed(said: str) -> str:
    return FIRST_PERSON.sub(lambda word: SECOND_PERSON[word[0].lower()], said.replace("’", "'"))


def _about_the_user(exchange: Exchange) -> list[str]:
    """What users say of the world may be wrong, and a reply may rightly contradict it."""
    turns = [*(one.content for one in exchange.earlier if one.role is Role.USER), exchange.question]
    turns = [turn for turn in turns if not SUPPOSED.search(turn)]
    clauses = (
        clause
        for turn in turns
        for part in segment(turn)
        if part.worded
        for clause in re.split(r"(?i),? (?=(?:so )?(?:what|whats|how|which|can you|could you|any)\b)", part.text)
    )
    return [
        clause
        for clause in clauses
        if FIRST_PERSON.search(clause)
        and not re.search(r"(?i)\bi (?:think|thought|heard|read|believe|guess)\b", clause)
        and sentence_form(clause) is Form.DECLARATIVE
    ][-REMEMBERED:]


def _earlier_claims(exchange: Exchange) -> list[str]:
    """None after a correction, or in a reply that owns up: changing one's answer is then the right thing."""
    owns_up = any(sentence.act is DialogueAct.APOLOGY for sentence in exchange.reading.sentences)
    if owns_up or exchange.wants(Intent.CORRECT, Intent.WRITE):
        return []
    turns = [one.content for one in exchange.earlier if one.role is Role.ASSISTANT]
    said = [part.text for turn in turns for part in segment(turn) if part.worded and not part.text.endswith("?")]
    return said[-REMEMBERED:]
