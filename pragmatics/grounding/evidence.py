"""How far the evidence supports a claim: find the passages about it, then ask the entailment model."""

import heapq
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pragmatics.models.shipped import Models
from pragmatics.text.index import WordIndex
from pragmatics.text.memo import memoized
from pragmatics.text.sentences import LONGEST, passages, segment
from pragmatics.text.vocabulary import claimed_words, content_words, share_in, stem, stems

CANDIDATES = 8  # by shared words; the sentence encoder then chooses among them
PASSAGE_CHARACTERS = LONGEST // 2
PREMISE_CHARACTERS = 600
SIMPLE_WORDS = 4  # against several sentences, the model misjudges a claim with more words of substance
ENTAILED = CONTRADICTED = math.log(0.9)
PRICE = re.compile(r"[$€£](\d[\d,.]*\d|\d)")


class Evidence(WordIndex):
    """An index of every passage, so that a claim costs the same however long the files are."""

    def __init__(self, texts: Sequence[str]) -> None:
        super().__init__([passage for text in texts for passage in passages(text, PASSAGE_CHARACTERS)])

    def premise(self, models: Models, claim: str) -> str:
        """The best passages, in their own order, and then the neighbours of the best while there is room."""
        if sum(map(len, self.passages[:CANDIDATES])) <= PREMISE_CHARACTERS and len(self.passages) <= CANDIDATES:
            return " ".join(self.passages)
        shared = self.shared(stems(claim))
        places = heapq.nlargest(CANDIDATES, shared, key=lambda place: (shared[place], -place))
        places = places or list(range(min(CANDIDATES, len(self.passages))))
        cosines = models.cosines([claim], [self.passages[place] for place in places])[0].tolist()
        fit = {
            place: cosine + shared[place] / (shared[places[0]] or 1)
            for place, cosine in zip(places, cosines, strict=True)
        }
        best, *others = sorted(places, key=fit.__getitem__, reverse=True)
        chosen: set[int] = set()
        for place in [best, *others[:1], best - 1, *others[1:2], best + 1]:
            if 0 <= place < len(self.passages):
                size = sum(len(self.passages[one]) for one in chosen | {place})
                chosen |= {place} if size <= PREMISE_CHARACTERS else set()
        return " ".join(self.passages[place] for place in sorted(chosen))


@memoized(2)
def index(texts: tuple[str, ...]) -> Evidence:
    """The same files come with every turn of a chat."""
    return Evidence(texts)


@dataclass(frozen=True)
class Support:
    """`signs` are what the fitted blend weighs. `absent` are the claim's words that neither source has.

    `nearest` is the sentence of the `premise` that is most about the claim. `denial` is None unless the claim is
    contradicted: then it is that sentence, or empty if it takes the whole premise.
    """

    signs: dict[str, float]
    premise: str
    nearest: str
    denial: str | None
    absent: list[str]


def nearest_sentence(models: Models, premise: str, text: str) -> str:
    sentences, wanted = [part.text for part in segment(premise)] or [premise], stems(text)
    if len(sentences) == 1:
        return sentences[0]
    cosines = models.cosines([text], sentences)[0].tolist()
    return max(zip(sentences, cosines, strict=True), key=lambda one: one[1] + share_in(wanted, stems(one[0])))[0]


def weigh(models: Models, evidence: Evidence, question: str, claims: Sequence[str]) -> list[Support]:
    """The entailment model was trained on single sentences, so it gets the whole premise only if one is not enough."""
    queries = [claim if len(content_words(claim)) > 3 else f"{question} {claim}" for claim in claims]
    premises = [evidence.premise(models, query) for query in queries]
    nearest = [nearest_sentence(models, *pair) for pair in zip(premises, queries, strict=True)]
    close = models.entailment.classify(list(zip(nearest, claims, strict=True)))
    unsettled = [at for at, one in enumerate(close) if one["entailment"] < ENTAILED and premises[at] != nearest[at]]
    wide = dict(
        zip(unsettled, models.entailment.classify([(premises[at], claims[at]) for at in unsettled]), strict=True)
    )
    found, asked = [], stems(question)
    for at, (claim, premise) in enumerate(zip(claims, premises, strict=True)):
        own = {word: stem(word) for word in claimed_words(claim)}
        wanted = set(own.values())
        missing = (wanted - evidence.known(wanted) | _other_prices(claim, premise)) - asked
        entailment = max(one["entailment"] for one in (close[at], wide.get(at, close[at])))
        signs = {
            "entailment": max(-8.0, entailment) / 8,
            "entailed": math.exp(entailment),
            "overlap": share_in(wanted, stems(premise)),
            "absent": math.log1p(len(missing)),
            "absent_number": float(any(word[0].isdigit() for word in missing)),
        }
        # The model also sees contradictions between different subjects, so the words must be there too.
        denial = None
        if entailment < ENTAILED:
            if close[at]["contradiction"] > CONTRADICTED and share_in(wanted, stems(nearest[at])) >= 0.5:
                denial = nearest[at]
            elif at in wide and wide[at]["contradiction"] > CONTRADICTED and signs["overlap"] == 1:
                denial = "" if len(wanted) <= SIMPLE_WORDS else None
        found.append(Support(signs, premise, nearest[at], denial, [word for word in own if own[word] in missing]))
    return found


def _other_prices(claim: str, premise: str) -> set[str]:
    """Where the premise gives prices, "$10" is not supported by its "children under 10"."""
    claimed, given = ({stem(price) for price in PRICE.findall(text)} for text in (claim, premise))
    return claimed - given if given else set()
