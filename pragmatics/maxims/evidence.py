"""How far the evidence supports a claim: find the passages about it, then ask the entailment model."""

import functools
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pragmatics.maxims.vocabulary import SOURCE_WORDS, content_words, share_in, stem, stems
from pragmatics.models import Models
from pragmatics.sentences import LONGEST, passages

CANDIDATES = 8  # by shared words; the sentence encoder then chooses among them
PASSAGE_CHARACTERS = LONGEST // 2
PREMISE_CHARACTERS = 600


class Evidence:
    """An index of every passage, so that a claim costs the same however long the files are."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.passages = [passage for text in texts for passage in passages(text, PASSAGE_CHARACTERS)]
        self._holding: defaultdict[str, list[int]] = defaultdict(list)
        for place, passage in enumerate(self.passages):
            for word in stems(passage):
                self._holding[word].append(place)

    def known(self, words: set[str]) -> set[str]:
        return {word for word in words if word in self._holding}

    def premise(self, models: Models, claim: str) -> str:
        """The best passages, in their own order, and then the neighbours of the best while there is room."""
        if sum(map(len, self.passages[:CANDIDATES])) <= PREMISE_CHARACTERS and len(self.passages) <= CANDIDATES:
            return " ".join(self.passages)
        shared: Counter[int] = Counter()
        for word in self.known(stems(claim)):
            shared.update(
                dict.fromkeys(self._holding[word], math.log(1 + len(self.passages) / len(self._holding[word])))
            )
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


# The same files come with every turn of a chat.
index = functools.lru_cache(2)(Evidence)


@dataclass(frozen=True)
class Support:
    """`signs` are what the fitted blend weighs. `absent` are the claim's words that neither source has."""

    signs: dict[str, float]
    contradiction: float
    absent: list[str]


def weigh(models: Models, evidence: Evidence, question: str, claims: Sequence[str]) -> list[Support]:
    premises = [
        evidence.premise(models, claim if len(content_words(claim)) > 3 else f"{question} {claim}") for claim in claims
    ]
    verdicts = models.entailment.classify(list(zip(premises, claims, strict=True)))
    asked = stems(question)
    found = []
    for claim, premise, verdict in zip(claims, premises, verdicts, strict=True):
        own = {word: stem(word) for word in content_words(claim) if word not in SOURCE_WORDS}
        wanted = set(own.values())
        missing = wanted - evidence.known(wanted) - asked
        signs = {
            "entailment": max(-8.0, verdict["entailment"]) / 8,
            "entailed": math.exp(verdict["entailment"]),
            "overlap": share_in(wanted, stems(premise)),
            "absent": math.log1p(len(missing)),
            "absent_number": float(any(word[0].isdigit() for word in missing)),
        }
        found.append(Support(signs, math.exp(verdict["contradiction"]), [word for word in own if own[word] in missing]))
    return found
