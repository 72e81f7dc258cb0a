"""Find passages by their words, at a cost that does not grow with the passages that lack them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from pragmatics.text.vocabulary import stems


class WordIndex:
    def __init__(self, passages: Sequence[str], terms: Callable[[str], Iterable[str]] = stems) -> None:
        self.passages = passages
        self._holding: defaultdict[str, list[int]] = defaultdict(list)
        for place, passage in enumerate(passages):
            for word in terms(passage):
                self._holding[word].append(place)

    def known(self, words: set[str]) -> set[str]:
        return {word for word in words if word in self._holding}

    def rarest(self, words: set[str], count: int) -> list[str]:
        return sorted(self.known(words), key=lambda word: (len(self._holding[word]), word))[:count]

    def shared(self, words: Iterable[str]) -> Counter[int]:
        """For the place of each passage that has some of these stems, their worth: the rarer, the more."""
        found: Counter[int] = Counter()
        for word in self.known(set(words)):
            holding = self._holding[word]
            found.update(dict.fromkeys(holding, math.log(1 + len(self.passages) / len(holding))))
        return found
