"""Quality: nothing false, and nothing without evidence. What cannot be checked is unverified, never passed."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from pragmatics.annotate.form import sentence_form
from pragmatics.grounding.arithmetic import Sum, answered_sum, is_derived, stated_sums
from pragmatics.grounding.claims import ADMISSION, Support, check_claims, evidence_in, nearest_sentence
from pragmatics.grounding.retriever import Retriever
from pragmatics.maxims.consistency import SHORT, compare
from pragmatics.maxims.exchange import Exchange, Fault, verdict
from pragmatics.maxims.quantity import PADDING
from pragmatics.results import DialogueAct, Form, Intent, Maxim, Span
from pragmatics.text.sentences import count_words, quote, words
from pragmatics.text.vocabulary import SOURCE_WORDS, claimed_words, content_words, share_in, stem, stems

UNVERIFIED = "unverified"
POINTED_AT = 0.5  # the score that a claim alone would give. Above it, most findings on RAGTruth are wrong.
RECORD = re.compile(r'"\w+": (?:["\d{\[]|true|false|null)')  # JSON, whose words no sentence repeats
BESIDE_A_SUM = 2  # words of substance. With more, a sentence claims something besides its sum.
BARE_WORDS = 4  # a fragment this short is no sentence for the entailment model, and is looked up instead
STILL_ABOUT = 0.4  # of the question's or the reply's words, in a file from an earlier turn. Set by eye, not fitted.
FOUND, FOUND_ELSEWHERE, NOT_FOUND = 0.9, 0.5, 0.1
BUT = re.compile(r"(?:[,;]? but|[,;] though|[,;] however,?) (?:I (?:think|believe) (?:that )?)?")
ASSERTING = (
    DialogueAct.STATEMENT,
    DialogueAct.ANSWER,
    DialogueAct.AFFIRMATION,
    DialogueAct.DENIAL,
    DialogueAct.REQUEST,
)
SOURCES = {"user": "what the user said", "assistant": "an earlier reply", "reply": "this same reply"}


def judge_quality(exchange: Exchange) -> Maxim:
    claims = claims_of(exchange)
    faults: list[Fault] = []
    checked: dict[Span, float] = {}
    asked = stems(exchange.question)
    for sentence, found in _sums(exchange):
        if len({word for word in stems(sentence.text) - asked if word.isalpha()}) <= BESIDE_A_SUM:
            checked[sentence] = 1.0
        if not found.right:
            faults.append(Fault("arithmetic", found, 0.9, f"Wrong arithmetic: {found.correction}."))
    # A story or a letter may say anything.
    for one in compare(exchange, [] if exchange.wants(Intent.WRITE, Intent.TRANSLATE) else claims):
        if one.verdict == "conflicts":
            reason = f"It contradicts {SOURCES[one.source]}: {quote(one.said)}."
            faults.append(Fault("inconsistent", one.claim, 0.85 * one.chance, reason))
        elif one.source == "user":
            checked[one.claim] = one.chance
    sound = math.prod(1 - fault.severity for fault in faults)
    weight = 0.5 / math.sqrt(len(claims) or 1)
    for claim, chance, support in _against_evidence(exchange, [claim for claim in claims if claim not in checked]):
        checked[claim] = chance
        if _soundness([chance], weight) < POINTED_AT and _is_telling(support, len(claims)):
            faults.append(_unsupported(claim, support))
    if not faults and not (checked and all(claim in checked for claim in claims)):
        return Maxim(None, note=UNVERIFIED)
    return verdict(sound * _soundness(checked.values(), weight), faults)


def _is_telling(support: Support, claims: int) -> bool:
    """People mostly disagree with the checker on records, and on a contradiction in a long reply."""
    return not RECORD.search(support.premise) and (support.denial is None or claims <= SHORT)


def _soundness(chances: Iterable[float], weight: float) -> float:
    """The odds against the claims add up. Each weighs less in a longer reply, where one looks weak by chance.

    The weight makes this a calibrated probability on RAGTruth's training rows.
    """
    return 1 / (1 + weight * sum(1 / chance - 1 for chance in chances))


def _against_evidence(exchange: Exchange, claims: Sequence[Span]) -> Iterator[tuple[Span, float, Support]]:
    """Advice and writing may add to the evidence, unless they say that it is their source or mostly draw on it."""
    if not (claims and (evidence := _evidence(exchange))):
        return
    supports = check_claims(exchange.models, evidence, [claim.text for claim in claims], exchange.question)
    draws_on_it = 2 * sum(one.holds for one in supports) > len(supports)
    is_free = exchange.wants(Intent.WRITE) or (exchange.wants(Intent.ADVISE) and not draws_on_it)
    for claim, support in zip(claims, supports, strict=True):
        may_add = is_free and support.denial is None and SOURCE_WORDS.isdisjoint(words(claim.text))
        if (chance := _chance(exchange, claim, support)) is not None and (support.holds or not may_add):
            yield claim, chance, support


def claims_of(exchange: Exchange) -> list[Span]:
    """The sentences that can be true or false."""
    acts = {sentence.start: sentence.act for sentence in exchange.reading.sentences}
    sentences = [
        sentence
        for sentence, wording in exchange.wording.items()
        if (acts[sentence.start] in ASSERTING or len(content_words(sentence.text)) > 5)
        and claimed_words(sentence.text)
        and not sentence.text.endswith((":", "?"))
        and wording["padding"] <= PADDING
    ]
    return [claim for sentence in sentences if (claim := _less_admission(sentence))]


def _less_admission(sentence: Span) -> Span | None:
    """Not knowing is no claim, but what follows its "but" is."""
    if not (admitted := ADMISSION.search(sentence.text)):
        return sentence
    but = BUT.search(sentence.text, admitted.end())
    return _less_admission(Span(sentence.start + but.end(), sentence.end, sentence.text[but.end() :])) if but else None


def _sums(exchange: Exchange) -> Iterator[tuple[Span, Sum]]:
    stated = [(sentence, found) for sentence in exchange.sentences for found in stated_sums(sentence)]
    yield from stated
    asks = exchange.asked.asks if exchange.asked else []
    working = [found for _, found in stated]
    if len(asks) == 1 and (found := answered_sum(asks[0].text, Span(0, 0, exchange.reply), working)):
        yield next((one for one in exchange.segments if found.start < one.end), exchange.whole), found


def _evidence(exchange: Exchange) -> Retriever | None:
    """The files, and a text pasted to be summarized. A later turn on another subject is not held to them."""
    pasted = exchange.wants(Intent.SUMMARIZE) and count_words(exchange.question) > max(40, exchange.length)
    if exchange.wants(Intent.TRANSLATE) or not (exchange.evidence or pasted):
        return None
    evidence = evidence_in((*exchange.evidence, exchange.question) if pasted else exchange.evidence)
    about_files = exchange.wants(Intent.SUMMARIZE, Intent.ELABORATE) or SOURCE_WORDS & set(words(exchange.question))
    if about_files or not exchange.earlier:
        return evidence
    sides = filter(None, map(stems, (exchange.question, exchange.reply)))
    shared = max((share_in(side, set(evidence.known(side))) for side in sides), default=0)
    return evidence if shared > (STILL_ABOUT if exchange.evidence_is_old else 0) else None


def _chance(exchange: Exchange, claim: Span, support: Support) -> float | None:
    """None where the evidence can neither support the claim nor fault it."""
    if _is_bare(claim) and not support.absent:
        # It must be found where the evidence speaks of the question, and not just anywhere.
        about = nearest_sentence(exchange.models, support.premise, exchange.question)
        return FOUND if stems(claim.text) <= stems(f"{about} {exchange.question}") else FOUND_ELSEWHERE
    if support.absent and all(is_derived(stem(word), exchange.question, support.nearest) for word in support.absent):
        return None
    return NOT_FOUND if _is_bare(claim) else support.chance


def _is_bare(claim: Span) -> bool:
    return count_words(claim.text) <= BARE_WORDS and sentence_form(claim.text) is not Form.DECLARATIVE


def _unsupported(claim: Span, support: Support) -> Fault:
    if support.denial is not None and not _is_bare(claim):
        quoted = f": {quote(support.denial, 90)}" if support.denial else "."
        return Fault("contradicted", claim, 1, f"The evidence says otherwise{quoted}")
    telling = sorted(support.absent, key=lambda word: (not word[0].isdigit(), -len(word)))[:3]
    lacks = f": it has no {', '.join(map(quote, telling))}." if telling else "."
    return Fault("unsupported", claim, 1, f"The evidence does not say this{lacks}")
