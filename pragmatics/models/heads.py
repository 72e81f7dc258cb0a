"""A shipped classifier in NumPy: an adapted encoder, and the heads that `classifier.Heads` trained."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import numpy as np
from safetensors.numpy import load_file

from pragmatics.models.bert import Bert, Linear
from pragmatics.models.labels import HEADS_FILE, Array, Context, Prediction, Text, Unit, read_spec
from pragmatics.text.memo import digest

REMEMBERED = 2000


class Vectors:
    """An encoder's vectors, kept by the digest of their text, since each turn is read again as context of the next."""

    def __init__(self, bert: Bert) -> None:
        self._bert = bert
        self._kept: dict[bytes, Array] = {}
        self._lock = Lock()  # a server's requests share the models

    def __call__(self, texts: Sequence[Text]) -> Array:
        with self._lock:
            return self._vectors(texts)

    def _vectors(self, texts: Sequence[Text]) -> Array:
        keys = list(map(digest, texts))
        found = {key: self._kept.pop(key) for key in keys if key in self._kept}
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        found.update(zip(new, map(np.copy, self._bert.embed(list(new.values()))), strict=True))
        self._kept.update(found)
        for key in list(self._kept)[:-REMEMBERED]:  # those longest unused
            del self._kept[key]
        return np.array([found[key] for key in keys], np.float32).reshape(-1, 2 * self._bert.config["hidden_size"])


class ShippedClassifier:
    def __init__(self, folder: Path, bert: Bert) -> None:
        self.vectors, self._spec = Vectors(bert.adapted(folder)), read_spec(folder)
        self._weights = {name: one.astype(np.float32) for name, one in load_file(folder / HEADS_FILE).items()}

    def read(self, units: Sequence[Unit]) -> Prediction:
        vectors = self.vectors([unit.text for unit in units])
        if self._spec.context is Context.EARLIER:
            speakers = self._weights["speakers.weight"][[2 * unit.speaker + unit.opens for unit in units]]
            vectors = np.concatenate([vectors, self._gru(self._linear("narrow")(vectors) + speakers)], -1)
        logits = {head: self._linear(f"heads.{place}")(vectors) for place, head in enumerate(self._spec.heads)}
        return Prediction(self._spec, logits)

    def label(self, head: str, texts: Sequence[Text]) -> list[dict[str, float]]:
        """For texts that stand alone."""
        found = self.read(list(map(Unit, texts)))
        return [found.of(head, place, place + 1) for place in range(len(texts))]

    def _linear(self, name: str, suffix: str = "") -> Linear:
        return Linear(self._weights[f"{name}.weight{suffix}"], self._weights[f"{name}.bias{suffix}"])

    def _gru(self, inputs: Array) -> Array:
        states, recur = [np.zeros_like(inputs[0])], self._linear("gru", "_hh_l0")
        for row in self._linear("gru", "_ih_l0")(inputs):
            heard, kept = row.reshape(3, -1), recur(states[-1]).reshape(3, -1)
            reset, update = 0.5 + 0.5 * np.tanh((heard[:2] + kept[:2]) / 2)
            states.append((1 - update) * np.tanh(heard[2] + reset * kept[2]) + update * states[-1])
        return np.stack(states[1:])
