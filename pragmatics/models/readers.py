"""The encoders that find an answer in passages: a reranker, an extractive reader, and one for other languages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pragmatics.models.bert import Array, Bert
from pragmatics.models.downloads import MULTILINGUAL_ENCODER, READER, RERANKER

LONGEST_ANSWER = 30  # tokens


class Reranker:
    name = RERANKER

    def __init__(self) -> None:
        self._bert = Bert(self.name)

    def relevance(self, question: str, passage: str) -> float:
        """A logit: above 0, the passage more likely than not answers the question."""
        first = self._bert.hidden(self._bert.tokenizer.encode(question, passage))[0]
        return float(self._bert.linear("classifier", np.tanh(self._bert.linear("pooler.dense", first)))[0])


class Extract(NamedTuple):
    """The likeliest answer's characters. `margin` is its logit less that of there being none."""

    start: int
    end: int
    margin: float


class Reader:
    name = READER

    def __init__(self) -> None:
        self._bert = Bert(self.name)

    def extract(self, question: str, passage: str) -> Extract:
        tokens = self._bert.tokenizer.encode(question, passage)
        starts, ends = self._bert.linear("qa_outputs", self._bert.hidden(tokens)).T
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
        mean = self._bert.hidden(self._bert.tokenizer.encode(text)).mean(0)
        return np.asarray(mean / np.linalg.norm(mean))

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        vector = self.vector(text)
        return [float(self.vector(other) @ vector) for other in others]
