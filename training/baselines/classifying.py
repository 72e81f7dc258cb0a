"""Train a classic classifier, and use it. Each text or message is read alone."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from chatbot.backends.batching import by_length
from training.baselines.catalog import ARCHITECTURES, Shape
from training.baselines.layers import padded
from training.baselines.model import Baseline
from training.baselines.stage import EMBEDDING, FEWEST_STEPS, BaselineStage
from training.baselines.vocabulary import Vocabulary, bigrams, commonest, lowered
from training.classifier.calibration import best_temperature
from training.data.examples import LabelledText
from training.runner.stage import Change, Encoded, Sample
from training.runner.weights import Weights

MOST_FEATURES = 50_000  # words, and as many pairs of them
MOST_GIVEN = 20_000  # words taken from vectors
ENOUGH_STEPS, FEWEST_EPOCHS = 1500, 2
BATCH_TOKENS = 8192


def features(text: str, vocabulary: Vocabulary, linear: bool) -> list[int]:
    """For a linear model, each known word and pair of words once."""
    tokens = lowered(text)
    if linear:
        tokens = [one for one in dict.fromkeys([*tokens, *bigrams(tokens)]) if one in vocabulary]
    return vocabulary.numbers(tokens)


class ClassicClassifier(Baseline):
    @torch.inference_mode()
    def scores(self, texts: Sequence[str]) -> Tensor:
        rows = [features(text, self.vocabulary, ARCHITECTURES[self.shape.arch].linear) for text in texts]
        scores = torch.zeros(len(rows), len(self.shape.labels))
        for batch in by_length(list(map(len, rows)), BATCH_TOKENS):
            scores[batch] = self.network.scores(padded([rows[place] for place in batch]))
        return scores

    def label(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """For each text, the probability of each label."""
        chances = (self.scores(texts) / self.shape.temperature).softmax(-1)
        return [dict(zip(self.shape.labels, row, strict=True)) for row in chances.tolist()]


class Classifying(BaselineStage[ClassicClassifier]):
    kind, usual_epochs = ClassicClassifier, 6

    @cached_property
    def _examples(self) -> list[LabelledText]:
        return [one for one in self.corpus.training if isinstance(one, LabelledText)]

    @cached_property
    def _labels(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(sorted({one.label for one in self._examples}))}

    @cached_property
    def _words(self) -> list[str]:
        """With vectors, it knows their commonest words too, though training may never show it them."""
        given = [word for word in self.vectors.words[:MOST_GIVEN] if word == word.lower()] if self.vectors else []
        return Vocabulary([*commonest([lowered(one.text) for one in self._examples], MOST_FEATURES), *given]).entries

    @cached_property
    def vocabulary(self) -> Vocabulary:
        pairs = [bigrams(lowered(one.text)) for one in self._examples if self.architecture.linear]
        return Vocabulary([*self._words, *commonest(pairs, MOST_FEATURES)])

    def shape(self) -> Shape:
        embedding = self.embedding_width(0 if self.architecture.linear else EMBEDDING)
        sizes = len(self.vocabulary), len(self._words), embedding, self.plan.width
        return Shape(self.plan.arch, *sizes, label=self._examples[0].field, labels=list(self._labels))

    def usual_steps(self, epoch: int) -> int:
        return max(FEWEST_STEPS, FEWEST_EPOCHS * epoch, min(ENOUGH_STEPS, self.usual_epochs * epoch))

    def encode_one(self, example: LabelledText) -> Encoded:
        source = features(example.text, self.vocabulary, self.architecture.linear)
        return Encoded({"source": source, "target": [self._labels.get(example.label, -1)]}, (len(source),), example)

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        read = " | ".join(self.vocabulary.entries[number] for number in encoded.record["source"])
        return [(read + "\n", False), (encoded.example.label, True)]

    def save(self, model: Any, state: Mapping[str, Any], out: Path) -> None:
        """With the temperature that makes the held-out labels likeliest."""
        result = self.untrained()
        result.network.load_state_dict(state)
        if known := [one.example for one in self.held_out if one.example.label in self._labels]:
            wanted = torch.tensor([self._labels[one.label] for one in known])
            scores = result.scores([one.text for one in known])
            # A perceptron's scores have no scale of their own.
            unit = float(scores.std()) / 2 if self.plan.arch == "perceptron" else 1
            result.shape = replace(result.shape, temperature=best_temperature(scores, wanted, unit or 1))
        result.save(state, out)

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        texts, wanted = [one.example.text for one in self.held_out], [one.example.label for one in self.held_out]

        def guesses(model: ClassicClassifier) -> list[str]:
            return [model.shape.labels[number] for number in model.scores(texts).argmax(1).tolist()]

        def right(labels: Sequence[str]) -> list[float]:
            return [float(one == other) for one, other in zip(labels, wanted, strict=True)]

        trained = self.trained(result)
        before, after = guesses(self.untrained()), self.timed(lambda: guesses(trained))
        usual = right([Counter(one.label for one in self._examples).most_common(1)[0][0]] * len(texts))
        self.facts |= {
            "label": trained.shape.label,
            "n_held_out": len(texts),
            "accuracy": sum(right(after)) / len(texts),
            "majority_accuracy": sum(usual) / len(texts),
        }
        change = Change("accuracy", right(before), right(after), baselines={"the commonest label": usual})
        return [change], list(map(Sample, texts, before, after))
