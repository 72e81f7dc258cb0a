"""The tasks that judge a chat model's answers."""

import json

import pytest

from tests.support.command import failure, records
from training.data.rows import Row
from training.evaluation.tasks import answers, code
from training.metrics.matching import ends_with_number, gives_answer


@pytest.mark.parametrize(
    ("reply", "right"),
    [("So 3 + 1,200 = $1,203.00.", True), (r"\boxed{1203}, in 2 steps", True), ("1203, or 5", False)],
)
def test_the_result_is_the_last_or_the_boxed_number(reply, right):
    assert ends_with_number(reply, "1203") is right


@pytest.mark.parametrize(
    ("reply", "answer", "right"),
    [
        ("On May 4, 1990.", "4 May 1990", True),
        ("In 1990.", "4 May 1990", True),
        ("On May 5, 1990.", "4 May 1990", False),
        ("It was Guterres.", "António Guterres", True),
        ("It was Golden Bay.", "Hudson Bay", False),
        ("No, it was Bannister.", "no", True),
        ("Yes, and there is no doubt of it.", "No", False),
        ("The mile was run.", "the four-minute mile", False),
    ],
)
def test_an_answer_is_matched_as_a_person_would(reply, answer, right):
    assert gives_answer(reply, [answer], "Who ran the mile?") is right


@pytest.mark.parametrize(
    ("body", "right"), [("return 2 * x", True), ("return x", False), ("exit(0)", False), ("while True: pass", False)]
)
def test_code_passes_only_by_getting_through_its_tests(monkeypatch, body, right):
    monkeypatch.setattr(code, "TEST_TIMEOUT_S", 10 if right else 1)
    assert code.passes(f"Here:\n```python\ndef f(x):\n    {body}\n```\nDone.", "assert f(2) == 4") is right


def test_a_worked_answer_is_judged_by_its_result():
    scenario = answers.scenario_of(Row({"question": "How many eggs?", "answer": "2 * 9 = 18 eggs\n#### 18"}, "row 1"))
    assert [scenario.check(reply) for reply in ("Twice nine makes 18.", "2 * 9 = 18 eggs, so 20.")] == [[], ["wrong"]]


def test_a_real_model_is_scored_and_timed(small_settings, tmp_path):
    rows = [{"question": "What is the capital of France?", "answers": [city]} for city in ("Paris", "Zanzibar")]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (result,) = records("eval", "answers", "--data", tmp_path / "rows.jsonl")
    assert result["metrics"]["right"] == 0.5
    assert result["metrics"]["seconds"] > 0


def rows_file(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_one_command_calibrates_a_model(endpoint, tmp_path, monkeypatch):
    """The endpoint is sure only when it is right."""

    def post(path, request):
        endpoint.requests.append(request)
        knows = "even" in request["messages"][0]["content"]
        return [("Oslo." if knows else "Lima.", -0.1 if knows else -2.0)]

    endpoint.post = post
    monkeypatch.delenv("GRICE_PLAIN")
    kinds = ["even", "odd"] * 12
    rows = rows_file(
        tmp_path / "a.jsonl", [{"question": f"Where is the {one} bridge?", "answer": "Oslo"} for one in kinds]
    )
    assert records("ask", "Where is the odd bridge?")[0]["calibrated"] is False
    assert "at least 20" in failure("calibrate", "--data", rows, "--limit", 5)
    (fitted,) = records("calibrate", "--data", rows)
    assert (fitted["model"], fitted["right"], fitted["auroc"]) == ("fake", 12, 1)
    (result,) = records("eval", "confidence", "--data", rows, "--limit", 6)
    assert [result["metrics"][name] for name in ("wrong_as_fact", "right_stated", "auroc")] == [0, 1, 1]
    assert result["baselines"]["wrong_as_fact"]["plain"] > 0
    assert result["counts"]["calibration_error"] == 6


def test_an_endpoint_that_refuses_logprobs_still_answers(endpoint, monkeypatch):
    monkeypatch.delenv("GRICE_PLAIN")
    endpoint.replies[:] = [(400, {"error": {"message": "Logprobs is not enabled for this model"}}), ["Jane Austen."]]
    (reply,) = records("ask", "Who wrote Emma?")
    assert (reply["reply"], reply["basis"], reply["confidence"]) == ("Jane Austen.", "model", None)
    assert ["logprobs" in request for request in endpoint.requests] == [True, False]
    assert "no log-probabilities" in failure("calibrate")


def test_sources_and_the_matcher_are_measured(endpoint, tmp_path):
    filler = " ".join(f"Clause {number} is about the garden." for number in range(200))
    asked = {"How much is the deposit?": ["950 pounds"], "What is the landlord's name?": []}
    rows = [
        {"title": "Lease", "passage": passage, "question": question, "answers": answers}
        for passage, (question, answers) in zip(["The deposit is 950 pounds.", filler], asked.items(), strict=True)
    ]
    (result,) = records("eval", "sources", "--data", rows_file(tmp_path / "a.jsonl", rows))
    assert (result["metrics"]["right"], result["metrics"]["declined"], endpoint.requests) == (1, 1, [])
    replies = [{"reply": "It was Austen.", "correct": True}, {"reply": "Mary Shelley", "correct": False}]
    rows = [{"question": "Who wrote Emma?", "answers": ["Jane Austen"], "replies": replies}]
    (result,) = records("eval", "matcher", "--data", rows_file(tmp_path / "b.jsonl", rows))
    assert (result["metrics"], result["baselines"]) == ({"accuracy": 1}, {"accuracy": {"substring": 0.5}})
