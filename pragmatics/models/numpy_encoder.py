"""The sentence encoder and two of its classifiers in NumPy, for reading a turn before its reply.

Importing torch, transformers and peft takes 5 s, which every `grice ask` would wait for. This takes a tenth of that,
from the same files. It follows BERT (Devlin et al. 2019) and `classifier.Heads`, and a test holds it to their results.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from pragmatics.models.downloads import SENTENCE_ENCODER, WEIGHTS_FILE, locate
from pragmatics.models.labels import HEADS_FILE, WEIGHTS, WINDOW, Prediction, Spec, Text, Unit, read_spec, softmax
from pragmatics.text.memo import digest

Array = NDArray[Any]
WORDS = "embeddings.word_embeddings.weight"
REMEMBERED = 2000


class NumpyEncoder:
    def __init__(self) -> None:
        folder = locate(SENTENCE_ENCODER)
        self._config = json.loads((folder / "config.json").read_text("utf-8"))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW)
        self._tokenizer.encode_special_tokens = True
        with safe_open(folder / WEIGHTS_FILE, "np") as file:
            self._weights = {name: file.get_tensor(name) for name in file.keys() if name != WORDS}  # noqa: SIM118
        # Half of the model, of which a chat needs few rows.
        self._words = safe_open(folder / WEIGHTS_FILE, "np").get_slice(WORDS)  # type: ignore[no-untyped-call]
        self._scales: dict[str, float] = {}
        self._specs = {adapter: self._load(adapter) for adapter in ("acts", "needs")}
        self._vectors: dict[bytes, Array] = {}

    def _load(self, adapter: str) -> Spec:
        """Its weights are kept under its name."""
        folder = WEIGHTS / adapter
        for path in (folder / "adapter_model.safetensors", folder / HEADS_FILE):
            for name, array in load_file(path).items():
                self._weights[f"{adapter}.{name.removeprefix('base_model.model.')}"] = array.astype(np.float32)
        config = json.loads((folder / "adapter_config.json").read_text("utf-8"))
        self._scales[adapter] = config["lora_alpha"] / config["r"]
        return read_spec(folder)

    def label_acts(self, units: Sequence[Unit]) -> Prediction:
        vectors = np.stack([self._vector(unit.text, "acts") for unit in units])
        speakers = self._weights["acts.speakers.weight"][[2 * unit.speaker + unit.opens for unit in units]]
        context = self._gru("acts.gru", self._linear("acts.narrow", vectors) + speakers)
        return self._predict("acts", np.concatenate([vectors, context], -1))

    def needs(self, text: str) -> dict[str, float]:
        """The chance that an answer needs what is live, private, future or missing, or the clock, or none of them."""
        return self._predict("needs", self._vector(text, "needs")[None]).of("needs")

    def _predict(self, adapter: str, vectors: Array) -> Prediction:
        spec = self._specs[adapter]
        logits = {head: self._linear(f"{adapter}.heads.{place}", vectors) for place, head in enumerate(spec.heads)}
        return Prediction(spec, logits)

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        means = np.stack([np.split(self._vector(one, ""), 2)[0] for one in (text, *others)])
        means /= np.linalg.norm(means, axis=-1, keepdims=True)
        return list((means[1:] @ means[0]).tolist())

    def _vector(self, text: Text, adapter: str) -> Array:
        """Remembered, since every turn is read again as the context of the next."""
        key = digest(text, adapter)
        vector = self._vectors.pop(key, None)
        if len(self._vectors) >= REMEMBERED:
            del self._vectors[next(iter(self._vectors))]  # the one longest unused
        self._vectors[key] = vector = self._encode(text, adapter) if vector is None else vector
        return vector

    def _encode(self, text: Text, adapter: str) -> Array:
        """The mean of its tokens' vectors, and then its first token's."""
        tokens = self._tokenizer.encode(text).ids
        hidden = np.concatenate([self._words[token : token + 1] for token in tokens])
        hidden += self._weights["embeddings.position_embeddings.weight"][: len(tokens)]
        hidden = self._norm("embeddings", hidden + self._weights["embeddings.token_type_embeddings.weight"][0])
        for number in range(self._config["num_hidden_layers"]):
            hidden = self._layer(f"encoder.layer.{number}", hidden, adapter)
        return np.concatenate([hidden.mean(0), hidden[0]])

    def _layer(self, name: str, hidden: Array, adapter: str) -> Array:
        def linear(part: str, values: Array) -> Array:
            return self._linear(f"{name}.{part}", values, adapter)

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

    def _linear(self, name: str, values: Array, adapter: str = "") -> Array:
        weights = self._weights
        result: Array = values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        if f"{adapter}.{name}.lora_A.weight" in weights:
            down, up = (weights[f"{adapter}.{name}.lora_{half}.weight"] for half in "AB")
            result += self._scales[adapter] * (values @ down.T) @ up.T
        return result

    def _norm(self, name: str, values: Array) -> Array:
        spread = np.sqrt(values.var(-1, keepdims=True) + self._config["layer_norm_eps"])
        scaled = (values - values.mean(-1, keepdims=True)) / spread
        return np.asarray(scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"])

    def _gru(self, name: str, inputs: Array) -> Array:
        weights = self._weights
        states = [np.zeros_like(inputs[0])]
        for row in inputs @ weights[f"{name}.weight_ih_l0"].T + weights[f"{name}.bias_ih_l0"]:
            heard = row.reshape(3, -1)
            kept = (weights[f"{name}.weight_hh_l0"] @ states[-1] + weights[f"{name}.bias_hh_l0"]).reshape(3, -1)
            reset, update = 0.5 + 0.5 * np.tanh((heard[:2] + kept[:2]) / 2)
            states.append((1 - update) * np.tanh(heard[2] + reset * kept[2]) + update * states[-1])
        return np.stack(states[1:])
