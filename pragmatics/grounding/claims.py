"""How far evidence supports a claim: find the passages about it, then ask the entailment model.

The meters, answers from files and summaries all use this one check.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pragmatics.grounding.retriever import Retriever, SentenceEncoder
from pragmatics.text.memo import memoized
from pragmatics.text.sentences import LONGEST, passages, segment
from pragmatics.text.vocabulary import claimed_words, content_words, share_in, stem, stems

PASSAGE_CHARACTERS = LONGEST // 2
PREMISE_CHARACTERS = 600
SIMPLE_WORDS = 4  # against several sentences, the model misjudges a claim with more words of substance
SURE = 0.9  # of entailment or of contradiction
PRICE = re.compile(r"[$€£](\d[\d,.]*\d|\d)")
ADMISSION = re.compile(
    r"(?i)(?:n['’]t|\bnot|cannot) (?:\w+ |seem to )?(?:say|mention|specif|state|know|find|tell|sure|provide|clear"
    r"|have (?:access|enough))|\b(?:no|(?:n['’]t|not) \w+ any) (?:\w+ )?(?:information|mention|details|indication)"
    r"|\bunclear\b|\b(?:text|passage|file|document) does(?:n['’]t| not)"
)
COPIED = {"entailment": 1.0, "contradiction": 0.0}


class Encoders(SentenceEncoder, Protocol):
    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """For each premise and claim, the chances of entailment, contradiction and neutral."""


@dataclass(frozen=True)
class Support:
    """`premise` is the passages at `places`, the best first, and `nearest` its sentence that is most about the claim.

    `denial` is None unless the claim is contradicted: then it is that sentence, or empty if it takes the whole premise.
    `absent` are the claim's words that neither the evidence nor the question has.
    """

    entailment: float
    contradiction: float
    overlap: float
    places: Sequence[int]
    premise: str
    nearest: str
    denial: str | None
    absent: Sequence[str]

    @property
    def invents_number(self) -> bool:
        return any(stem(word)[0].isdigit() for word in self.absent)


@memoized(2)
def evidence_in(texts: tuple[str, ...]) -> Retriever:
    """The same files come with every turn of a chat."""
    return Retriever([passage for text in texts for passage in passages(text, PASSAGE_CHARACTERS)])


def check_claims(models: Encoders, evidence: Retriever, claims: Sequence[str], question: str = "") -> list[Support]:
    """The entailment model was trained on single sentences, so it gets the whole premise only if one is not enough."""
    queries = [claim if len(content_words(claim)) > 3 else f"{question} {claim}" for claim in claims]
    places = [_places(models, evidence, query) for query in queries]
    premises = [" ".join(evidence.passages[place] for place in sorted(chosen)) for chosen in places]
    nearest = [nearest_sentence(models, *pair) for pair in zip(premises, queries, strict=True)]
    close = _infer(models, {at: (nearest[at], claim) for at, claim in enumerate(claims)})
    unsettled = [at for at, one in close.items() if one["entailment"] < SURE and premises[at] != nearest[at]]
    wide = close | _infer(models, {at: (premises[at], claims[at]) for at in unsettled})
    found, asked = [], stems(question)
    for at, (claim, premise) in enumerate(zip(claims, premises, strict=True)):
        own = {word: stem(word) for word in claimed_words(claim)}
        wanted = set(own.values())
        missing = (wanted - evidence.known(wanted).keys() | _other_prices(claim, premise)) - asked
        entailment, overlap = max(close[at]["entailment"], wide[at]["entailment"]), share_in(wanted, stems(premise))
        # The model also sees contradictions between different subjects, so the words must be there too.
        denial = None
        if entailment < SURE and close[at]["contradiction"] > SURE and share_in(wanted, stems(nearest[at])) >= 0.5:
            denial = nearest[at]
        elif entailment < SURE < wide[at]["contradiction"] and overlap == 1 and len(wanted) <= SIMPLE_WORDS:
            denial = ""
        absent = [word for word in own if own[word] in missing]
        found.append(
            Support(entailment, wide[at]["contradiction"], overlap, places[at], premise, nearest[at], denial, absent)
        )
    return found


def _infer(models: Encoders, pairs: dict[int, tuple[str, str]]) -> dict[int, dict[str, float]]:
    """A sentence that is copied whole needs no model."""
    asked = {at: pair for at, pair in pairs.items() if _spelt(pair[0]) != _spelt(pair[1])}
    verdicts = models.infer(list(asked.values())) if asked else []
    return dict.fromkeys(pairs, COPIED) | dict(zip(asked, verdicts, strict=True))


def _spelt(sentence: str) -> list[str]:
    return sentence.casefold().rstrip(" .").split()


def _places(models: Encoders, evidence: Retriever, claim: str) -> list[int]:
    """The best passages, and the neighbours of the best while there is room."""
    best, *others = [hit.place for hit in evidence.search(models, claim, stems(claim))] or [0]
    chosen: list[int] = []
    for place in dict.fromkeys([best, *others[:1], best - 1, *others[1:2], best + 1, *others[2:]]):
        is_near = place in (*others[:2], best - 1, best + 1) or len(others) + 1 == len(evidence.passages)
        if not chosen or (is_near and 0 <= place < len(evidence.passages) and _fit(evidence, [*chosen, place])):
            chosen.append(place)
    return chosen


def _fit(evidence: Retriever, places: Sequence[int]) -> bool:
    return sum(len(evidence.passages[place]) for place in places) <= PREMISE_CHARACTERS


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
