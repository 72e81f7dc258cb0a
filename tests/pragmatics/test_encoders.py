"""The NumPy models give what torch gives."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification, AutoTokenizer

from pragmatics.models.bert import Linear
from pragmatics.models.classifier import Classifier
from pragmatics.models.downloads import ENTAILMENT_MODEL, READER, RERANKER, locate
from pragmatics.models.int8 import fastest
from pragmatics.models.labels import WEIGHTS, Unit
from pragmatics.models.readers import Reader, Reranker
from pragmatics.models.shipped import Models

TEXTS = ["Would you like a recipe?", "i'm starving", "naïve 東京 a[i]", "and " * 600]
PAIRS = [("The shop is shut.", "It is open."), ("Ann rang Bo, and then the shop shut. " * 30, "Bo rang Ann.")]


@pytest.fixture(scope="module")
def exact():
    return Models(int8=False)


@pytest.mark.parametrize(("name", "texts"), [("acts", [*TEXTS, "a [SEP] b"]), ("tone", TEXTS), ("relation", PAIRS)])
def test_adapters_and_heads_give_what_they_give_in_torch(exact, name, texts):
    units = [Unit(text, place % 2, place != 2) for place, text in enumerate(texts)]
    ours, (theirs,) = getattr(exact, name).read(units), Classifier(WEIGHTS / name).read([units])
    for head in theirs.spec.heads:
        for place in range(len(units)):
            assert ours.of(head, place, place + 1) == pytest.approx(theirs.of(head, place, place + 1), abs=0.005)


def test_entailment_is_that_of_transformers_and_int8_is_close(exact):
    stock = AutoModelForSequenceClassification.from_pretrained(locate(ENTAILMENT_MODEL))
    tokenizer = AutoTokenizer.from_pretrained(locate(ENTAILMENT_MODEL))
    for pair, ours in zip(PAIRS, exact.infer(PAIRS), strict=True):
        with torch.no_grad():
            expected = stock(**tokenizer(*pair, return_tensors="pt")).logits.softmax(-1)[0].tolist()
        assert ours == pytest.approx({stock.config.id2label[at]: one for at, one in enumerate(expected)}, abs=0.005)
    assert Models().infer(PAIRS[:1])[0] == pytest.approx(exact.infer(PAIRS[:1])[0], abs=0.02)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 9))
def test_an_int8_product_is_close_and_does_not_depend_on_its_batch(seed, rows):
    chance = np.random.default_rng(seed)
    weight, bias, values = (chance.standard_normal(shape, np.float32) for shape in ((48, 64), 48, (rows, 64)))
    values *= 10 ** chance.uniform(-2, 2, (rows, 1)).astype(np.float32)
    rounded, exact = fastest()(weight, bias), Linear(weight, bias)(values)
    assert (np.linalg.norm(rounded(values) - exact, axis=1) < 0.04 * np.linalg.norm(exact, axis=1)).all()
    assert rounded(values[:1]) == pytest.approx(rounded(values)[:1], rel=1e-4, abs=1e-3)


def test_a_glance_does_not_import_torch():
    program = (
        "import sys, pragmatics.annotate.turns as g, pragmatics.models.shipped as s\n"
        "print(g.glance_at(s.Models(int8=False), g.Utterance('user', 'Write a haiku.'), []).reading.intent)\n"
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
