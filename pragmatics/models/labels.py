"""What a classifier reads and what it gives back. This imports no engine, so that either can use it."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A text, or two that are read together.
Text = str | tuple[str, str]
Array = NDArray[Any]

FORMAT = 1
SPEC_FILE, HEADS_FILE = "classifier.json", "heads.safetensors"
WEIGHTS = Path(__file__).parents[1] / "weights"
WINDOW = 512  # tokens. Callers split their texts so that this is never reached.


class Context(StrEnum):
    NONE = "none"
    EARLIER = "earlier"  # what a live chat allows
    WHOLE = "whole"  # later units too, for finished transcripts


@dataclass(frozen=True)
class Unit:
    text: Text
    speaker: int = 0  # 0 and 1 take turns; in a chat, 0 is the user
    opens: bool = True


@dataclass(frozen=True)
class Spec:
    encoder: str
    heads: Mapping[str, Sequence[str]]  # the labels of each, the main head first
    context: Context = Context.NONE
    speakers: bool = True
    temperatures: Mapping[str, float] = field(default_factory=dict)
    format: int = FORMAT


def read_spec(folder: Path) -> Spec:
    saved = json.loads((folder / SPEC_FILE).read_text("utf-8"))
    if saved["format"] > FORMAT:
        raise ValueError(f"{folder} was made by a newer Grice. Upgrade to use it.")
    return Spec(**saved | {"context": Context(saved["context"])})


@dataclass(frozen=True)
class Prediction:
    """What a classifier makes of one dialogue."""

    spec: Spec
    logits: Mapping[str, NDArray[Any]]

    def of(self, head: str, start: int = 0, stop: int | None = None) -> dict[str, float]:
        """The calibrated probability of each label, for a run of units taken together."""
        pooled = np.logaddexp.reduce(self.logits[head][start:stop]) / self.spec.temperatures.get(head, 1)
        return dict(zip(self.spec.heads[head], softmax(pooled).tolist(), strict=True))


def softmax(scores: NDArray[Any]) -> NDArray[Any]:
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def log_odds(chance: float) -> float:
    """Of a chance held between 0.001 and 0.999."""
    chance = min(0.999, max(0.001, chance))
    return math.log(chance / (1 - chance))


def likeliest(probabilities: Mapping[str, float]) -> tuple[str, float]:
    return max(probabilities.items(), key=lambda pair: pair[1])
