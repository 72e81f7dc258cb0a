import pytest

from pragmatics.text.language import english_share, is_english


@pytest.mark.parametrize(
    "text",
    ["hi", "thx", "wat is teh captial of peru", "Who was Friedrich Dürrenmatt?", "kubectl rollout keeps failing", "no"],
)
def test_typos_names_and_jargon_are_english(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Wie spät ist es?",
        "hola, como estas",
        "Quelle est la capitale du Pérou ?",
        "今日は雨ですか",
        "Сколько сейчас времени?",
        "आज बारिश है",
        "habari yako rafiki yangu mpendwa",
    ],
)
def test_other_languages_are_not(text):
    assert not is_english(text)


def test_a_list_of_rare_words_is_english():
    assert is_english("Cumin, coriander, cardamom, cloves, nutmeg and peppercorns.")


def test_code_and_numbers_are_in_no_language():
    assert english_share("```\nfoo(bar)\n```") is None
    assert english_share("42") is None
