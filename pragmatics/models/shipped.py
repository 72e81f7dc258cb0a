"""The shipped models, each loaded when it is first needed. weights/README.md is their card."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from pragmatics.models.bert import Bert, Linear
from pragmatics.models.downloads import ENTAILMENT_MODEL, SENTENCE_ENCODER
from pragmatics.models.heads import ShippedClassifier, Vectors
from pragmatics.models.labels import WEIGHTS, Array, Prediction, Unit, softmax

BLENDS_FILE = "blends.json"


class Models:
    """`int8` is twice as fast, but waits for torch to be imported, which a glance at one turn cannot afford."""

    def __init__(self, folder: Path = WEIGHTS, int8: bool = True) -> None:
        self._folder, self._int8 = folder, int8

    def _encoder(self, name: str) -> Bert:
        if not self._int8:
            return Bert(name)
        from pragmatics.models.int8 import fastest

        return Bert(name, fastest())

    @cached_property
    def _small(self) -> Bert:
        return self._encoder(SENTENCE_ENCODER)

    @cached_property
    def _entailment(self) -> Bert:
        return self._encoder(ENTAILMENT_MODEL)

    @cached_property
    def _meanings(self) -> Vectors:
        return Vectors(self._small)

    @cached_property
    def acts(self) -> ShippedClassifier:
        return ShippedClassifier(self._folder / "acts", self._small)

    @cached_property
    def needs(self) -> ShippedClassifier:
        return ShippedClassifier(self._folder / "needs", self._small)

    @cached_property
    def wording(self) -> ShippedClassifier:
        return ShippedClassifier(self._folder / "wording", self._small)

    @cached_property
    def tone(self) -> ShippedClassifier:
        return ShippedClassifier(self._folder / "tone", self._entailment)

    @cached_property
    def inference(self) -> ShippedClassifier:
        return ShippedClassifier(self._folder / "inference", self._entailment)

    @cached_property
    def relation(self) -> ShippedClassifier:
        return ShippedClassifier(self._folder / "relation", self._entailment)

    @cached_property
    def minutes(self) -> ShippedClassifier:
        return ShippedClassifier(self._folder / "minutes", self._small)

    @cached_property
    def tools(self) -> ShippedClassifier:
        return ShippedClassifier(self._folder / "tools", self._entailment)

    @cached_property
    def _support(self) -> ShippedClassifier:
        return ShippedClassifier(self._folder / "support", self._entailment)

    def support(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        return self._support.label("support", [(premise, claim) for premise, claim in pairs])

    def label_acts(self, units: Sequence[Unit]) -> Prediction:
        return self.acts.read(units)

    def meanings(self, texts: Sequence[str]) -> Array:
        """The sentence encoder's own vectors, of length one, so that a product of two is a cosine."""
        means, _ = np.split(self._meanings(texts), 2, axis=1)
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True))

    def cosines(self, these: Sequence[str], those: Sequence[str]) -> Array:
        vectors = self.meanings([*these, *those])
        return vectors[: len(these)] @ vectors[len(these) :].T

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        return list(self.cosines([text], others)[0].tolist())

    @cached_property
    def _entailment_head(self) -> tuple[Linear, Linear]:
        return self._entailment.linear("pooler.dense"), self._entailment.linear("classifier")

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """For each premise and claim, the chances of entailment, contradiction and neutral."""
        (pool, classify), labels = self._entailment_head, self._entailment.config["label2id"]
        _, firsts = np.split(self._entailment.embed([(premise, claim) for premise, claim in pairs]), 2, axis=1)
        return [{label: float(row[at]) for label, at in labels.items()} for row in softmax(classify(pool.gelu(firsts)))]

    @cached_property
    def blends(self) -> dict[str, dict[str, float]]:
        return dict(json.loads((self._folder / BLENDS_FILE).read_text("utf-8")))

    def blend(self, name: str, features: Mapping[str, float]) -> float:
        return blended(self.blends[name], features)


def blended(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    """A probability from several signs, by a fitted logistic regression."""
    return 1 / (1 + math.exp(-weights["bias"] - sum(weights[key] * value for key, value in features.items())))
