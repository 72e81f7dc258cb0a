import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pragmatics import Analyzer, Role, Utterance
from pragmatics.annotate.information import answering, find_information
from pragmatics.text.sentences import segment

SAID = "Marie Curie won the Nobel Prize in 1903."


@pytest.mark.parametrize(
    ("question", "focus"),
    [
        ("Who won the Nobel Prize?", "Marie Curie"),
        ("When did Curie win?", "1903"),
        ("What did Marie Curie win?", "Nobel Prize"),
    ],
)
def test_the_focus_fills_the_questions_gap(question, focus):
    assert find_information(segment(SAID), question, question)[0].focus.text == focus


@pytest.mark.parametrize(
    ("question", "reply", "focus"),
    [
        ("What is the capital of Australia?", "Canberra. Many think the capital of Australia is Sydney.", "Canberra"),
        ("Is it red or blue?", "It is blue.", "blue"),
        ("What city north of New York did they settle?", "They settled in New Rochelle.", "New Rochelle"),
    ],
)
def test_an_answer_may_be_a_fragment_or_partly_given(question, reply, focus):
    assert answering(segment(reply), question) == 0
    assert find_information(segment(reply), question, question)[0].focus.text == focus


def test_an_open_question_has_its_wh_word_in_focus():
    asked, told = find_information(segment("Who wrote Emma? When it rains, we read novels."), "")
    assert (asked.focus.text, asked.topic.text, told.focus.text.endswith("novels")) == ("Who", "Emma", True)


def test_a_turns_analysis_marks_what_is_given():
    said = [
        Utterance(Role.USER, "Where does the otter live?"),
        Utterance(Role.ASSISTANT, "The otter is in Wales. It loves Wales."),
    ]
    first, second = Analyzer().analyze_last(said).information
    assert (first.topic.text, first.focus.text, [one.text for one in first.given]) == ("otter", "Wales", ["otter"])
    assert (second.topic.text, [one.text for one in second.given]) == ("It", ["Wales"])


WORDS = st.lists(st.sampled_from([*re.findall(r"\S+", "the of Curie won 1903 it's don't , . who é"), '"a b"']))


@given(WORDS.map(" ".join), WORDS.map(" ".join))
def test_any_text_gives_matching_spans(text, question):
    for one in find_information(segment(text), question, question):
        for span in filter(None, (one.topic, one.focus, *one.given, *one.new)):
            assert text[span.start : span.end] == span.text != ""
