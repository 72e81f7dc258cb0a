"""The shipped models, each loaded when it is first needed. weights/README.md is their card."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from pragmatics.models.classifier import Classifier, predict
from pragmatics.models.downloads import ENTAILMENT_MODEL, SENTENCE_ENCODER
from pragmatics.models.encoders import Encoder
from pragmatics.models.labels import WEIGHTS, Prediction, Text, Unit
from pragmatics.text.memo import digest

BLENDS_FILE = "blends.json"
REMEMBERED = 5000


class Remembered:
    """Vectors by the digest of their text, since every turn is read again as the context of the next."""

    def __init__(self, embed: Callable[[Sequence[Text]], Tensor]) -> None:
        self._embed = embed
        self._vectors: dict[bytes, Tensor] = {}

    def __call__(self, texts: Sequence[Text]) -> Tensor:
        if len(self._vectors) > REMEMBERED:
            self._vectors.clear()
        keys = list(map(digest, texts))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._vectors}:
            self._vectors.update(zip(new, self._embed(list(new.values())), strict=True))
        return torch.stack([self._vectors[key] for key in keys])


class Models:
    def __init__(self, folder: Path = WEIGHTS) -> None:
        self._folder = folder
        self._meanings = Remembered(lambda texts: self.small.embed(texts))
        self._act_vectors = Remembered(lambda texts: self.acts.embed(texts))

    @cached_property
    def small(self) -> Encoder:
        return Encoder(SENTENCE_ENCODER)

    @cached_property
    def entailment(self) -> Encoder:
        return Encoder(ENTAILMENT_MODEL)

    @cached_property
    def acts(self) -> Classifier:
        return Classifier(self._folder / "acts", self.small)

    @cached_property
    def wording(self) -> Classifier:
        return Classifier(self._folder / "wording", self.small)

    @cached_property
    def tone(self) -> Classifier:
        return Classifier(self._folder / "tone", self.entailment)

    @cached_property
    def inference(self) -> Classifier:
        return Classifier(self._folder / "inference", self.entailment)

    @cached_property
    def relation(self) -> Classifier:
        return Classifier(self._folder / "relation", self.entailment)

    def label_acts(self, units: Sequence[Unit]) -> Prediction:
        return predict(self.acts.heads, [units], self._act_vectors([unit.text for unit in units]))[0]

    def meanings(self, texts: Sequence[str]) -> Tensor:
        """The sentence encoder's own vectors, of length one, so that a product of two is a cosine."""
        return torch.nn.functional.normalize(self._meanings(texts)[:, : self.small.width // 2])

    def cosines(self, these: Sequence[str], those: Sequence[str]) -> Tensor:
        vectors = self.meanings([*these, *those])
        return vectors[: len(these)] @ vectors[len(these) :].T

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        return list(self.cosines([text], others)[0].tolist())

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """For each premise and claim, the chances of entailment, contradiction and neutral."""
        found = self.entailment.classify([(premise, claim) for premise, claim in pairs])
        return [{label: math.exp(score) for label, score in scores.items()} for scores in found]

    @cached_property
    def _blends(self) -> dict[str, dict[str, float]]:
        return dict(json.loads((self._folder / BLENDS_FILE).read_text("utf-8")))

    def blend(self, name: str, features: Mapping[str, float]) -> float:
        """A probability from several signs, by a fitted logistic regression."""
        weights = self._blends[name]
        return 1 / (1 + math.exp(-weights["bias"] - sum(weights[key] * value for key, value in features.items())))
