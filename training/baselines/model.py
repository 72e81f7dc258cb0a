"""A network with its vocabulary, and its files."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from safetensors.torch import load_file, save_file
from torch import Tensor

from training.baselines.catalog import ARCHITECTURES, CONFIG_FILE, Shape, read_shape
from training.baselines.vocabulary import Vocabulary

WEIGHTS_FILE, VOCABULARY_FILE = "model.safetensors", "vocabulary.json"


class Baseline:
    """Untrained, unless it is loaded. It runs on the CPU, where networks this small are quick."""

    def __init__(self, shape: Shape, vocabulary: Vocabulary) -> None:
        self.shape, self.vocabulary = shape, vocabulary
        self.network: Any = ARCHITECTURES[shape.arch].build(shape).eval()

    @classmethod
    def load(cls, run: Path) -> Self:
        model = cls(read_shape(run), Vocabulary(json.loads((run / VOCABULARY_FILE).read_bytes())))
        model.network.load_state_dict(load_file(run / WEIGHTS_FILE))
        return model

    def save(self, state: Mapping[str, Tensor], run: Path) -> None:
        save_file({name: tensor.cpu().clone() for name, tensor in state.items()}, run / WEIGHTS_FILE)
        (run / VOCABULARY_FILE).write_text(json.dumps(self.vocabulary.entries), "utf-8")
        (run / CONFIG_FILE).write_text(json.dumps(asdict(self.shape), indent=2) + "\n", "utf-8")
