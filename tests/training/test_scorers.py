import pytest
from scipy.special import expit

from chatbot.summarization.checking import exchanges
from training.pragmatics.scorers import Verdict, fit


@pytest.mark.parametrize("ceiling", [1, 0.9])
def test_the_weights_that_made_the_verdicts_are_found_again(ceiling):
    points = [step / 10 for step in range(-20, 20)]
    rated = [Verdict({"x": x}, ceiling * expit(0.5 + 2 * x)) for x in points]
    chosen = [Verdict({"y": y}, expit(-y), rival={"y": 0}) for y in points]
    assert fit([*rated, *chosen], {}, 1e-6, ceiling) == pytest.approx({"bias": 0.5, "x": 2, "y": -1}, abs=0.01)


def test_no_fault_can_raise_a_score_and_one_never_seen_keeps_its_prior():
    verdicts = [Verdict({"padding": 1}, 1, 50), Verdict({}, 0, 50)]
    weights = fit(verdicts, {"padding": -1, "loop": -6}, 1)
    assert (weights["padding"], weights["loop"]) == (0, -6)


@pytest.mark.parametrize(
    ("sentence", "wrong"),
    [
        ("Al lends Bo Al's tent.", "Bo lends Al Bo's tent."),
        ("Bo is late.", "Al is late."),
        ("Al and Bo will camp.", None),
        ("Alice is late.", None),
    ],
)
def test_names_are_swapped_only_where_that_changes_the_meaning(sentence, wrong):
    assert next(exchanges(sentence, ["Al", "Bo"]), None) == wrong
