"""Choose sentences under a budget of words, by greedy maximization of a monotone submodular function.

    f(S) = Σ relevance(s) over s in S  +  λ · Σ weight(t) · max strength(s, t) over features t

The second sum is diversity: a feature counts once, at the strength of the strongest sentence that has it. No term is
negative, so adding a sentence never lowers f, and adds the less the more is already there (Lin and Bilmes 2011).
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from chatbot.summarization.source import Sentence

DIVERSITY = 1.0  # λ
# Gain is divided by words to this power. Below 1 it favours full sentences. Chosen on cnndm's validation split.
COST_POWER = 0.6
REPEAT = 0.7  # the share of its words that a sentence has in common with one that says the same


@dataclass(frozen=True)
class Candidate:
    """The `side`s take turns, each in proportion to its share."""

    sentence: Sentence
    relevance: float
    strengths: Mapping[Hashable, float]
    side: int = 0


@dataclass(frozen=True)
class Objective:
    weights: Mapping[Hashable, float]
    diversity: float = DIVERSITY

    def gain(self, candidate: Candidate, covered: Mapping[Hashable, float]) -> float:
        new = (
            self.weights[key] * max(0, strength - covered.get(key, 0)) for key, strength in candidate.strengths.items()
        )
        return candidate.relevance + self.diversity * sum(new)


def repeats(one: Sentence, other: Sentence) -> bool:
    return len(one.terms.keys() & other.terms.keys()) >= REPEAT * max(1, min(len(one.terms), len(other.terms)))


def choose(
    candidates: Sequence[Candidate], objective: Objective, budget: int, shares: Mapping[int, float] | None = None
) -> list[Sentence]:
    """In the order of choosing. Gains only fall, so each is worked out again only atop its heap (Minoux 1978)."""
    covered: dict[Hashable, float] = {}

    def entry(place: int) -> tuple[float, int]:
        candidate = candidates[place]
        return -objective.gain(candidate, covered) / max(1, candidate.sentence.words) ** COST_POWER, place

    heaps: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    for place, candidate in enumerate(candidates):
        heapq.heappush(heaps[candidate.side], entry(place))
    chosen: list[Candidate] = []
    taken: Counter[int] = Counter()
    while heaps and budget > 0:
        # Sainte-Laguë's rule for dividing seats.
        side = min(heaps, key=lambda side: ((taken[side] + 0.5) / (shares or {}).get(side, 1), heaps[side][0]))
        heap = heaps[side]
        while heap:
            candidate = candidates[place := heapq.heappop(heap)[1]]
            if candidate.sentence.words > budget:
                continue
            if heap and (fresh := entry(place)) > heap[0]:
                heapq.heappush(heap, fresh)
            elif not any(one.side == side and repeats(candidate.sentence, one.sentence) for one in chosen):
                chosen.append(candidate)
                for key, strength in candidate.strengths.items():
                    covered[key] = max(strength, covered.get(key, 0))
                budget -= candidate.sentence.words
                taken[side] += 1
                break
        if not heap:
            del heaps[side]
    return [candidate.sentence for candidate in chosen]
