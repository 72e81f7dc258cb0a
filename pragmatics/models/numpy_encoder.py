"""The sentence encoder and two of its classifiers in NumPy, for reading a turn. The heads follow `classifier.Heads`."""

import json
from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load_file

from pragmatics.models.bert import Array, Bert
from pragmatics.models.downloads import SENTENCE_ENCODER
from pragmatics.models.labels import HEADS_FILE, WEIGHTS, Prediction, Spec, Text, Unit, read_spec
from pragmatics.text.memo import digest

REMEMBERED = 2000


class NumpyEncoder:
    def __init__(self) -> None:
        self._bert = Bert(SENTENCE_ENCODER)
        self._weights, self._linear = self._bert.weights, self._bert.linear
        self._specs = {adapter: self._load(adapter) for adapter in ("acts", "needs")}
        self._vectors: dict[bytes, Array] = {}

    def _load(self, adapter: str) -> Spec:
        """Its weights are kept under its name."""
        folder = WEIGHTS / adapter
        for path in (folder / "adapter_model.safetensors", folder / HEADS_FILE):
            for name, array in load_file(path).items():
                self._weights[f"{adapter}.{name.removeprefix('base_model.model.')}"] = array.astype(np.float32)
        config = json.loads((folder / "adapter_config.json").read_text("utf-8"))
        self._bert.scales[adapter] = config["lora_alpha"] / config["r"]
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
        hidden = self._bert.hidden(self._bert.tokenizer.encode(text), adapter)
        return np.concatenate([hidden.mean(0), hidden[0]])

    def _gru(self, name: str, inputs: Array) -> Array:
        weights = self._weights
        states = [np.zeros_like(inputs[0])]
        for row in inputs @ weights[f"{name}.weight_ih_l0"].T + weights[f"{name}.bias_ih_l0"]:
            heard = row.reshape(3, -1)
            kept = (weights[f"{name}.weight_hh_l0"] @ states[-1] + weights[f"{name}.bias_hh_l0"]).reshape(3, -1)
            reset, update = 0.5 + 0.5 * np.tanh((heard[:2] + kept[:2]) / 2)
            states.append((1 - update) * np.tanh(heard[2] + reset * kept[2]) + update * states[-1])
        return np.stack(states[1:])
