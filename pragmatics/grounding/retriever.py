"""Find passages: by BM25 over their stems, in SQLite's FTS5, and then by the sentence encoder."""

import heapq
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from pragmatics.text.vocabulary import stems

CANDIDATES = 12  # by BM25, among which the sentence encoder chooses
WORDS_WEIGHT = 0.4  # of BM25, as a share of the best, beside the cosine


class SentenceEncoder(Protocol):
    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        """The cosine with each."""


@dataclass(frozen=True)
class Hit:
    place: int
    cosine: float
    score: float


class Retriever:
    """`terms` are each passage's stems, if those are known already."""

    def __init__(self, passages: Sequence[str], terms: Iterable[Iterable[str]] | None = None) -> None:
        self.passages = passages
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.executescript(
            "CREATE VIRTUAL TABLE passages USING fts5 (terms, content = '', tokenize = \"ascii tokenchars '.,-'''\");"
            "CREATE VIRTUAL TABLE vocabulary USING fts5vocab (passages, row);"
        )
        rows = enumerate(map(" ".join, map(stems, passages) if terms is None else terms))
        with self._index:
            self._index.executemany("INSERT INTO passages (rowid, terms) VALUES (?, ?)", rows)

    def __del__(self) -> None:
        self._index.close()

    def known(self, terms: Iterable[str]) -> dict[str, int]:
        """Those that occur, each with the number of passages that have it."""
        query = "SELECT term, doc FROM vocabulary WHERE term = ?"
        return dict(row for term in terms for row in self._index.execute(query, [term]))

    def scores(self, terms: Iterable[str]) -> dict[int, float]:
        """BM25 as a share of the best, for the place of each passage that has some of the terms."""
        query = " OR ".join(f'"{term}"' for term in sorted(self.known(terms))) or '""'
        found = dict(self._index.execute("SELECT rowid, -rank FROM passages WHERE passages MATCH ?", [query]))
        best = max(found.values(), default=1)
        return {place: score / best for place, score in found.items()}

    def search(self, encoder: SentenceEncoder, query: str, terms: Iterable[str], few: int = CANDIDATES) -> list[Hit]:
        """The best first. Of up to `few` passages all are candidates, so that other words for the matter are found."""
        scores = self.scores(terms)
        places: Sequence[int] = range(len(self.passages))
        if len(places) > few:
            places = heapq.nlargest(CANDIDATES, scores, key=lambda place: (scores[place], -place))
        cosines = encoder.similarity(query, [self.passages[place] for place in places]) if places else []
        hits = (Hit(at, one, one + WORDS_WEIGHT * scores.get(at, 0)) for at, one in zip(places, cosines, strict=True))
        return sorted(hits, key=lambda hit: -hit.score)
