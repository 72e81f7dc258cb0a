"""Sums and dates, which the model is never asked for."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Conversation, Settings, Store
from tests.policy.conftest import NOW, Chat, moves
from tests.support.scripted import ScriptedBackend


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what's 17 x 23", "17 × 23 is 391."),
        ("What is 2 + 3 * (4 - 1)?", "is 11."),
        ("My invoice is late. What is 31 times 12?", "is 372."),
        ("twelve times twelve", "is 144."),
        ("What's 15% of $80?", "is $12"),
        ("What is 0.1 + 0.2? Just the number.", "0.3"),
        ("What is 80 + 15%?", "92"),
        ("What is 1/2 ÷ 1/4?", "is 2."),
        ("square root of 2", "about 1.414"),
        ("what is 5 / 0", "undefined"),
        ("What day is it tomorrow?", "Tomorrow is Thursday, 12 March 2026."),
        ("what's the date today", "Wednesday, 11 March 2026"),
        ("What date is it a week on Monday?", "23 March 2026"),
        ("What day of the week was 4 July 1976?", "4 July 1976 was a Sunday."),
        ("How many days until April 1st?", "21 days"),
        ("How many days since March 2?", "9 days"),
        ("my library book is due back in 21 days, what date is that", "is Wednesday, 1 April 2026"),
        ("we leave in two weeks - so what day will it be?", "25 March 2026"),
        ("I ordered it 10 days ago; what date was it?", "was Sunday, 1 March 2026"),
        ("Is today Friday?", "No, today is Wednesday"),
        ("What time is it?", "14:30"),
        ("what time is it in Tokyo", "In Tokyo it is"),
        ("It's noon in Sydney. What time is it in Paris?", "is 02:00"),
        ("My call is at 9am Oslo time, when is that in Tokyo?", "is 17:00"),
    ],
)
def test_it_is_computed(chat, question, answer):
    assert answer in chat.ask(question).content
    assert chat.asked == []


@pytest.mark.parametrize(
    "question",
    [
        "What happened on 9/11?",
        "What is 101 + 11 in binary?",
        "Why is 2 + 2 four?",
        "What is 9 ** 9 ** 9 ** 9?",
        "__import__('os').getpid() + 1",
        "What should I cook tomorrow?",
        "If today is Monday, what day is it tomorrow?",
        "What day of the week is 30 February?",
        "it's due in 21 days not counting weekends, what date is that",
        "the rent is due 5 days after payday, what date is that",
        "she was born a year before the war, what year was it",
        "What is the best way to spend my time in Paris?",
    ],
)
def test_what_only_looks_computable_goes_to_the_model(chat, question):
    assert chat.ask(question, *["Hmm."] * 3).content.endswith("Hmm.")


def test_a_range_that_answers_a_question_is_no_subtraction(chat):
    chat.earlier("Plan a dinner party.", "How many guests will come?")
    assert chat.ask("10-12", "Noted.").content == "Noted."


def test_a_corrected_sum_is_computed_afresh(chat):
    chat.ask("What is 12 * 13?")
    assert "168" in chat.ask("no, I meant 12 * 14").content


@given(st.integers(0, 10**6), st.integers(0, 10**6), st.integers(2, 3000))
def test_products_and_days_ahead_are_exact(reader, first, second, days):
    with Store() as store:
        chat = Chat(Conversation(store), ScriptedBackend(), Settings(), reader)
        assert chat.ask(f"What is {first} * {second}?").content.replace(",", "").endswith(f" {first * second}.")
        day = NOW + timedelta(days)
        assert f"{day:%A}, {day.day} {day:%B %Y}" in chat.ask(f"What is the date in {days} days?").content


def test_a_slip_in_the_models_working_is_mended_before_it_is_shown(chat):
    reply = chat.ask("I have 14 crates of 36 eggs. How many eggs is that?", "That is 14 * 36 = 494 eggs.", " eggs.")
    assert reply.content == "That is 14 * 36 = 504 eggs."
    assert chat.backend.requests[1].prefill.endswith("= 504")
    assert moves(reply) == ["sum"]
