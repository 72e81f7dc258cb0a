"""What a run of word vectors is asked to do."""

from dataclasses import dataclass

# Each method's own passes and rate. They are more than a large corpus needs, since a user's is seldom large.
METHODS = {"skipgram": (10, 0.025), "cbow": (20, 0.05), "glove": (60, 0.05), "svd": (5, 0.0)}


@dataclass(frozen=True)
class VectorPlan:
    """`window` is the words seen on each side. word2vec thins a word that is more of the text than `sample`."""

    method: str
    epochs: int
    learning_rate: float
    dimensions: int = 100
    window: int = 5
    min_count: int = 5
    sample: float | None = None
    seed: int = 0
