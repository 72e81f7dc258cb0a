"""The NumPy models give what torch gives, and need none of it."""

import subprocess
import sys

import pytest
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification, AutoTokenizer

from pragmatics.models.classifier import Classifier
from pragmatics.models.downloads import READER, RERANKER, locate
from pragmatics.models.labels import WEIGHTS, Unit
from pragmatics.models.numpy_encoder import NumpyEncoder
from pragmatics.models.readers import Reader, Reranker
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


def test_the_reranker_and_the_reader_are_those_of_torch():
    question, passage = "Who keeps the bees?", "The hives stand by the wall. Mira Novak keeps the bees there."
    outputs = []
    for name, kind in ((RERANKER, AutoModelForSequenceClassification), (READER, AutoModelForQuestionAnswering)):
        tokens = AutoTokenizer.from_pretrained(locate(name))(question, passage, return_tensors="pt")
        outputs.append(kind.from_pretrained(locate(name)).requires_grad_(False)(**tokens))
    assert Reranker().relevance(question, passage) == pytest.approx(float(outputs[0].logits), abs=0.05)
    start, end, margin = Reader().extract(question, passage)
    starts, ends = outputs[1].start_logits[0], outputs[1].end_logits[0]
    assert passage[start:end] == "Mira Novak"
    assert margin == pytest.approx(float(starts.max() + ends.max() - starts[0] - ends[0]), abs=0.05)
