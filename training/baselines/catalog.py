"""The architectures by name, and what a saved one says of itself. This imports no engine."""

import json
import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chatbot.errors import GriceError
from chatbot.models.names import BASELINE, model_type

FORMAT = 1
CONFIG_FILE = "config.json"


@dataclass(frozen=True)
class Architecture:
    """`network` is a module here, and a class in it. The rates are usual ones, not tuned."""

    network: str
    rate: float
    linear: bool = False

    def build(self, shape: "Shape") -> Any:
        return pkgutil.resolve_name(f"training.baselines.{self.network}")(shape)


CLASSIFIERS = {
    "perceptron": Architecture("perceptron:Perceptron", 1, linear=True),
    "softmax": Architecture("softmax:Softmax", 5e-2, linear=True),
    "ffnn": Architecture("ffnn:FeedForward", 5e-3),
    "cnn": Architecture("cnn:Cnn", 3e-3),
    "lstm": Architecture("lstm:Lstm", 3e-3),
    "cnn-lstm": Architecture("cnn_lstm:CnnLstm", 3e-3),
}
SELECTOR, BY_SENTENCE = "summarunner", "hierarchical"
REWRITERS = {
    "rnn": Architecture("recurrent:EncoderDecoder", 4e-3),
    "attention": Architecture("attention:Attentive", 4e-3),
    "pointer": Architecture("pointer:PointerGenerator", 4e-3),
    "coverage": Architecture("coverage:CoveringPointer", 4e-3),
    BY_SENTENCE: Architecture("hierarchical:Hierarchical", 4e-3),
    SELECTOR: Architecture("summarunner:SummaRunner", 2e-3),
}
POINTING = ("pointer", "coverage", BY_SENTENCE)
ATTENDING = ("attention", *POINTING)
ARCHITECTURES = CLASSIFIERS | REWRITERS


@dataclass(frozen=True)
class Shape:
    """Of the vocabulary's `entries`, the first `words` have an embedding, and the first `written` can be written.

    `task_specific_params` is as transformers has it: the one task that the network knows, with its search.
    """

    arch: str
    entries: int
    words: int
    embedding: int
    width: int
    written: int = 0
    window: int = 0
    label: str = ""
    labels: Sequence[str] = ()
    temperature: float = 1
    task_specific_params: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    model_type: str = BASELINE
    format: int = FORMAT


def is_baseline(run: str | Path) -> bool:
    return model_type(Path(run).expanduser()) == BASELINE


def read_shape(run: Path) -> Shape:
    if (saved := json.loads((run / CONFIG_FILE).read_bytes()))["format"] > FORMAT:
        raise GriceError(f"{run} was made by a newer Grice. Upgrade to use it.")
    return Shape(**saved)


def architecture_of(name: str | None) -> str | None:
    """None unless it is the run of a classic network."""
    return read_shape(Path(name).expanduser()).arch if name and is_baseline(name) else None
