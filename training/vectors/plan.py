"""What a run of word vectors is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

# Each method's own passes, rate and window. The passes are more than a large corpus needs, since few are large.
METHODS = {"skipgram": (10, 0.025, 5), "cbow": (20, 0.05, 5), "glove": (30, 0.1, 10), "svd": (5, 0.0, 5)}
UNUSED = {"glove": ("sample",), "svd": ("sample", "learning_rate")}  # the options that a method has no use for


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


def plan_vectors(method: str, changes: Mapping[str, Any], most_epochs: int | None) -> VectorPlan:
    plan = replace(VectorPlan(method, *METHODS[method]), **changes)
    return replace(plan, epochs=min(plan.epochs, most_epochs or plan.epochs))
