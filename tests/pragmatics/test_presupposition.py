import pytest
from hypothesis import given

from pragmatics.annotate.presupposition import find_presuppositions
from pragmatics.text.sentences import segment
from tests.pragmatics.typed_text import texts


def stated(text):
    return [(found.kind, found.statement) for found in find_presuppositions(segment(text))]


@pytest.mark.parametrize(
    ("text", "kind", "statement"),
    [
        ("I stopped smoking", "change of state", "I used to smoke."),
        ("Did Mary quit drinking coffee last year?", "change of state", "Mary used to drink coffee."),
        ("please stop using emojis", "change of state", "You have been using emojis."),
        ("my laptop keeps crashing what should i do", "change of state", "My laptop has been crashing."),
        ("it started to rain", "change of state", "It was not raining before."),
        ("my code still doesnt work", "change of state", "My code did not work before."),
        ("i no longer eat meat", "change of state", "I used to eat meat."),
        ("i dont work there anymore", "change of state", "I used to work there."),
        ("He's late again.", "iterative", "He has been late before."),
        ("i wont call the bank again", "iterative", "I have called the bank before."),
        ("im not smoking anymore", "change of state", "I used to smoke."),
        ("i regret selling my car", "factive", "I sold my car."),
        ("i didnt realize the store was closed", "factive", "The store was closed."),
        ("im glad that you came", "factive", "You came."),
        ("Untie the boat", "reversative", "The boat is tied."),
        ("Why did Rome fall?", "wh-question", "Rome fell."),
        ("why do spiders have six legs", "wh-question", "Spiders have six legs."),
        ("why did the stock market crash in 1929", "wh-question", "The stock market crashed in 1929."),
        ("why is sydney the capital of australia", "wh-question", "Sydney is the capital of Australia."),
        ("why wont my car start", "wh-question", "My car will not start."),
        ("who invented the airplane", "wh-question", "Someone invented the airplane."),
        ("how many moons does venus have", "wh-question", "Venus has moons."),
        ("my sister's car", "possessive", "I have a sister."),
        ("my sister's car is red", "possessive", "My sister has a car."),
        ("how do i unlock my phone", "reversative", "My phone is locked."),
        ("tell me when the Romans invaded Spain", "wh-question", "The Romans invaded Spain."),
        ("where is Ana's umbrella", "possessive", "Ana has an umbrella."),
    ],
)
def test_triggers(text, kind, statement):
    assert (kind, statement) in stated(text)


@pytest.mark.parametrize(
    "text", ["john didnt stop smoking", "has john stopped smoking", "If John stopped smoking, he would be well."]
)
def test_survives_negation_questions_and_conditions(text):
    assert stated(text) == [("change of state", "John used to smoke.")]


@pytest.mark.parametrize(
    "text",
    [
        "where is the bus stop",
        "i dont understand",
        "oh my god",
        "how do i boil an egg",
        "why not",
        "why dont you sit down",
        "i stopped to buy milk",
        "do you know if it rains",
        "does coffee raise your blood pressure",
        "unlock the secrets of sleep",
        "thanks again",
        "I'm sorry I can't.",
        'translate "I stopped smoking"',
        "i stopped smoking the doctor is glad",
    ],
)
def test_look_alikes_presuppose_nothing(text):
    assert stated(text) == []


def test_offsets_count_from_the_start_of_the_turn():
    (found,) = find_presuppositions(segment("Hello there. I stopped smoking."))
    assert (found.start, found.end, found.trigger) == (15, 22, "stopped")


@given(texts)
def test_any_text_gives_matching_spans_and_whole_sentences(text):
    for found in find_presuppositions(segment(text)):
        assert 0 <= found.start < found.end <= len(text)
        assert text[found.start : found.end] == found.trigger
        assert found.statement.endswith(".")
