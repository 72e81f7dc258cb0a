"""The encoders that find an answer in passages: a reranker, an extractive reader, and one for other languages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pragmatics.models.bert import Bert
from pragmatics.models.downloads import MULTILINGUAL_ENCODER, READER, RERANKER
from pragmatics.models.labels import Array

LONGEST_ANSWER = 30  # tokens


class Reranker:
    name = RERANKER

    def __init__(self) -> None:
        self._bert = Bert(self.name)
        self._pool, self._classify = self._bert.linear("pooler.dense"), self._bert.linear("classifier")

    def relevance(self, question: str, passage: str) -> float:
        """A logit: above 0, the passage more likely than not answers the question."""
        (hidden,) = self._bert.hidden([self._bert.tokens((question, passage))])
        return float(self._classify(np.tanh(self._pool(hidden[0])))[0])


class Extract(NamedTuple):
    """The likeliest answer's characters. `margin` is its logit less that of there being none."""

    start: int
    end: int
    margin: float


class Reader:
    name = READER

    def __init__(self) -> None:
        self._bert = Bert(self.name)
        self._point = self._bert.linear("qa_outputs")

    def extract(self, question: str, passage: str) -> Extract:
        tokens = self._bert.tokens((question, passage))
        starts, ends = self._point(self._bert.hidden([tokens])[0]).T
        own = np.flatnonzero([part == 1 for part in tokens.sequence_ids])
        lengths = own[None, :] - own[:, None]
        scores = np.where((lengths >= 0) & (lengths < LONGEST_ANSWER), starts[own, None] + ends[None, own], -np.inf)
        first, last = own[list(np.unravel_index(scores.argmax(), scores.shape))]
        return Extract(tokens.offsets[first][0], tokens.offsets[last][1], float(scores.max() - starts[0] - ends[0]))


class Multilingual:
    """Its vectors have length one, and texts that mean the same are near in any of 50 languages."""

    name = MULTILINGUAL_ENCODER

    def __init__(self) -> None:
        self._bert = Bert(self.name)

    def vector(self, text: str) -> Array:
        mean = self._bert.hidden([self._bert.tokens(text)])[0].mean(0)
        return np.asarray(mean / np.linalg.norm(mean))

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        vector = self.vector(text)
        return [float(self.vector(other) @ vector) for other in others]
