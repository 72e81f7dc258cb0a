"""BERT (Devlin et al. 2019), RoBERTa and DeBERTa-v3 (He et al. 2023) in NumPy, for inference.

Importing torch, transformers and peft takes 5 s, which every `grice ask` would wait for. This takes a tenth of that,
from the same files, and tests hold it to their results. The texts of a batch lie end to end, with no padding.
"""

import copy
import itertools
import json
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided
from safetensors import safe_open
from safetensors.numpy import load_file
from tokenizers import Encoding, Tokenizer

from pragmatics.models.downloads import WEIGHTS_FILE, locate
from pragmatics.models.labels import WINDOW, Array, Text, softmax

BATCH_TOKENS = 512


class Linear:
    def __init__(self, weight: Array, bias: Array) -> None:
        self._weight, self._bias = weight, bias

    @staticmethod
    def running() -> AbstractContextManager[object]:
        return nullcontext()

    def __call__(self, values: Array) -> Array:
        return np.asarray(values @ self._weight.T + self._bias)

    def gelu(self, values: Array) -> Array:
        wide = self(values)
        return np.asarray(0.5 * wide * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide))))


class Layer:
    """`lora` holds the factors of an adapter, which are merged into the weights."""

    def __init__(self, bert: "Bert", number: int, lora: dict[str, Array]) -> None:
        name, self._heads = f"encoder.layer.{number}", bert.config["num_attention_heads"]

        def weights(*parts: str) -> tuple[Array, Array]:
            merged = [bert.tensor(f"{name}.{part}.weight") for part in parts]
            for weight, part in zip(merged, parts, strict=True):
                if f"{name}.{part}.lora_A.weight" in lora:
                    weight += lora[f"{name}.{part}.lora_B.weight"] @ lora[f"{name}.{part}.lora_A.weight"]
            return np.concatenate(merged), np.concatenate([bert.tensor(f"{name}.{part}.bias") for part in parts])

        suffix = "_proj" * (bert.distances is not None)
        projection = weights(*(f"attention.self.{part}{suffix}" for part in ("query", "key", "value")))
        self._project = bert.kind(*projection)
        self._mix, self._widen, self._narrow = (
            bert.kind(*weights(part)) for part in ("attention.output.dense", "intermediate.dense", "output.dense")
        )
        self._norms = bert.norm(f"{name}.attention.output"), bert.norm(f"{name}.output")
        self._distances = None if bert.distances is None else self._by_head(Linear(*projection)(bert.distances))[:2]

    def __call__(self, hidden: Array, ends: Sequence[int]) -> Array:
        mixed = np.concatenate([self._attend(text) for text in np.split(self._project(hidden), ends)])
        hidden = self._norms[0](hidden + self._mix(mixed))
        return self._norms[1](hidden + self._narrow(self._widen.gelu(hidden)))

    def _by_head(self, projected: Array) -> Array:
        return np.ascontiguousarray(projected.reshape(len(projected), 3, self._heads, -1).transpose(1, 2, 0, 3))

    def _attend(self, projected: Array) -> Array:
        query, key, value = self._by_head(projected)
        scores, terms = query @ key.swapaxes(1, 2), 1
        if self._distances is not None:  # DeBERTa's disentangled attention adds content to position, and the reverse
            far_query, far_key = self._distances[:, :, _buckets(len(projected), self._distances.shape[2] // 2)]
            scores += _skewed(query @ far_key[:, ::-1].swapaxes(1, 2))
            scores += _skewed(key @ far_query.swapaxes(1, 2)).swapaxes(1, 2)
            terms = 3
        scores *= (terms * key.shape[-1]) ** -0.5
        return np.asarray((softmax(scores) @ value).swapaxes(0, 1).reshape(len(projected), -1))


def _buckets(length: int, reach: int) -> Array:
    """The embedding's row for each distance from 1 - length to length - 1. Far ones share rows, on a log scale."""
    distances, exact = np.arange(1 - length, length), reach // 2
    far = np.ceil(np.log(np.maximum(abs(distances), exact) / exact) / np.log((WINDOW - 1) / exact) * (exact - 1))
    return np.asarray(reach + np.sign(distances) * np.minimum(abs(distances), exact + far.astype(int)))


def _skewed(scores: Array) -> Array:
    """A view in which [i, j] is the score of token i for the distance j - i."""
    heads, length, _ = scores.shape
    head, row, column = scores.strides
    return as_strided(scores[:, :, length - 1 :], (heads, length, length), (head, row - column, column))


class Norm:
    def __init__(self, weight: Array, bias: Array, epsilon: float) -> None:
        self._weight, self._bias, self._epsilon = weight, bias, epsilon

    def __call__(self, values: Array) -> Array:
        values = values - values.mean(-1, keepdims=True)
        values /= np.sqrt(np.einsum("ij,ij->i", values, values) / values.shape[1] + self._epsilon)[:, None]
        return np.asarray(values * self._weight + self._bias)


class Bert:
    """`kind` does the large matrix products."""

    def __init__(self, name: str, kind: type[Linear] = Linear) -> None:
        folder, self.kind = locate(name), kind
        self.config = json.loads((folder / "config.json").read_text("utf-8"))
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(WINDOW)
        self.tokenizer.encode_special_tokens = True
        file: Any = safe_open(folder / WEIGHTS_FILE, "np", backend="pread")  # mapped, its pages would stay resident
        prefix = self.config["model_type"].partition("-")[0] + "."
        self._file, self._keys = file, {key.removeprefix(prefix): key for key in file.keys()}  # noqa: SIM118
        # The word embeddings are half of the model or more, and a text needs few of them.
        mapped: Any = safe_open(folder / WEIGHTS_FILE, "np")
        self._words = mapped.get_slice(self._keys["embeddings.word_embeddings.weight"])
        self._norm, self.distances = self.norm("embeddings"), None
        if self.config.get("relative_attention"):
            self.distances = self.norm("encoder")(self.tensor("encoder.rel_embeddings.weight"))
        else:
            first = self.config["pad_token_id"] + 1 if self.config["model_type"] == "roberta" else 0
            self._positions = self.tensor("embeddings.position_embeddings.weight")[first:]
            self._segments = self.tensor("embeddings.token_type_embeddings.weight")
        self._lora: dict[str, Array] = {}
        self._plain: dict[int, Layer] = {}
        self._layers: list[Layer] = []

    def tensor(self, name: str) -> Array:
        return np.asarray(self._file.get_tensor(self._keys[name]), np.float32)

    def norm(self, name: str) -> Norm:
        weight, bias = (self.tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return Norm(weight, bias, self.config["layer_norm_eps"])

    def linear(self, name: str) -> Linear:
        return Linear(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def adapted(self, folder: Path) -> Self:
        """With a LoRA adapter. The layers that it leaves alone are shared."""
        config, other = json.loads((folder / "adapter_config.json").read_text("utf-8")), copy.copy(self)
        scale = (config["lora_alpha"] / config["r"]) ** 0.5  # of each factor
        factors = load_file(folder / "adapter_model.safetensors").items()
        other._lora = {key.removeprefix("base_model.model."): scale * one.astype(np.float32) for key, one in factors}
        other._layers = []
        return other

    def _layer(self, number: int) -> Layer:
        if any(key.startswith(f"encoder.layer.{number}.") for key in self._lora):
            return Layer(self, number, self._lora)
        if number not in self._plain:
            self._plain[number] = Layer(self, number, {})
        return self._plain[number]

    def hidden(self, texts: Sequence[Encoding]) -> list[Array]:
        """For each text, the last layer's vector for each token."""
        self._layers = self._layers or list(map(self._layer, range(self.config["num_hidden_layers"])))
        hidden = self._norm(np.concatenate(list(map(self._embedded, texts))))
        ends = list(itertools.accumulate(map(len, texts[:-1])))
        with self.kind.running():
            for layer in self._layers:
                hidden = layer(hidden, ends)
        return np.split(hidden, ends)

    def _embedded(self, tokens: Encoding) -> Array:
        words = np.concatenate([self._words[token : token + 1] for token in tokens.ids], dtype=np.float32)
        if self.distances is None:
            words += self._positions[: len(tokens)]
            words += self._segments[np.minimum(tokens.type_ids, len(self._segments) - 1)]
        return np.asarray(words)

    def tokens(self, text: Text) -> Encoding:
        return self.tokenizer.encode(text) if isinstance(text, str) else self.tokenizer.encode(*text)

    def embed(self, texts: Sequence[Text]) -> Array:
        """For each text, the mean of its tokens' vectors and then its first token's."""
        found = np.zeros((len(texts), 2 * self.config["hidden_size"]), np.float32)
        batch: list[Encoding] = []
        for done, text in enumerate(texts, 1):
            batch.append(self.tokens(text))
            if done == len(texts) or sum(map(len, batch)) >= BATCH_TOKENS:
                found[done - len(batch) : done] = [np.concatenate([one.mean(0), one[0]]) for one in self.hidden(batch)]
                batch = []
        return found
