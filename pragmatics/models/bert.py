"""BERT (Devlin et al. 2019) and RoBERTa in NumPy, for the encoders that a reply waits for.

Importing torch, transformers and peft takes 5 s, which every `grice ask` would wait for. This takes a tenth of that,
from the same files, and tests hold it to their results.
"""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Encoding, Tokenizer

from pragmatics.models.downloads import WEIGHTS_FILE, locate
from pragmatics.models.labels import WINDOW, softmax

Array = NDArray[Any]
WORDS = "embeddings.word_embeddings.weight"


class Bert:
    """`weights` also takes those of LoRA adapters and of heads, each under its adapter's name."""

    def __init__(self, name: str) -> None:
        folder = locate(name)
        self._config = json.loads((folder / "config.json").read_text("utf-8"))
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(WINDOW)
        self.tokenizer.encode_special_tokens = True
        file: Any = safe_open(folder / WEIGHTS_FILE, "np")
        names = {key.removeprefix(f"{self._config['model_type']}."): key for key in file.keys()}  # noqa: SIM118
        self._words = file.get_slice(names.pop(WORDS))  # half of the model or more, of which a text needs few rows
        self.weights: dict[str, Array] = {name: file.get_tensor(key) for name, key in names.items()}
        self.scales: dict[str, float] = {}

    def hidden(self, tokens: Encoding, adapter: str = "") -> Array:
        """The last layer's vector for each token."""
        first = self._config["pad_token_id"] + 1 if self._config["model_type"] == "roberta" else 0
        hidden = np.concatenate([self._words[token : token + 1] for token in tokens.ids])
        hidden += self.weights["embeddings.position_embeddings.weight"][first:][: len(tokens)]
        kinds = self.weights["embeddings.token_type_embeddings.weight"]
        hidden = self._norm("embeddings", hidden + kinds[np.minimum(tokens.type_ids, len(kinds) - 1)])
        for number in range(self._config["num_hidden_layers"]):
            hidden = self._layer(f"encoder.layer.{number}", hidden, adapter)
        return hidden

    def _layer(self, name: str, hidden: Array, adapter: str) -> Array:
        def linear(part: str, values: Array) -> Array:
            return self.linear(f"{name}.{part}", values, adapter)

        query, key, value = (
            linear(f"attention.self.{part}", hidden)
            .reshape(len(hidden), self._config["num_attention_heads"], -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        mixed = (softmax(query @ key.swapaxes(1, 2) / key.shape[-1] ** 0.5) @ value).swapaxes(0, 1)
        attended = linear("attention.output.dense", mixed.reshape(hidden.shape))
        hidden = self._norm(f"{name}.attention.output", hidden + attended)
        wide = linear("intermediate.dense", hidden)
        gelu = 0.5 * wide * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide)))
        return self._norm(f"{name}.output", hidden + linear("output.dense", gelu))

    def linear(self, name: str, values: Array, adapter: str = "") -> Array:
        weights = self.weights
        result: Array = values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        if f"{adapter}.{name}.lora_A.weight" in weights:
            down, up = (weights[f"{adapter}.{name}.lora_{half}.weight"] for half in "AB")
            result += self.scales[adapter] * (values @ down.T) @ up.T
        return result

    def _norm(self, name: str, values: Array) -> Array:
        spread = np.sqrt(values.var(-1, keepdims=True) + self._config["layer_norm_eps"])
        scaled = (values - values.mean(-1, keepdims=True)) / spread
        return np.asarray(scaled * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"])
