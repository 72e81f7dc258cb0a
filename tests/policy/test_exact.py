"""Units, time zones and counts are exact, or are left to the model."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.messages import Attachment, Basis
from chatbot.tools.counting import count_text
from chatbot.tools.tool import ToolContext
from chatbot.tools.units import convert_units
from chatbot.tools.zones import time_zones
from tests.policy.conftest import moves

JULY = ToolContext([], [], datetime(2026, 7, 11, 14, 30, tzinfo=UTC), None)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Convert 5 miles to km", "5 miles is 8.04672 kilometers"),
        ("70F in C", "70 °F is about 21.1111 °C"),
        ("what is 32 degrees fahrenheit in celsius?", "32 °F is 0 °C"),
        ("-40 °C to °F", "-40 °C is -40 °F"),
        ("How many feet are in a mile?", "1 mile is 5,280 feet"),
        ("how many ounces in a cup", "1 cup (US) is 8 fluid ounces (US)"),
        ("5'11\" in cm", "5 feet 11 inches is 180.34 centimeters"),
        ("1/2 cup in ml", "1/2 cup (US) is about 118.294 milliliters"),
        ("100 km/h in mph", "100 kilometers per hour is about 62.1371 miles per hour"),
        ("2 acres in square metres", "2 acres is about 8,093.71 square meters"),
        ("1 light year in km", "1 light year is about 9,460,730,472,581 kilometers"),
        ("1 GB in MB", "1 gigabyte (decimal) is 1,000 megabytes (decimal)"),
    ],
)
def test_units(question, answer):
    assert " is ".join(convert_units(JULY, question)) == answer


@pytest.mark.parametrize(
    "question",
    [
        *("how many days in a year", "10 pounds in dollars", "3 pm in est", "5 kg in litres", "1 Gb in MB"),
        *("how many bars in a beat", "a day in the life", "1/0 cup in ml", "5 km and 3 miles in feet"),
        *("how many gallons in a barrel", "how many quarters in a pound", "-5 ft 6 in cm"),
    ],
)
def test_what_has_no_one_conversion_is_left(question):
    assert convert_units(JULY, question) is None


@given(st.integers(2, 10**9))
def test_whole_results_keep_every_digit(kilometres):
    assert convert_units(JULY, f"{kilometres} km in m")[1] == f"{1000 * kilometres:,} meters"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("time in japan", "In Japan it is 23:30 on Saturday, 11 July 2026 (Asia/Tokyo)."),
        ("what time is 5pm PST in UK time?", "is 01:00 on Sunday, 12 July 2026 in Europe/London."),
        ("If it's 12am in New York, what time is it in Paris?", "is 06:00 on Saturday, 11 July 2026 in Europe/Paris."),
        ("time difference between London and Kathmandu", "Asia/Kathmandu is 4 hours and 45 minutes ahead of"),
    ],
)
def test_time_zones(question, answer):
    assert answer in time_zones(JULY, question)


def test_a_place_or_a_time_that_is_not_one_is_left():
    for question in (
        "what time is it in the usa",
        "25:00 utc in tokyo",
        "13pm utc in tokyo",
        "time in georgia",
        "time in san juan",
    ):
        assert time_zones(JULY, question) is None
    clocks_go_forward = ToolContext([], [], datetime(2026, 3, 29, 12, tzinfo=UTC), None)
    assert time_zones(clocks_go_forward, "2:30am Berlin in Tokyo") is None


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many r's are in strawberry?", "The letter “r” is in “strawberry” 3 times."),
        ("How many times does the letter t appear in 'Tent'?", "The letter “t” is in “Tent” 2 times."),
        ("How many letters does the word naïve have?", "“naïve” has 5 letters."),
        ("How many words are in this sentence: The cat sat.", "“The cat sat.” has 3 words."),
        ("How many letters are in the alphabet?", None),
        ("how many letters in greek", None),
        ("How many letters in hiragana?", None),
        ("How many characters in this: are you ok?", "“are you ok?” has 11 characters, counting spaces."),
        ("How many words in Hamlet?", None),
        ('How many words are in "War and Peace"?', None),
    ],
)
def test_counts(question, answer):
    assert count_text(JULY, question) == answer


def test_a_computed_reply_says_so_and_asks_no_model(chat):
    reply = chat.ask("How many words are in this file?", attachments=(Attachment("a.txt", "one two\nthree"),))
    assert (reply.content, reply.grounds.basis, reply.grounds.confidence) == ("a.txt has 3 words.", Basis.COMPUTED, 1)
    reply = chat.ask("3 kg in grams")
    assert (reply.content, moves(reply), chat.asked) == ("3 kilograms is 3,000 grams.", ["units"], [])
    assert [call.name for call in reply.notes.tool_calls] == ["convert_units"]
