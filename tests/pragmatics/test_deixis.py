from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pragmatics.annotate.deixis import find_deixis
from pragmatics.dialogue import Role, Utterance
from pragmatics.text.sentences import segment
from tests.pragmatics.typed_text import texts

NOW = datetime(2026, 3, 4, 9, 30)  # a Wednesday


def pointed(text, *earlier, now=NOW, role=Role.USER, has_evidence=False):
    history = [Utterance((Role.USER, Role.ASSISTANT)[place % 2], said) for place, said in enumerate(earlier)]
    spoken = [sentence for sentence in segment(text) if sentence.worded]
    return {
        found.text: found.referent for found in find_deixis(spoken, Utterance(role, text), history, now, has_evidence)
    }


def test_speaker_and_hearer_follow_the_role():
    assert pointed("I'm sure you know") == {"I": "the user", "you": "the assistant"}
    assert pointed("I told you", role=Role.ASSISTANT) == {"I": "the assistant", "you": "the user"}


def test_third_persons_need_one_antecedent():
    assert pointed("when did she die", "who was Marie Curie", "Marie Curie was a physicist.") == {"she": "Marie Curie"}
    assert pointed("where do they live", "tell me about pandas", "Pandas eat bamboo.") == {"they": "pandas"}
    assert "He" not in pointed("I met Tom and Bill. He waved.")
    assert pointed("how tall is it", "where is the Eiffel Tower", "In Paris.") == {"it": "the Eiffel Tower"}
    assert "it" not in pointed("the cup fell on the plate and it broke")


@pytest.mark.parametrize(
    ("text", "pointer"),
    [
        ("when did she die", "she"),
        ("Did he win the election?", "he"),
        ("which team does he play for", "he"),
        ("Hi! Can you fix it?", "it"),
        ("translate that", "that"),
        ("Summarize this article.", "this article"),
        ("Correct the following sentence.", "the following sentence"),
    ],
)
def test_words_with_nothing_to_stand_for_are_unresolved(text, pointer):
    assert pointed(text)[pointer] is None


@pytest.mark.parametrize(
    "text",
    [
        "Is the following sentence correct? She don't like tea.",
        "Is this sentence right? He go there.",
        "fix the grammar: she dont like it",
        "She don't like tea. Is that correct?",
        "Is this correct? She don't like tea.",
        "Is it right to say she don't like tea?",
        "Which is right, he or him?",
        "i finally finished it my thesis is done",
        "What does the word they mean?",
        "I finally finished it, my thesis is done!",
        "It arrived! The parcel was early.",
        "When she got home, Ana slept.",
        "My advisor is turning 60, and I want a song for her birthday.",
    ],
)
def test_mentioned_words_and_those_whose_referent_may_be_in_the_turn_are_not_unresolved(text):
    assert None not in pointed(text).values()


def test_a_mentioned_pronoun_takes_no_antecedent():
    found = pointed("Is the following correct? She don't like tea.", "who was Marie Curie", "A physicist.")
    assert found == {"the following": "the text that follows"}


def test_places():
    assert pointed("whats the weather here", "im in porto", "Nice.") == {"here": "Porto"}
    assert pointed("any cafes nearby") == {"nearby": None}
    assert pointed("im going to Paris, whats good there")["there"] == "Paris"
    assert pointed("whats good there", "To Spain", "Nice.")["there"] == "Spain"


@pytest.mark.parametrize(
    ("text", "referent"),
    [
        ("today", "2026-03-04"),
        ("tomorrow", "2026-03-05"),
        ("the day after tomorrow", "2026-03-06"),
        ("last night", "2026-03-03"),
        ("next Friday", "2026-03-06"),
        ("last wednesday", "2026-02-25"),
        ("in 3 days", "2026-03-07"),
        ("two weeks ago", "2026-02-18"),
        ("3 months ago", "2025-12"),
        ("next week", "2026-03-09/2026-03-15"),
        ("last year", "2025"),
        ("right now", "2026-03-04T09:30"),
        ("a few days ago", None),
        ("9999 years ago", None),
    ],
)
def test_times_come_from_the_clock(text, referent):
    assert pointed(text) == {text: referent}


def test_a_weekday_in_a_story_is_not_the_coming_one():
    assert "On Monday" not in pointed("On Monday we walked to the lake")


def test_it_is_no_person():
    assert pointed("my sister Ana called. is it late or is it broken").get("it") != "my sister Ana"


def test_discourse():
    chat = ("name two fruits", "1. **Apple**: crisp\n2. Pear")
    assert pointed("Fix it.") == {"it": None}
    assert pointed("Fix it.", *chat) == {"it": "the last reply"}
    assert pointed("shorten your last answer", *chat) == {"your last answer": "the last reply"}
    assert pointed("describe the first one", *chat) == {"the first one": "Apple"}
    assert pointed("describe the third one", *chat) == {"the third one": None}
    assert pointed("Fix this.\n```\nx = 1\n```", *chat) == {"this": "the pasted text"}
    assert pointed("summarize this", has_evidence=True) == {"this": "the attached file"}
    assert pointed("my laptop died, how to fix it")["it"] == "my laptop"


@pytest.mark.parametrize(
    "text",
    [
        "it's raining",
        "is it true that cats purr",
        "what time is it",
        "it is hard to sleep",
        "there is a cat",
        "how many planets are there",
        "the dog that barked",
        "here is a poem",
        "the last day of school",
        "how many hours are in a day",
    ],
)
def test_not_deictic(text):
    assert pointed(text) == {}


def test_looks_back_a_bounded_distance():
    assert pointed("any cafes nearby", "I'm in Porto", *["Fine."] * 5000) == {"nearby": None}


@given(texts, st.lists(texts, max_size=3), st.datetimes())
def test_any_text_gives_matching_spans(text, earlier, now):
    history = [Utterance(Role.USER, said) for said in earlier]
    for found in find_deixis(segment(text), Utterance(Role.USER, text), history, now):
        assert 0 <= found.start < found.end <= len(text)
        assert text[found.start : found.end] == found.text
