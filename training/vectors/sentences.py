"""A corpus as numbered words."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chatbot.errors import GriceError
from chatbot.progress import Reporter, counting
from training.data.words import words_of

BREAK = -1  # between lines
LONGEST = 10_000  # words. gensim drops the rest of a longer sentence.


@dataclass(frozen=True)
class Sentences:
    """`words` go from the commonest to the rarest. `stream` is the text, with the rare ones taken out."""

    words: Sequence[str]
    counts: NDArray[np.int64]
    stream: NDArray[np.int32]

    @classmethod
    def of(cls, texts: Sequence[str], min_count: int, report: Reporter) -> Self:
        numbers: defaultdict[str, int] = defaultdict(itertools.count().__next__)
        read = array("i")
        for text in counting("Reading", texts, report):
            for line in text.split("\n"):
                read.extend([*map(numbers.__getitem__, words_of(line)), BREAK])
        stream = np.frombuffer(read, np.int32)
        counts = np.bincount(stream[stream != BREAK], minlength=len(numbers))
        kept = np.argsort(-counts, kind="stable")[: (counts >= min_count).sum()]
        if len(kept) < 2:
            advice = "Give more text, or a lower --min-count." if len(numbers) > 1 else "Give a text in words."
            raise GriceError(f"The text has {counts.sum():,} words, and too few occur {min_count} times. {advice}")
        renumbered = np.full(len(numbers) + 1, BREAK - 1, np.int32)
        renumbered[kept], renumbered[BREAK] = range(len(kept)), BREAK
        stream, spelt = renumbered[stream], list(numbers)
        stream = stream[stream >= BREAK]
        if not ((stream[1:] != BREAK) & (stream[:-1] != BREAK)).any():
            raise GriceError("No two common words share a line, so there is no context to learn from. Give prose.")
        return cls([spelt[number] for number in kept], counts[kept], stream)

    def __iter__(self) -> Iterator[list[str]]:
        start = 0
        for end in np.flatnonzero(self.stream == BREAK).tolist():
            for first in range(start, end, LONGEST):
                yield [self.words[number] for number in self.stream[first : min(end, first + LONGEST)].tolist()]
            start = end + 1
