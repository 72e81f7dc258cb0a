"""Words with their vectors, and the questions that they can answer. Closeness is the cosine."""

import difflib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatbot.errors import GriceError
from training.data.words import plain

SUGGESTED_FROM = 100_000  # of the commonest words
SCORES_AT_ONCE = 2**24


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


class WordVectors:
    """`name` is for messages."""

    def __init__(self, words: Sequence[str], vectors: NDArray[Any], name: str = "the vectors") -> None:
        self.words, self.vectors, self.name = words, np.asarray(vectors, np.float32), name
        self._places = {word: place for place, word in reversed(list(enumerate(words)))}

    @cached_property
    def units(self) -> NDArray[Any]:
        return unit(self.vectors)

    def find(self, word: str) -> int | None:
        """As it is written, or else as a corpus would have it."""
        return self._places.get(word.strip(), self._places.get(plain(word.strip()).lower()))

    def place(self, word: str) -> int:
        if (place := self.find(word)) is None:
            like = difflib.get_close_matches(word.lower(), self.words[:SUGGESTED_FROM], 3, 0.75)
            advice = f"Did you mean {' or '.join(like)}?" if like else "Try another, or train on a text that has it."
            raise GriceError(f"“{word}” is not in the vocabulary of {self.name}. {advice}")
        return place

    def nearest(self, queries: NDArray[Any], count: int, barred: Any = None) -> list[list[tuple[str, float]]]:
        """For each row of `queries`, the closest words but those at its row of `barred` places."""
        found, count = [], min(count, len(self.words))
        for start in range(0, len(queries), size := max(1, SCORES_AT_ONCE // len(self.words))):
            scores = unit(queries[start : start + size]) @ self.units.T
            if barred is not None:
                np.put_along_axis(scores, np.asarray(barred[start : start + size]), -np.inf, 1)
            for row, best in zip(scores, np.argpartition(-scores, count - 1)[:, :count], strict=True):
                ranked = sorted(best, key=lambda place: -row[place])
                found.append([(self.words[place], float(row[place])) for place in ranked if row[place] > -np.inf])
        return found

    def neighbours(self, word: str, count: int) -> list[tuple[str, float]]:
        if not self.vectors[place := self.place(word)].any():
            raise GriceError(f"“{word}” was never seen beside another word, so it has no neighbours. Try another.")
        return self.nearest(self.units[[place]], count, [[place]])[0]

    def similarity(self, one: str, other: str) -> float:
        return float(self.units[self.place(one)] @ self.units[self.place(other)])

    def analogies(self, questions: Sequence[Sequence[str]], count: int) -> list[list[tuple[str, float]]]:
        """a is to b as c is to the words nearest b − a + c, other than those three."""
        places = np.array([list(map(self.place, question)) for question in questions], int).reshape(-1, 3)
        a, b, c = (self.units[column] for column in places.T)
        return self.nearest(b - a + c, count, places)
