from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pragmatics.grounding.arithmetic import answered_sum, stated_sums, work_out
from pragmatics.results import Span


def whole(text):
    return Span(0, len(text), text)


def verdicts(text):
    return [found.right for found in stated_sums(whole(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("So 17 × 23 = 391.", [True]),
        ("So 17 x 23 = 381.", [False]),
        ("12 plus 30 is 43", [False]),
        ("15% of 80 is 12.", [True]),
        ("$1,200 / 12 = $100 a month", [True]),
        ("10 / 3 = 3.33", [True]),
        ("10 / 3 = 3.5", [False]),
        ("(2 + 3) * 4 = 20 and 2 + 3 * 4 = 20", [True, False]),
        ("22 / 7 is about 3", [True]),
        ("1 / 4 = 25%", [True]),
        ("Solve 2x + 3 - 1 = 8.", []),
        ("The final score of 3-1 is 2 better.", []),
        ("7 / 2 = 3 remainder 1", []),
        ("1 / 0 = 5", []),
        ("No, 2 + 2 = 5 is false.", []),
        ("9 times 9 is 9 squared.", []),
        ("In binary, 1 + 1 = 10.", []),
        ("It prints 0.1 + 0.2 = 0.30000000000000004", [True]),
    ],
)
def test_stated_sums_are_checked(text, expected):
    assert verdicts(text) == expected


@given(st.integers(0, 10**6), st.sampled_from("+*"), st.integers(0, 10**6), st.integers(-3, 3))
def test_only_the_true_result_is_right(left, sign, right, error):
    value = left + right if sign == "+" else left * right
    assert verdicts(f"Then {left:,} {sign} {right} = {value + error}, you see.") == [error == 0]


@pytest.mark.parametrize("expression", ["9**9**9", "2**100**100", "1/0", "((1+", "1 if 1 else 2", "len('a')"])
def test_huge_and_malformed_expressions_have_no_value(expression):
    assert work_out(expression) is None


def test_decimals_are_exact():
    assert work_out("0.1 + 0.2") == Fraction(3, 10)


def test_a_bare_answer_is_checked_against_the_question():
    wrong = answered_sum("whats 14 times 12", whole("That comes to 158."))
    assert (wrong.right, wrong.text, wrong.correction) == (False, "158", "14 times 12 is 168")
    assert answered_sum("whats 14 times 12", whole("168")).right
    assert answered_sum("whats 14 times 12", whole("I would multiply 14 by 12.")) is None
