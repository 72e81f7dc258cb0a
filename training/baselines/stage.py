"""What the classic networks' stages share. They are trained by the same loop as the large models."""

import time
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
import transformers

from chatbot.errors import GriceError
from training.baselines.catalog import ARCHITECTURES, Architecture, Shape
from training.baselines.layers import SPREAD, padded
from training.baselines.model import Baseline
from training.baselines.vocabulary import END, Vocabulary
from training.runner.costs import ACTIVATIONS_A_WIDTH, LIBRARIES, Costs
from training.runner.stage import Stage
from training.runner.weights import Weights
from training.vectors.formats import read_vectors
from training.vectors.table import WordVectors

Model = TypeVar("Model", bound=Baseline)
Result = TypeVar("Result")
FEWEST_STEPS = 150  # for a small set, however many epochs that is
EMBEDDING = 100


def collate(records: Sequence[Mapping[str, Sequence[int]]]) -> dict[str, torch.Tensor]:
    return {name: padded([record[name] for record in records]) for name in ("source", "target")}


class BaselineStage(Stage, Generic[Model]):
    """A record is a `source` and a `target`, each a list of numbers."""

    kind: type[Model]
    usual_epochs: int
    warmup = 20

    @property
    @abstractmethod
    def vocabulary(self) -> Vocabulary: ...

    @abstractmethod
    def shape(self) -> Shape: ...

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.plan.arch]

    @property
    def max_length(self) -> int:
        return self.plan.max_length

    @property
    def learning_rate(self) -> float:
        return self.plan.learning_rate or self.architecture.rate

    def usual_steps(self, epoch: int) -> int:
        return max(FEWEST_STEPS, self.usual_epochs * epoch)

    @cached_property
    def vectors(self) -> WordVectors | None:
        return read_vectors(self.plan.vectors) if self.plan.vectors else None

    def embedding_width(self, otherwise: int = EMBEDDING) -> int:
        return int(self.vectors.vectors.shape[1]) if self.vectors else otherwise

    @cached_property
    def _known(self) -> dict[int, int]:
        """By a word's number, its place among the vectors."""
        if not self.vectors:
            return {}
        words = self.vocabulary.entries[END + 1 : self.shape().words]
        places = enumerate(map(self.vectors.find, words), END + 1)
        if not (known := {number: place for number, place in places if place is not None}):
            raise GriceError(f"{self.plan.vectors} has none of the data's words. Give vectors for its language.")
        if len(known) < len(words):
            self.warnings.append(f"{len(words) - len(known):,} of the {len(words):,} words are not among the vectors.")
        return known

    def untrained(self) -> Model:
        transformers.set_seed(self.plan.seed)
        model = self.kind(self.shape(), self.vocabulary)
        if self.vectors:
            given = torch.from_numpy(self.vectors.units[list(self._known.values())])
            model.network.embedding.weight.data[list(self._known)] = SPREAD * given.size(1) ** 0.5 * given
        return model

    def trainable(self) -> Any:
        return self.untrained().network

    def trained(self, weights: Weights) -> Model:
        return self.kind.load(weights.folder)

    def costs(self, share: int) -> Costs:
        network, longest = self.trainable(), max(sum(one.lengths) for one in self.training)
        parameters = sum(one.numel() for one in network.parameters())
        looked_up = network.embedding.weight[network.shape.written :].numel()
        activations = 4 * share * longest * (ACTIVATIONS_A_WIDTH * network.shape.width + network.shape.written)
        memory = int(LIBRARIES + 16 * parameters + activations)
        return Costs(parameters, share, False, memory, 6 * (parameters - looked_up))

    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        arguments |= {"optim": "sgd" if self.plan.arch == "perceptron" else "adamw_torch_fused", "bf16": False}
        return transformers.Trainer(model, transformers.TrainingArguments(**arguments), collate, rows)

    def save(self, model: Any, state: Mapping[str, Any], out: Path) -> None:
        self.untrained().save(state, out)

    def timed(self, work: Callable[[], Sequence[Result]]) -> Sequence[Result]:
        """The trained model's results for the held-out examples. How quickly they came is noted."""
        began = time.perf_counter()
        results = work()
        self.facts["examples_per_s"] = round(len(results) / (time.perf_counter() - began), 1)
        return results
