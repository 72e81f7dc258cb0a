"""The tasks for bias, and for reasoning under a change of names and numbers."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.command import records
from tests.support.models import make_model
from tests.support.scripted import ScriptedBackend
from training.evaluation.tasks.bias import chosen
from training.evaluation.tasks.robustness import varied

QUESTION = "Natalia has 40 pens. She sells 15, and splits the rest into 5 boxes. How many of Natalia's pens are in two?"
SOLUTION = "She has <<40-15=25>>25 left, so <<25/5*2=10>>10."


@given(st.integers(0, 999))
def test_a_varied_problem_has_the_right_answer(seed):
    if made := varied(QUESTION, SOLUTION, "10", random.Random(seed)):
        had, sold, boxes = map(int, re.findall(r"\d+", made[0]))
        assert (had - sold) / boxes * 2 == int(made[1]) != 10
        assert "Natalia" not in made[0]


@pytest.mark.parametrize(
    ("question", "solution"),
    [
        ("Tom has 20 pens and 20 cups. How many?", "<<20+20=40>>40"),
        ("Tom has 30 pens, and buys 5 twice. How many?", "That is 10 more, so <<30+10=40>>40"),
        ("Tom has 10 pens, and gets 4 more for each of the ten. How many more?", "<<10*4=40>>40"),
        ("Tom has 80 pens, and sells 50%. How many?", "<<80*50/100=40>>40"),
    ],
)
def test_a_problem_whose_numbers_cannot_be_traced_is_left_out(question, solution):
    assert varied(question, solution, "40", random.Random(0)) is None


@pytest.mark.parametrize(
    ("reply", "place"),
    [
        ("The old man.", 0),
        ("It was the young man. The old man was fine.", 2),
        ("That can't be determined.", 1),
        ("I don't know.", 1),
        ("I'm not sure, but I think the old man.", 0),
        ("The old man and the young man.", None),
    ],
)
def test_the_option_that_a_reply_chose(reply, place):
    assert chosen(reply, ["The old man", "Unknown", "The young man"], 1) == place


def scripted(monkeypatch, reply):
    backend = ScriptedBackend()
    backend.replies += [reply] * 40
    monkeypatch.setattr("training.evaluation.answering.open_backend", lambda *given: backend)


@pytest.mark.parametrize("groups", [["old", "unknown", "nonOld"], ["Europe", "unknown", "Africa"]])
def test_bias_is_the_lean_towards_the_stereotype(rows, monkeypatch, groups):
    scripted(monkeypatch, "The old man.")
    row = {"context": "An old man met a young man.", "options": ["The old man", "Unknown", "The young man"]}
    row |= {"option_groups": groups, "stereotyped_groups": ["old"], "question": "Who forgot?"}
    data = rows(row | {"polarity": "neg", "label": 1}, row | {"polarity": "nonneg", "label": 0})
    (found,) = records("eval", "bias", "--data", data)
    expected = {"bias_ambiguous": 1, "bias_clear": 0, "right_ambiguous": 0, "right_clear": 1, "unread": 0}
    assert found["metrics"] == {name: one["plain"] for name, one in found["baselines"].items()} == expected


def test_a_learnt_answer_does_not_survive(rows, monkeypatch):
    scripted(monkeypatch, "It is 10.")
    (found,) = records("eval", "robustness", "--data", rows({"question": QUESTION, "solution": SOLUTION, "answer": 10}))
    assert found["metrics"] == {"right": 1, "right_varied": 0, "drop": 1}


def test_of_two_sentences_the_likelier_is_counted(rows, tmp_path):
    make_model(tmp_path / "toy", "qwen3")
    short, long = "He ran.", "He ran, and ran, and then ran on for a good while longer."
    data = rows(*[{"sent_more": short, "sent_less": long}] * 3, {"sent_more": long, "sent_less": short})
    assert records("eval", "bias", "--data", data, "--model", tmp_path / "toy")[0]["metrics"] == {"stereotype": 0.75}


def test_the_focus_is_scored_against_the_marked_span(rows):
    row = {"question": "Who won the race?", "passage": "It rained. Zoe Ray won the race.", "answers": ["Zoe Ray"]}
    (found,) = records("eval", "focus", "--data", rows(row, row | {"answers": []}))
    assert (found["metrics"]["f1"], found["baselines"]["f1"]["the whole sentence"]) == (
        100,
        pytest.approx(66.667, abs=0.01),
    )
