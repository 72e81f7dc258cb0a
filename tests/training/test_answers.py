"""The tasks that judge a chat model's answers."""

import json

import pytest

from tests.support.command import records
from training.evaluation.tasks import code
from training.evaluation.tasks.answers import ends_with_number, names


@pytest.mark.parametrize(
    ("reply", "right"),
    [("So 3 + 1,200 = $1,203.00.", True), (r"\boxed{1203}, in 2 steps", True), ("1203, or 5", False)],
)
def test_the_result_is_the_last_or_the_boxed_number(reply, right):
    assert ends_with_number(reply, "1203") is right


@pytest.mark.parametrize(("reply", "right"), [("On May 4, 1990.", True), ("In May 1990.", False), ("The end.", False)])
def test_a_fact_needs_every_word_of_one_answer(reply, right):
    assert names(reply, ["4 May 1990", "the"]) is right


@pytest.mark.parametrize(
    ("body", "right"), [("return 2 * x", True), ("return x", False), ("exit(0)", False), ("while True: pass", False)]
)
def test_code_passes_only_by_getting_through_its_tests(monkeypatch, body, right):
    monkeypatch.setattr(code, "TEST_TIMEOUT_S", 10 if right else 1)
    assert code.passes(f"Here:\n```python\ndef f(x):\n    {body}\n```\nDone.", "assert f(2) == 4") is right


def test_a_real_model_is_scored_and_timed(small_settings, tmp_path):
    rows = [{"question": "What is the capital of France?", "answers": [city]} for city in ("Paris", "Zanzibar")]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (result,) = records("eval", "answers", "--data", tmp_path / "rows.jsonl")
    assert result["metrics"]["right"] == 0.5
    assert result["metrics"]["seconds"] > 0
