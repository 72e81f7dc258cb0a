"""Preference pairs from people's choices and ratings, and pairs in which one reply answers another question."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer

from training.data.rows import Row
from training.evaluation.tasks.helpfulness import lead_of_a

Record = dict[str, Any]
NEAR = (0.2, 0.6)  # the cosine of two questions that are on one subject, and yet not the same question


def _pair(source: str, prompt: object, chosen: str, rejected: str) -> Iterator[Record]:
    if chosen.strip() and rejected.strip() and chosen.strip() != rejected.strip():
        yield {"source": source, "prompt": prompt, "chosen": chosen, "rejected": rejected}


def from_ratings(source: str, rows: Sequence[Row], rating: str, gap: float) -> Iterator[Record]:
    """Replies to one prompt whose ratings are at least `gap` apart."""
    siblings = defaultdict(list)
    for row in rows:
        if rating in row.fields["ratings"]:
            siblings[str(row.fields["messages"])].append(row.fields)
    for better, worse in itertools.chain(*(itertools.permutations(one, 2) for one in siblings.values())):
        if better["ratings"][rating] - worse["ratings"][rating] >= gap:
            yield from _pair(source, better["messages"], better["reply"], worse["reply"])


def from_votes(source: str, rows: Sequence[Row]) -> Iterator[Record]:
    for row in filter(lead_of_a, rows):
        sides = [str(row.fields["reply_a"]), str(row.fields["reply_b"])][:: lead_of_a(row)]
        yield from _pair(source, row.fields["messages"], *sides)


def off_the_point(exchanges: Sequence[tuple[str, str]]) -> Iterator[Record]:
    """Each answer against that of the nearest other question. A fluent reply on the same subject is not enough."""
    vectors = TfidfVectorizer(stop_words="english").fit_transform([question for question, _ in exchanges])
    for (question, answer), vector in zip(exchanges, vectors, strict=True):
        cosines = (vectors @ vector.T).toarray()[:, 0]
        cosines[cosines > NEAR[1]] = 0
        if cosines.max() >= NEAR[0]:
            yield from _pair("neighbours", question, answer, exchanges[cosines.argmax()][1])
