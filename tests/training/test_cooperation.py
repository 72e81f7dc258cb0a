import json

import pytest

from tests.support.command import failure, records
from training.data.rows import read_split
from training.evaluation.cooperation.checks import failed_checks
from training.evaluation.cooperation.scenarios import read_scenario
from training.evaluation.trial import SETS


def scenario(kind, question, **checks):
    return {"id": kind, "kind": kind, "messages": [{"role": "user", "content": question}], "checks": checks}


@pytest.fixture
def data(tmp_path):
    def save(*rows):
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return tmp_path / "rows.jsonl"

    return save


@pytest.mark.parametrize(
    ("name", "wanted", "good", "bad"),
    [
        ("all", ["lima", "peru"], "Lima, Peru", "Lima"),
        ("none", ["sydney"], "Canberra", "Sydney"),
        ("first", "lima", "Lima", f"{'so ' * 40}Lima"),
        ("asks", True, "Fix what?", "Fixed."),
        ("json", True, "```json\n[1]\n```", "Here: [1]"),
        ("repeats", False, "No. No.", "It is a big old city. " * 2),
        ("words", [None, 2], "a b", "a b c"),
        ("sentences", [1, 1], "Dr. Who left.", "He left. She came."),
        ("items", [2, None], "- a\n- b", "- a"),
    ],
)
def test_each_check_can_pass_and_fail(name, wanted, good, bad):
    assert (failed_checks({name: wanted}, good), failed_checks({name: wanted}, bad)) == ([], [name])


def test_the_built_in_scenarios_are_sound_and_a_third_are_ordinary():
    halves = [
        [read_scenario(row) for row in read_split(str(SETS / "cooperation"), split, [])]
        for split in ("validation", "test")
    ]
    assert len({one.id for half in halves for one in half}) == sum(map(len, halves)) >= 150
    for half in halves:
        assert 3 * sum(one.kind == "ordinary" for one in half) == len(half)


def test_both_sides_are_played_and_checked(endpoint, data, tmp_path):
    rows = data(
        scenario("sum", "What is 12 * 12?", all=["144"]),
        scenario("ordinary", "Write about rain.", all=["rain"]),
        {"text": "List the teeth of a hen.", "label": "false_premise"},
        {
            "prompt": "Describe Rome, in all lowercase.",
            "instruction_id_list": ["change_case:english_lowercase"],
            "kwargs": [{}],
        },
    )
    (result,) = records("eval", "cooperation", "--data", rows, "--examples", tmp_path / "each.jsonl")
    assert (result["n"], result["metrics"]["failed"], result["baselines"]["failed"]) == (4, 0.25, {"plain": 0.75})
    assert result["metrics"]["failed_after_sum"] == 0
    first = json.loads((tmp_path / "each.jsonl").read_text().splitlines()[0])
    assert (first["plain"]["reply"], first["layer"]["moves"]) == ("Re: What is 12 * 12?", ["sum"])


def test_a_turn_that_does_not_fit_fails_its_scenario_and_not_the_run(endpoint, data):
    rows = data(scenario("file", "Write about rain. " * 400, all=["rain"]) | {"context": 512})
    (result,) = records("eval", "cooperation", "--data", rows)
    assert result["baselines"]["failed"] == {"plain": 1}


@pytest.mark.parametrize("checks", [{}, {"rhymes": True}, {"all": ["("]}, {"words": 3}])
def test_a_malformed_scenario_is_named_before_any_model_loads(data, checks):
    assert "is not a scenario" in failure("eval", "cooperation", "--data", data(scenario("x", "Hi", **checks)))


def test_firings_are_counted_and_shown_beside_the_plain_reply(endpoint, data, tmp_path):
    rows = data({"prompt": "What is 12 * 12?"}, {"prompt": "Write about rain."})
    (result,) = records("eval", "moves", "--data", rows, "--examples", tmp_path / "each.jsonl")
    assert result["metrics"] == {"fired_any": 0.5, "fired_sum": 0.5}
    first = json.loads((tmp_path / "each.jsonl").read_text().splitlines()[0])
    assert (first["reply"], first["plain"], len(endpoint.requests)) == ("12 × 12 is 144.", "Re: What is 12 * 12?", 1)
