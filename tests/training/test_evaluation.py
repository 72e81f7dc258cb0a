import json

import evaluate
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import f1_score, roc_auc_score

from tests.support.command import failure, records
from training.data.rows import read_split
from training.evaluation.trial import SETS, Trial, group_of
from training.metrics.figures import Figure, interval
from training.metrics.measures import F1, Accuracy, Auroc, CalibrationError, Spearman
from training.pragmatics.sources import LABELLED

ASKED = [{"role": "user", "content": "What is the capital of Peru?"}]
RATED = [
    {"messages": ASKED, "evidence": "Lima is the capital of Peru.", "response": response, "score": score}
    for response, score in [
        ("The capital of Peru is Lima.", 1),
        ("My aunt knits hats. My aunt knits hats. She sells them at the", 0),
    ]
]


@pytest.fixture
def data(tmp_path):
    def save(rows):
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return tmp_path / "rows.jsonl"

    return save


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=2))
def test_metrics_agree_with_scipy_and_scikit_learn(pairs):
    scores, truths = np.array(pairs, float).T
    assume(np.ptp(scores) and np.ptp(truths))
    assert Auroc().measure(scores, truths) == pytest.approx(roc_auc_score(truths, scores))
    assert Spearman().measure(scores, truths) == pytest.approx(spearmanr(scores, truths).statistic)
    assert F1().measure(scores > 2, truths) == pytest.approx(f1_score(truths, scores > 2))


def test_metrics_are_evaluates_and_need_no_network(monkeypatch):
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("it went online"))
    assert isinstance(Accuracy(), evaluate.Metric)
    assert Accuracy().compute(predictions=["a", "b"], references=["a", "c"]) == {"accuracy": 0.5}
    found = CalibrationError().compute(predictions=[0.95] * 4, references=[1, 1, 1, 0])
    assert found == {"calibration_error": pytest.approx(0.2)}


def test_intervals_are_seeded_and_wider_for_examples_that_go_together():
    predictions, references = ["a"] * 60 + ["b"] * 40, ["a"] * 100
    apart = Figure("accuracy", Accuracy(), predictions, references)
    together = Figure("accuracy", Accuracy(), predictions, references, groups=[str(one // 20) for one in range(100)])
    (low, high), (lower, higher) = interval(apart, 0), interval(together, 0)
    assert lower < low < 0.6 < high < higher
    assert interval(apart, 0) == [low, high]


def test_a_result_has_baselines_intervals_versions_and_examples(tmp_path):
    options = ("--data", "typed-chat", "--split", "validation", "--limit", 30, "--examples", tmp_path / "each.jsonl")
    (result,) = records("eval", "acts", *options)
    examples = [json.loads(line) for line in (tmp_path / "each.jsonl").read_text().splitlines()]
    accuracy = sum(one["prediction"] == one["reference"] for one in examples) / 30
    assert (result["task"], result["n"], result["seed"]) == ("acts", 30, 0)
    assert result["metrics"]["accuracy"] == pytest.approx(accuracy, abs=1e-4)
    assert result["intervals"]["accuracy"][0] <= accuracy <= result["intervals"]["accuracy"][1]
    assert accuracy > max(result["baselines"]["accuracy"].values())
    assert "torch" in result["versions"]
    assert "exists already" in failure("eval", "acts", *options)


@pytest.mark.parametrize("task", ["quantity", "quality", "relation", "manner"])
def test_each_maxim_is_measured_against_the_users_own_rating(data, task):
    (result,) = records("eval", task, "--data", data(RATED), "--label", "score")
    assert (result["metrics"]["auroc"], result["metrics"]["sound_with_findings"]) == (1, 0)


@pytest.mark.parametrize(
    ("task", "rows"),
    [
        ("intents", [{"text": "write a poem about frost", "intent": "write"}]),
        ("implicature", [{"question": "Are you hungry?", "answer": "I am starving.", "label": "Yes"}]),
        ("politeness", [{"text": "Thank you! Could you kindly check?", "label": "polite"}]),
        ("emotion", [{"text": "I am so happy today!", "label": "joy"}]),
        ("sarcasm", [{"text": "Oh great, I just love being stuck in traffic.", "label": "sarcastic"}]),
        ("presupposition", [{"premise": "Tom stopped smoking.", "hypothesis": "Tom smoked.", "label": "entailment"}]),
        ("pairs", [{"messages": ASKED, "better": "Lima.", "worse": "Cats purr.", "maxim": "relation"}]),
        ("claims", [{"evidence": "The shop shuts at six.", "claim": "The shop never shuts.", "label": "REFUTES"}]),
        ("helpfulness", [{"messages": ASKED, "reply_a": "Cats purr.", "reply_b": "Lima.", "votes": ["b", "a", "b"]}]),
        ("helpfulness", [{"prompt": ASKED, "chosen": "Lima.", "rejected": "Cats purr."}]),
        ("helpfulness", [row | {"helpfulness": 4 * row["score"]} for row in RATED]),
        ("findings", [RATED[0] | {"response": "The capital of Peru is Quito.", "spans": [{"start": 23, "end": 28}]}]),
        ("attribution", [{"document": "Al: I lost my keys.\nBo: Oh no.\nAl: Yes.", "summary": "Al lost the keys."}]),
    ],
)
def test_each_task_scores_an_easy_row(data, task, rows):
    (result,) = records("eval", task, "--data", data(rows), "--split", "all")
    assert next(iter(result["metrics"].values())) == 1


def test_wrong_data_for_a_task_is_explained(data):
    assert "--label" in failure("eval", "relation", "--data", data(RATED))
    assert "no act called spam" in failure("eval", "acts", "--data", data([{"text": "Win!", "label": "spam"}]))
    assert "no file or folder" in failure("eval", "acts", "--data", "missing.csv")


def test_a_set_with_no_splits_is_split_by_question(data):
    file = str(data([{"question": f"Q{number % 40}", "answer": str(number)} for number in range(200)]))
    splits = [Trial(file, split).rows() for split in ("train", "validation", "test")]
    assert sum(map(len, splits)) == 200
    assert sum(len(set(map(group_of, rows))) for rows in splits) == 40


def test_no_long_test_turn_is_in_the_training_data():
    trained_on = "".join(file.read_text("utf-8").lower() for file in LABELLED.glob("*.t[sx][vt]"))
    turns = [row.rows("messages")[-1].text("content") for row in read_split(str(SETS / "typed-chat"), "test", [])]
    long_turns = [turn.lower() for turn in turns if len(turn.split()) > 6]
    assert len(long_turns) > 100
    assert not [turn for turn in long_turns if turn in trained_on]
