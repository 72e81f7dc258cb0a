"""What a run of word vectors is asked to do."""

from dataclasses import dataclass

# Each method's own passes, rate and window. The passes are more than a large corpus needs, since few are large.
METHODS = {"skipgram": (10, 0.025, 5), "cbow": (20, 0.05, 5), "glove": (30, 0.1, 10), "svd": (5, 0.0, 5)}


@dataclass(frozen=True)
class VectorPlan:
    """`window` is the words seen on each side. word2vec thins a word that is more of the text than `sample`."""

    method: str
    epochs: int
    learning_rate: float
    window: int
    dimensions: int = 100
    min_count: int = 5
    sample: float | None = None
    seed: int = 0
