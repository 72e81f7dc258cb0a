"""The NumPy models give what torch gives, and need none of it."""

import subprocess
import sys

import pytest

from pragmatics.models.classifier import Classifier
from pragmatics.models.labels import WEIGHTS, Unit
from pragmatics.models.numpy_encoder import NumpyEncoder
from pragmatics.models.shipped import Models

TEXTS = ["Would you like a recipe?", "i'm starving", "naïve 東京 [SEP] a[i]", "and " * 600]


def test_labels_and_cosines_are_those_of_torch():
    quick, full = NumpyEncoder(), Models()
    units = [Unit(text, place % 2, place != 2) for place, text in enumerate(TEXTS)]
    ours, theirs = quick.label_acts(units), full.label_acts(units)
    for head in theirs.spec.heads:
        for place in range(len(units)):
            assert ours.of(head, place, place + 1) == pytest.approx(theirs.of(head, place, place + 1), abs=0.005)
    assert quick.similarity(TEXTS[0], TEXTS) == pytest.approx(full.cosines(TEXTS[:1], TEXTS)[0].tolist(), abs=0.005)


def test_needs_are_those_of_torch():
    quick = NumpyEncoder()
    for text, theirs in zip(TEXTS, Classifier(WEIGHTS / "needs").label("needs", TEXTS), strict=True):
        assert quick.needs(text) == pytest.approx(theirs, abs=0.005)


def test_a_glance_does_not_import_torch():
    program = (
        "import sys, pragmatics.annotate.turns as g, pragmatics.models.numpy_encoder as q\n"
        "print(g.glance_at(q.NumpyEncoder(), g.Utterance('user', 'Write a haiku.'), []).reading.intent)\n"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["write", "False"]
