"""The baseline for pretraining: a bigram model with interpolated Kneser-Ney smoothing.

P(b | a) = max(c(a, b) − D, 0) / c(a) + D · followers(a) / c(a) · P_continuation(b)
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

DISCOUNT = 0.75
Tokens = NDArray[np.int32]


def bigram_surprisals(seen: Sequence[Tokens], unseen: Sequence[Tokens], vocabulary: int) -> list[float]:
    """For each unseen block, the loss in nats of all its tokens but the first."""
    stream = np.concatenate(seen)
    counts = coo_array((np.ones(len(stream) - 1), (stream[:-1], stream[1:])), (vocabulary, vocabulary)).tocsr()
    totals, followers, leaders = counts.sum(1), (counts > 0).sum(1), (counts > 0).sum(0)
    continuation = (leaders + 1) / (leaders.sum() + vocabulary)
    spared = np.where(totals > 0, DISCOUNT * followers / np.maximum(totals, 1), 1)

    def surprisal(first: Tokens, second: Tokens) -> float:
        direct = np.maximum(counts[first, second] - DISCOUNT, 0) / np.maximum(totals[first], 1)
        return float(-np.log(direct + spared[first] * continuation[second]).sum())

    return [surprisal(block[:-1], block[1:]) for block in unseen]
