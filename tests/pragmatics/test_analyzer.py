"""How turns are read, with the shipped weights."""

import subprocess
import sys
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pragmatics
from pragmatics import Role, Utterance, results
from pragmatics.analyzer import TURN_LIMIT
from pragmatics.models.labels import WEIGHTS


@pytest.mark.parametrize(
    ("text", "act", "intent"),
    [
        ("write a haiku about rain", "request", "write"),
        ("whats the capital of peru", "question", "fact"),
        ("why is teh sky blue", "question", "explain"),
        ("Could you put this into Polish? Good morning", "request", "translate"),
        ("I passed my driving test today!", "statement", "share"),
        ("thanks a lot", "thanks", "social"),
        ("thanks. how long is the guarantee, and what does delivery cost?", "question", "fact"),
        ("Hi. I have a cold. Should I still go running?", "question", "advise"),
    ],
)
def test_typed_turns_get_an_act_and_an_intent(read, text, act, intent):
    turn = read(text)
    assert (turn.act, turn.intent) == (act, intent)
    assert 0.4 < turn.confidence <= 1


def test_context_decides_the_act(read):
    assert read("I live in Leeds.").act == "statement"
    assert read("Find me a dentist.", "Which city do you live in?", "I live in Leeds.").act == "answer"


def test_a_request_may_have_the_form_of_a_question(read):
    (sentence,) = read("Can you write me a limerick?").sentences
    assert (sentence.form, sentence.act, sentence.indirect) == ("interrogative", "request", True)


def test_pasted_text_is_shown_and_not_said(read):
    turn = read("summarize this:\nWhy did the mill stop working? Nobody knows. Please call the owner again.")
    assert (turn.act, turn.intent) == ("request", "summarize")
    assert [sentence.quoted for sentence in turn.sentences] == [False, True, True, True]
    assert not turn.presuppositions


@pytest.mark.parametrize(
    ("question", "answer", "meant"),
    [
        ("Shall we go for a walk?", "It's raining.", "no"),
        ("Are you hungry?", "I could eat a horse.", "yes"),
        ("Will you come to the party?", "If I finish work in time.", "conditional"),
    ],
)
def test_indirect_answers_are_understood(read, question, answer, meant):
    implicature = read(question, answer, first="assistant").implicature
    assert (implicature.answer, implicature.question) == (meant, question)


def test_there_is_no_answer_without_a_question(read):
    assert read("Nice to meet you.", "It's raining.", first="assistant").implicature is None


@pytest.mark.parametrize(
    "ways",
    [
        ["close the door", "please close the door", "would you mind closing the door"],
        ["Pass the salt.", "Please pass the salt.", "Would you mind passing the salt?"],
    ],
)
def test_politeness_is_a_scale(read, ways):
    bare, please, mind = (read(text).tone.politeness for text in ways)
    assert bare + 0.1 < please < mind - 0.1


def test_sarcasm_turns_the_sentiment(read):
    sarcastic = read("Oh great, the train is late again. Just what I needed.").tone
    sincere = read("Great, the train is on time. I am so happy!").tone
    assert (sarcastic.sarcastic, sincere.sarcastic) == (True, False)
    assert sarcastic.sentiment < 0 < sincere.sentiment


def test_time_is_resolved_by_the_turns_own_clock(analyzer):
    turn = analyzer.analyze_last([Utterance(Role.USER, "Is the bank open tomorrow?", time=datetime(2024, 2, 28))])
    assert "29" in next(one.referent for one in turn.deixis if one.text == "tomorrow")


def test_other_languages_get_no_labels(read):
    asked, replied = read("Wie spät ist es in Tokio?"), read("Wie spät ist es in Tokio?", "Es ist gerade acht Uhr.")
    assert (asked.act, asked.intent, asked.tone, replied.cooperation) == (None,) * 4
    assert asked.note.startswith("cannot tell")
    assert [maxim.score for _, maxim in replied.maxims.items()] == [None] * 4


@pytest.mark.slow
def test_the_end_of_a_long_turn_is_read(read):
    story = " ".join(f"On day {day} we walked along the river." for day in range(150))
    assert read(story).act == "statement"
    assert read(f"{story} What should I pack next time?").act == "question"


def test_no_turn_depends_on_later_ones(analyzer):
    said = [Utterance(Role(role), text) for role, text in [("user", "Hello"), ("assistant", "Hi!"), ("user", "Bye")]]
    assert analyzer.analyze(said)[:2] == analyzer.analyze(said[:2])


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        ({"role": "robot", "content": "Hi"}, "role is robot"),
        ({"role": "user"}, "no text"),
        ("Hi", "not a mapping"),
        ({"role": "user", "content": "a" * (TURN_LIMIT + 1)}, "limit"),
    ],
)
def test_bad_messages_are_refused(analyzer, message, complaint):
    with pytest.raises(ValueError, match=complaint):
        analyzer.analyze([message])


def test_half_an_emoji_is_read(read):
    reply = read("When does the shop open? \ud83d", "It opens at nine. \ud83d", evidence="It opens at nine \ud83d")
    assert reply.content == "It opens at nine. \ufffd"
    assert reply.cooperation is not None


PIECES = ["why", "did you", "stop", "it", "2 + 2 = 5", "?", ".", ":", "\n", "\n\n", "```", "1.", "- ", "é", "東", "\0"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=10).map(" ".join) | st.text(max_size=30)


@settings(max_examples=12)
@given(TEXTS, TEXTS, TEXTS)
def test_spans_and_scores_stay_in_range(analyzer, question, reply, evidence):
    for turn in analyzer.analyze([Utterance(Role.USER, question), Utterance(Role.ASSISTANT, reply)], evidence):
        assert all(turn.content[span.start : span.end] == span.text for span in (*turn.sentences, *turn.deixis))
        for _, maxim in turn.maxims.items() if turn.maxims else []:
            assert 0 <= maxim.score <= 1 if maxim.score is not None else maxim.note
            assert all(0 <= one.start <= one.end <= len(turn.content) and one.reason for one in maxim.findings)


def test_importing_the_library_loads_no_model_and_no_other_package():
    check = "import sys, pragmatics; pragmatics.Analyzer(); print({'torch', 'chatbot'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_every_type_of_a_result_is_public():
    own = {name: value for name, value in vars(results).items() if getattr(value, "__module__", "") == results.__name__}
    types = {name for name, value in own.items() if isinstance(value, type)}
    assert set(pragmatics.__all__) == types | {"Analyzer", "Role", "Utterance"}


def test_shipped_weights_are_small_and_hold_no_pickles():
    files = [file for file in WEIGHTS.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {".safetensors", ".json", ".md"}
    assert sum(file.stat().st_size for file in files) < 20e6
