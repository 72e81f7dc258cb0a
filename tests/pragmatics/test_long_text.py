"""Each of these takes a fraction of a second, and minutes if time grows with the square of the length."""

import pytest

from pragmatics.constraints.lengths import stated_lengths
from pragmatics.grounding.arithmetic import answered_sum, in_digits
from pragmatics.results import Span
from pragmatics.text.sentences import segment

pytestmark = pytest.mark.timeout(20)


def test_a_run_of_tildes_that_opens_no_fence():
    assert segment("~" * 200_000 + "`")[-1].text.endswith("`")


def test_a_run_of_stars_in_an_answer():
    assert answered_sum("whats 2 + 3", Span(0, 0, "*" * 200_000 + " It is **5**.")).right


def test_many_stated_lengths():
    assert len(list(stated_lengths("Say it in 3 words. " * 10_000))) == 10_000


def test_a_spelt_number_too_large_to_print():
    assert in_digits("one" + " billion" * 20 + " hundred" * 3000).endswith(" hundred")
    assert in_digits("two hundred thousand and five") == "200005"
