import pytest
from hypothesis import given

from pragmatics.annotate.scalars import find_scalars
from pragmatics.text.sentences import segment
from tests.pragmatics.typed_text import texts


@pytest.mark.parametrize(
    ("text", "word", "suggests"),
    [
        ("some of the tests passed", "some", "not all"),
        ("Most people like it.", "Most", "not all"),
        ("it sometimes crashes", "sometimes", "not always"),
        ("it might rain", "might", "not certainly"),
        ("i tried to call her", "tried to", "not successfully"),
        ("you can have tea or coffee", "or", "not both"),
        ("the soup is warm", "warm", "not hot"),
    ],
)
def test_a_weak_word_denies_the_strong_one(text, word, suggests):
    assert [(found.text, found.suggests) for found in find_scalars(segment(text))] == [(word, suggests)]


@pytest.mark.parametrize(
    "text",
    [
        "some of them, in fact all, passed",
        "Some of them passed. In fact all did.",
        "you can have tea or coffee or both",
        "i didnt read some of them",
        "did some of them pass",
        "if some of them fail call me",
        "give me some tips",
        "i have some questions",
        "it is the most useful one",
        "thats ok",
        "the may holiday is near",
    ],
)
def test_nothing_is_suggested(text):
    assert find_scalars(segment(text)) == ()


@given(texts)
def test_any_text_gives_matching_spans(text):
    for found in find_scalars(segment(text)):
        assert 0 <= found.start < found.end <= len(text)
        assert text[found.start : found.end] == found.text
