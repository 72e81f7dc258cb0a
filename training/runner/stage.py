"""What each stage of training has to say for itself. `training/stages/run.py` does all the rest."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from transformers import AutoModelForCausalLM

from chatbot.errors import GriceError
from chatbot.progress import Reporter, counting
from training.data.corpus import Corpus
from training.data.examples import opening_of
from training.data.tokens import IGNORED, DialogueEncoder
from training.plan import Plan
from training.runner.costs import Costs, estimate_costs
from training.runner.precision import placed
from training.runner.weights import Weights

Log = Mapping[str, Any]  # the figures of one step


@dataclass(frozen=True)
class Encoded:
    """`record` is a row for the trainer. `lengths` are those of the sequences that the model reads for it."""

    record: Mapping[str, Any]
    lengths: tuple[int, ...]
    example: Any = None
    cut: bool = False


@dataclass(frozen=True)
class Change:
    """A measure of each held-out example, before training and after. With `weights`, its sums are divided by theirs."""

    name: str
    before: Sequence[float]
    after: Sequence[float]
    weights: Sequence[float] = ()
    baselines: Mapping[str, Sequence[float]] = field(default_factory=dict)
    groups: Sequence[str] = ()


@dataclass(frozen=True)
class Attempt:
    """One model on the held-out examples: the loss of each, and what it wrote for the first few."""

    losses: Sequence[float]
    texts: Sequence[str]
    stops: Sequence[float] = ()


@dataclass(frozen=True)
class Sample:
    prompt: str
    before: str
    after: str


class Stage(ABC):
    """Making one loads a tokenizer, but no model."""

    lora_rate, full_rate, warmup = 5e-4, 5e-5, 5
    passes = 0  # forward passes over each token, beside the one that is learnt from
    curves: tuple[str, ...] = ("loss",)
    bucketed = True  # a step has examples of like length

    def __init__(self, plan: Plan, corpus: Corpus, report: Reporter) -> None:
        self.plan, self.corpus, self.report = plan, corpus, report
        self.warnings = list(corpus.warnings)
        self.facts: dict[str, Any] = {}  # its own fields of metrics.json

    @cached_property
    def start(self) -> Weights:
        return Weights.find(self.plan.model, self.report)

    @property
    def config(self) -> Any:
        return self.start.config

    @cached_property
    def encoder(self) -> DialogueEncoder:
        return DialogueEncoder(self.start.name, self.start.chat_tokenizer())

    @property
    def tokenizer(self) -> Any:
        return self.encoder.tokenizer

    @property
    def max_length(self) -> int:
        return min(self.plan.max_length, getattr(self.config, "max_position_embeddings", None) or 2**20)

    @property
    def learning_rate(self) -> float:
        return self.plan.learning_rate or (self.full_rate if self.plan.full else self.lora_rate)

    def usual_steps(self, epoch: int) -> int:
        """If no length is asked for, given the steps in an epoch."""
        return epoch

    def costs(self, share: int) -> Costs:
        return estimate_costs(self, share)

    @cached_property
    def encoded(self) -> list[Encoded]:
        return list(self.encode(self.corpus.training))

    @cached_property
    def training(self) -> list[Encoded]:
        kept = self._fitting(self.encoded, "training")
        if cut := sum(one.cut for one in kept):
            self.warnings.append(f"{cut:,} examples are over {self.max_length:,} tokens, and lose their beginning.")
        return kept

    @cached_property
    def held_out(self) -> list[Encoded]:
        kept = self._fitting(list(self.encode(self.corpus.held_out)), "held-out")
        return random.Random(0).sample(kept, min(len(kept), self.plan.held_out_size))

    @property
    def groups(self) -> list[str]:
        return [opening_of(one.example) for one in self.held_out]

    def _fitting(self, encoded: Sequence[Encoded], side: str) -> list[Encoded]:
        kept = [one for one in encoded if max(one.lengths) <= self.max_length]
        if not kept:
            raise GriceError(f"No {side} example fits in {self.max_length:,} tokens. Raise --max-length, or cut them.")
        if over := len(encoded) - len(kept):
            self.warnings.append(
                f"Left out {over:,} of {len(encoded):,} {side} examples, which are over {self.max_length:,} tokens."
            )
        return kept

    def encode(self, examples: Sequence[Any]) -> Iterator[Encoded]:
        return map(self.encode_one, counting("Tokenizing", examples, self.report))

    def encode_one(self, example: Any) -> Encoded:
        raise NotImplementedError

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        """An example as the model reads it, in runs that do or do not carry loss."""
        pairs = zip(encoded.record["input_ids"], encoded.record["labels"], strict=True)
        runs = groupby(pairs, lambda pair: pair[1] != IGNORED)
        return [(self.tokenizer.decode([token for token, _ in run]), bool(learnt)) for learnt, run in runs]

    def trainable(self) -> Any:
        return self.start.trainable(AutoModelForCausalLM, "CAUSAL_LM", self.plan.rank, self.plan.full)

    def untrained(self) -> Any:
        return self.trained(self.start)

    def trained(self, weights: Weights) -> Any:
        return placed(weights.load(AutoModelForCausalLM))

    @abstractmethod
    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        """`arguments` are for its TrainingArguments."""

    def noted(self, logged: Log) -> Log:
        """What to keep of the figures that the trainer logged for a step."""
        return {name: logged[name] for name in self.curves}

    def fault(self, history: Sequence[Log]) -> str | None:
        """A reason to stop training."""
        return None

    def save(self, model: Any, state: Mapping[str, Any], out: Path) -> None:
        only = {"selected_adapters": ["default"], "save_embedding_layers": False} if not self.plan.full else {}
        model.save_pretrained(out, state_dict=state, **only)
        self.tokenizer.save_pretrained(out)

    @abstractmethod
    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        """The run as it was saved, against the model that it started from. One is in memory at a time."""
