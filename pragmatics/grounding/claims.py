"""How far evidence supports a claim: find the passages about it, then ask a classifier trained for this.

The meters, answers from files and summaries all use this one check.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from pragmatics.grounding.retriever import Retriever, SentenceEncoder
from pragmatics.models.labels import log_odds
from pragmatics.text.memo import memoized
from pragmatics.text.sentences import LONGEST, passages, segment
from pragmatics.text.vocabulary import claimed_words, content_words, share_in, stem, stems

PASSAGE_CHARACTERS = LONGEST // 2
PREMISE_CHARACTERS = 600
LIKELY = 0.5
SURE = 0.8  # of a contradiction
ON_THE_MATTER = 0.5  # of the claim's words. The model also sees contradictions between different subjects.
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
PRICE = re.compile(r"[$€£](\d[\d,.]*\d|\d)")
ADMISSION = re.compile(
    r"(?i)(?:n['’]t|\bnot|cannot) (?:\w+ |seem to )?(?:say|mention|specif|state|know|find|tell|sure|provide|clear"
    r"|have (?:access|enough))|\b(?:no|(?:n['’]t|not) \w+ any) (?:\w+ )?(?:information|mention|details|indication)"
    r"|\bunclear\b|\b(?:unable to|can(?:not|['’]t)) answer|\b(?:text|passage|file|document) does(?:n['’]t| not)"
)
SUPPORTED, CONTRADICTED, UNSUPPORTED = "supported", "contradicted", "unsupported"
COPIED = {SUPPORTED: 1.0, CONTRADICTED: 0.0}  # a sentence that is copied whole needs no model


class Encoders(SentenceEncoder, Protocol):
    def support(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """For each premise and claim, the chances that it is supported, contradicted and unsupported."""

    def blend(self, name: str, features: Mapping[str, float]) -> float: ...


@dataclass(frozen=True)
class Support:
    """`chance` is made from `signs`: the probability that the evidence supports the claim, where half of claims hold.

    `premise` is the passages at `places`, the best first, and `nearest` its sentence that is most about the claim.
    `denial` is None unless the claim is contradicted: then it is that sentence, or empty if it takes the whole premise.
    `absent` are the claim's words that neither the evidence nor the question has.
    """

    holds: bool
    chance: float
    signs: Mapping[str, float]
    places: Sequence[int]
    premise: str
    nearest: str
    denial: str | None
    absent: Sequence[str]


@memoized(2)
def evidence_in(texts: tuple[str, ...]) -> Retriever:
    """The same files come with every turn of a chat."""
    return Retriever([passage for text in texts for passage in passages(text, PASSAGE_CHARACTERS)])


def check_claims(models: Encoders, evidence: Retriever, claims: Sequence[str], question: str = "") -> list[Support]:
    queries = [claim if len(content_words(claim)) > 3 else f"{question} {claim}" for claim in claims]
    premises = [premise_for(models, evidence, query) for query in queries]
    pairs = [(premise, claim) for (premise, _), claim in zip(premises, claims, strict=True)]
    asked = [pair for pair in pairs if _spelt(pair[1]) not in (_spelt(part.text) for part in segment(pair[0]))]
    verdicts = dict(zip(asked, models.support(asked) if asked else [], strict=True))
    found = []
    for claim, query, (premise, places) in zip(claims, queries, premises, strict=True):
        own = {word: stem(word) for word in claimed_words(claim)}
        wanted = set(own.values())
        missing = (wanted - evidence.known(wanted).keys() | _other_prices(claim, premise)) - stems(question)
        absent = [word for word in own if own[word] in missing]
        verdict, nearest = verdicts.get((premise, claim), COPIED), nearest_sentence(models, premise, query)
        signs = {
            "model": log_odds(verdict[SUPPORTED]),
            "absent": math.log1p(len(missing)),
            "absent number": float(any(one[0].isdigit() for one in missing)),
            "absent name": float(any(name.lower() in absent for name in NAME.findall(claim))),
        }
        denial = None
        if verdict[CONTRADICTED] > SURE and share_in(wanted, stems(premise)) >= ON_THE_MATTER:
            denial = nearest * (share_in(wanted, stems(nearest)) >= ON_THE_MATTER)
        chance = models.blend("support", signs)
        holds = chance >= LIKELY > verdict[CONTRADICTED]
        found.append(Support(holds, chance, signs, places, premise, nearest, denial, absent))
    return found


def _spelt(sentence: str) -> list[str]:
    return sentence.casefold().rstrip(" .").split()


def premise_for(models: SentenceEncoder, evidence: Retriever, claim: str) -> tuple[str, list[int]]:
    """The best passage, those that have the most of the claim's other words, and then its neighbours and rivals.

    The places are in that order, and the premise in the evidence's own.
    """
    passages, wanted = evidence.passages, stems(claim)
    best, *others = [hit.place for hit in evidence.search(models, claim, wanted)] or [0]
    chosen, room = [best], PREMISE_CHARACTERS - len(passages[best])
    wanted -= stems(passages[best])
    is_short = sum(map(len, passages[: 1 + len(others)])) <= PREMISE_CHARACTERS and len(passages) == 1 + len(others)
    spare = [*others[:1], best - 1, best + 1, *others[1:2], *others * is_short]
    while fitting := [
        place
        for place in [*spare, *others]
        if place not in chosen and 0 <= place < len(passages) and len(passages[place]) <= room
        if place in spare or wanted & stems(passages[place])
    ]:
        chosen.append(place := max(fitting, key=lambda place: len(wanted & stems(passages[place]))))
        wanted -= stems(passages[place])
        room -= len(passages[place])
    return " ".join(passages[place] for place in sorted(chosen)), chosen


def nearest_sentence(models: SentenceEncoder, premise: str, text: str) -> str:
    sentences, wanted = [part.text for part in segment(premise)] or [premise], stems(text)
    if len(sentences) == 1:
        return sentences[0]
    cosines = models.similarity(text, sentences)
    return max(zip(sentences, cosines, strict=True), key=lambda one: one[1] + share_in(wanted, stems(one[0])))[0]


def _other_prices(claim: str, premise: str) -> set[str]:
    """Where the premise gives prices, "$10" is not supported by its "children under 10"."""
    claimed, given = ({stem(price) for price in PRICE.findall(text)} for text in (claim, premise))
    return claimed - given if given else set()


def claims_in(text: str) -> list[str]:
    """The sentences that assert something, by their form alone."""
    worded = [part.text for part in segment(text) if part.worded and not part.text.endswith((":", "?"))]
    return [sentence for sentence in worded if claimed_words(sentence) and not ADMISSION.search(sentence)]
