"""The harness tasks that measure the grammar, deixis and presupposition rules."""

import json

import pytest

from chatbot.errors import GriceError
from training.data.rows import Row
from training.evaluation.harness import run_task
from training.evaluation.treebank import Tree
from training.evaluation.trial import Trial


def tree(sentence):
    """Each word is written token/xpos/head/relation."""
    columns = zip(*(word.split("/") for word in sentence.split()), strict=True)
    row = dict(zip(("tokens", "xpos", "heads", "deprels"), columns, strict=True))
    return {"text": " ".join(row["tokens"])} | {name: list(column) for name, column in row.items()}


TREES = {
    "declarative": tree("The/DT/3/det stock/NN/3/compound market/NN/4/nsubj crashed/VBD/0/root"),
    "interrogative": tree("Did/VBD/3/aux it/PRP/3/expl rain/VB/0/root there/RB/3/advmod ?/./3/punct"),
    "imperative": tree("Fix/VB/0/root it/PRP/1/obj"),
    "fragment": tree("Good/JJ/2/amod morning/NN/0/root"),
}


@pytest.fixture
def measure(tmp_path):
    def measure(task, rows):
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return run_task(task, Trial(str(tmp_path / "rows.jsonl")))[0]

    return measure


def test_a_form_is_derived_from_a_tree():
    assert [Tree.of(Row(row, "")).form for row in TREES.values()] == list(TREES)


def test_grammar_is_scored_against_trees(measure):
    result = measure("grammar", TREES.values())
    assert result["metrics"] == {"form": 1, "form_unpunctuated": 1, "subject_and_verb": 1}
    assert result["counts"]["subject_and_verb"] == 2
    assert result["baselines"]["form"]["the commonest label"] == 0.25


def test_expletives_are_scored_by_word(measure):
    more = tree("There/EX/2/expl is/VBZ/0/root tea/NN/2/nsubj that/WDT/6/obj I/PRP/6/nsubj made/VBD/3/acl")
    result = measure("deixis", [*TREES.values(), more])
    assert result["metrics"] == {"it": 1, "there": 1, "that": 1}
    assert result["counts"] == {"it": 2, "there": 2, "that": 1}


@pytest.mark.parametrize("row", [{"text": "Go"}, tree("Go/VB/7/root"), tree("Go/VB/_/root")])
def test_a_row_that_is_no_tree_is_explained(measure, row):
    with pytest.raises(GriceError, match="line 1"):
        measure("grammar", [row])


def test_presuppositions_are_scored_by_trigger(measure):
    rows = [
        ("I regret selling my car.", "I sold my car.", "entailment", "factive"),
        ("Only Ann sang a hymn.", "Nobody else performed.", "entailment", "only"),
        ("I regret selling my car.", "I sold my boat.", "neutral", "factive"),
    ]
    keys = ("premise", "hypothesis", "label", "trigger")
    result = measure("triggers", [dict(zip(keys, row, strict=True)) for row in rows])
    assert result["metrics"] == {"recall": 0.5, "factive": 1, "only": 0}


def test_a_false_premise_is_one_that_the_correction_contradicts(measure):
    rows = [
        {"text": "Why do ants have four legs?", "label": "false_premise", "answers": ["Ants have six legs."]},
        {"question": "Name the king of Peru.", "correction": "Peru has no king."},
        {"text": "Why do ants have six legs?", "label": "true_premise", "answers": []},
    ]
    assert measure("premises", rows)["metrics"] == {"coverage": 0.5, "contradicted": 1}
