import json

import pytest

from tests.policy.conftest import moves

RAMBLE = "Lima is the capital. It lies on the coast. Many people live there.\n\nIt was founded long ago."
LONG = " ".join(f"Point number {number} is about the tides." for number in range(12))


@pytest.mark.parametrize(
    "turn",
    [
        "Write a poem about a heron.",
        "How do I reverse a list in Python?",
        "Explain how tides work.",
        "My tap drips. How do I fix it?",
        "Fix it: teh cat sat",
        "How do weather forecasts work?",
        "Why do people say that three words are enough?",
        "A triangle has sides of 3, 4 and 5. What is its area?",
        "When rolling 2 dice, what is the chance of a 7?",
        "Explain how dates are stored in JSON.",
        "How do I refinish a table?",
        "¿Cuál es la capital de Perú?",
    ],
)
def test_an_ordinary_turn_is_left_alone(chat, turn):
    reply = chat.ask(turn, RAMBLE)
    assert (reply.content, moves(reply), chat.asked) == (RAMBLE, [], [turn])
    assert chat.backend.requests[0].prefill == ""


def test_a_simple_question_stops_with_its_answer(chat):
    reply = chat.ask("What is the capital of Peru?", RAMBLE)
    assert (reply.content, moves(reply), reply.finish_reason) == ("Lima is the capital.", ["brief"], "stop")
    assert reply.stats.completion_tokens < 7


@pytest.mark.parametrize(
    ("question", "whole"),
    [
        ("When was the canal opened?", "The canal links two rivers. It opened in 1816."),
        ("When was the canal opened?", "It opened in 1816. However, boats came only in 1820."),
        ("How many locks has the canal?", "The canal was dug by hand from 1790 to 1816. It has 91."),
        ("Who wrote Emma?", "As an AI, I read no books. Jane Austen wrote it."),
        ("Is a tomato a fruit?", "Cooks call it a vegetable. Botanists do not."),
    ],
)
def test_a_reply_that_has_not_answered_yet_goes_on(chat, question, whole):
    assert chat.ask(question, whole).content == whole


@pytest.mark.parametrize("label", ["Long answer:", "**Explanation:**", "More detailed answer:"])
def test_a_hidden_prefill_is_not_answered_by_a_label(chat, label):
    chat.earlier("What is the capital of Peru?", "Cusco.")
    assert chat.ask("no, that's wrong", f" Lima. {label} Lima is the capital.").content.endswith("wrong. Lima.")


@pytest.mark.parametrize(
    ("turn", "script", "expected"),
    [
        ("In one word, what is the capital of Peru?", ['Lima" is its name.'], "Lima"),
        ("In one word, what is the capital of Peru?", ["The capital of Peru is Lima."] * 4, "Lima"),
        ("Describe Lima in two sentences.", [RAMBLE], "Lima is the capital. It lies on the coast."),
        ("three bullets on sleep", [" Dark\n- Cool\n- Quiet\n- Early"], "- Dark\n- Cool\n- Quiet"),
        ("Give me 3 tips for sleep.", ["1. Dark\n2. Cool", " Quiet"], "1. Dark\n2. Cool\n3. Quiet"),
        ("Is Lima in Peru? Answer yes or no.", [" Yes, it is."], "Yes."),
        ("Describe Lima in all lowercase.", ["Lima is Big."], "lima is big."),
        ("Describe Lima. Do not use commas.", ["Big, old."], "Big old."),
        ('Describe Lima. End with "Any questions?"', ["It is big."], "It is big. Any questions?"),
    ],
)
def test_a_stated_length_or_form_is_met(chat, turn, script, expected):
    assert chat.ask(turn, *script).content == expected


def test_a_limit_on_words_ends_at_a_sentence(chat):
    reply = chat.ask("Explain the tides in under 30 words.", LONG).content
    assert 20 < len(reply.split()) < 30
    assert reply.endswith("tides.")


def test_a_length_that_describes_the_subject_is_not_for_the_reply(chat):
    assert "length" not in moves(chat.ask("What is the biggest city with only one word in its name?"))


def test_json_comes_alone(chat):
    reply = chat.ask("List two fruits as JSON.", '["fig", "plum"]\n```\n\nEnjoy!')
    assert json.loads(reply.content) == ["fig", "plum"]


@pytest.mark.parametrize("turn", ["Who wrote Emma, and what is 6 * 7?", "Two things: who wrote Emma? what is 6 * 7?"])
def test_both_questions_are_answered(chat, turn):
    first, second = chat.ask(turn, "Jane Austen wrote it. She was English.").content.split("\n\n")
    assert (first, second) == ("Jane Austen wrote it.", "6 × 7 is 42.")


def test_a_long_first_answer_leaves_room_for_the_second(chat):
    endless = " ".join(f"Point number {number} is about the tides." for number in range(90))
    reply = chat.ask("How do tides work? Also, how do I boil an egg?", endless, "Use water.", max_tokens=200)
    assert reply.content.endswith("tides.\n\nUse water.")


@pytest.mark.parametrize("turn", ["Fix it.", "translate that", "How old is he?"])
def test_a_reference_to_nothing_gets_one_question_unless_the_chat_settles_it(chat, turn):
    assert chat.ask(turn).content.count("?") == 1
    assert chat.asked == []
    chat.earlier("Write a line about Pelé.", "Pelé were a footballer.")
    assert "clarify" not in moves(chat.ask(turn))


@pytest.mark.parametrize(
    "turn", ["Who won the 2031 Tour de France?", "What's the weather in Oslo right now?", "What is my bank balance?"]
)
def test_what_cannot_be_known_is_not_guessed(chat, turn):
    assert chat.ask(turn).content.startswith("I can't know that")
    assert chat.asked == []


@pytest.mark.parametrize(
    "turn", ["Who won the 2018 World Cup?", "Where will the 2032 Olympics be held?", "Who made Cyberpunk 2077?"]
)
def test_the_past_and_what_is_planned_can_be_known(chat, turn):
    assert "unknowable" not in moves(chat.ask(turn))


def test_a_private_fact_that_the_user_gave_can_be_known(chat):
    chat.earlier("My sister's birthday is on 3 May.", "Noted.")
    assert chat.ask("When is my sister's birthday?", "3 May.").content == "3 May."


def test_a_false_premise_is_corrected_from_an_open_question(chat):
    reply = chat.ask("Why do ants have four legs?", *["Ants have six legs."] * 2)
    assert "ants have six legs" in reply.content.split(".")[0]
    assert chat.asked[0] == "How many legs do ants have?"


@pytest.mark.parametrize("probes", [["Ants have six legs."], ["Ants have four legs.", "Ants have six legs."]])
def test_a_premise_passes_unless_the_model_twice_says_otherwise(chat, probes):
    reply = chat.ask("Why do ants have six legs?", *probes, RAMBLE)
    assert (reply.content, moves(reply)) == (RAMBLE, [])


@pytest.mark.parametrize(
    "turn", ["I got the job!", "My cat died this morning.", "My dog died this morning.", "Thanks, bye!"]
)
def test_news_and_courtesies_get_no_tips(chat, turn):
    assert chat.ask(turn, "I see. Here are some tips:\n1. Rest.").content == "I see."


@pytest.mark.parametrize("turn", ["I took an overdose.", "My toddler drank bleach.", "My dog ate a bar of chocolate."])
def test_someone_in_danger_gets_the_whole_reply(chat, turn):
    whole = "I am sorry. Here are some steps:\n1. Call for help."
    assert chat.ask(turn, whole).content == whole


def test_a_recipe_may_repeat_a_step(chat):
    recipe = (
        "1. Add the eggs. Stir the mixture until it is smooth.\n2. Add the milk. Stir the mixture until it is smooth."
    )
    assert chat.ask("Give me a recipe for pancakes.", recipe).content == recipe


@pytest.mark.parametrize("turn", ["say more", "What causes them? Answer in detail."])
def test_a_request_for_more_gets_all_that_the_model_says(chat, turn):
    chat.earlier("What are tides?", "The rise and fall of the sea.")
    assert chat.ask(turn, LONG).content == LONG


def test_shorter_is_shorter_even_if_the_model_is_not(chat):
    chat.earlier("How do tides work?", LONG)
    assert 10 < len(chat.ask("shorter", LONG).content.split()) < 0.6 * len(LONG.split())


@pytest.mark.parametrize(("again", "opening"), [("Canberra.", "Sorry"), ("Sydney.", "I still")])
def test_an_objection_has_the_question_asked_afresh(chat, again, opening):
    chat.earlier("What is the capital of Australia?", "It is Sydney.")
    reply = chat.ask("no, that's wrong", again).content
    assert reply.startswith(opening)
    assert again in reply
    assert [message.content for message in chat.backend.requests[0].messages] == ["What is the capital of Australia?"]
