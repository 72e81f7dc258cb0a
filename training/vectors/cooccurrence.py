"""How often each word stands near each other. It is sparse, so memory follows the pairs seen."""

import numpy as np
from scipy.sparse import csr_array

from training.vectors.sentences import BREAK, Sentences

AT_ONCE = 2**21  # words


def cooccurrence(sentences: Sentences, window: int) -> csr_array:
    """X[w, c] sums 1/d over the times that c is d words from w, on either side, within a line."""
    size = len(sentences.words)
    counts = csr_array((size, size), dtype=np.float32)
    for start in range(0, len(sentences.stream), AT_ONCE):
        part = sentences.stream[start : start + AT_ONCE + window]
        lines = np.cumsum(part == BREAK)
        for distance in range(1, min(window + 1, len(part))):
            places = np.arange(min(AT_ONCE, len(part) - distance))
            places = places[(lines[places] == lines[places + distance]) & (part[places] != BREAK)]
            weights = np.full(len(places), 1 / distance, np.float32)
            counts += csr_array((weights, (part[places], part[places + distance])), (size, size))
    return (counts + counts.T).tocsr()
