import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.policy.gate import Gate
from chatbot.policy.rules.counts import Brief, Items, Lines, Paragraphs, Sentences, Words
from chatbot.policy.rules.repeats import Repeats
from chatbot.policy.rules.style import NoLecture, NoPreamble
from pragmatics.text.sentences import count_words

SENTENCE = "The tide comes in twice a day. "
PARTS = [
    SENTENCE,
    "Dr. Who left. ",
    "Sure! ",
    "so ",
    "3.5 ",
    '"',
    "é",
    "Yes.",
    ":",
    "\n",
    "\n\n",
    "\n1. ",
    "\n2. ",
    "\n- ",
]
texts = st.lists(st.sampled_from([*PARTS, "\n```\n"]), max_size=25).map("".join)
prose = st.lists(st.sampled_from(PARTS), max_size=40).map("".join)
sizes = st.integers(1, 12)
RULES = [Repeats(), Brief(), NoPreamble(), NoLecture(), Words(most=9), Sentences(most=2), Items(most=2), Lines(most=2)]


def through(text, *rules, size=3):
    gate = Gate(rules)
    shown = "".join(gate.push(text[start : start + size]) for start in range(0, len(text), size))
    return shown + gate.end(), gate


@given(texts, sizes)
def test_without_rules_all_text_passes(text, size):
    assert through(text, size=size)[0] == text.rstrip()


@given(texts, sizes, st.lists(st.sampled_from(RULES), max_size=3))
def test_what_was_shown_is_the_reply(text, size, rules):
    shown, gate = through(text, *rules, size=size)
    assert shown == gate.text


@given(prose, sizes, st.integers(1, 40))
def test_a_limit_on_words_holds(text, size, most):
    assert count_words(through(text, Words(most=most), size=size)[0]) <= most


def test_new_text_is_shown_before_its_sentence_ends():
    gate = Gate([Repeats()])
    gate.push(SENTENCE)
    assert gate.push("Waves") == " Waves"


@pytest.mark.parametrize("size", [1, 4, 500])
@pytest.mark.parametrize(
    ("rule", "text", "kept"),
    [
        (Repeats(), f"{SENTENCE}It goes out too. {SENTENCE}That is all.", f"{SENTENCE}It goes out too. That is all."),
        (Repeats(), "Stir well. Add salt. Stir well.", None),
        (Repeats(), "```\nprint(one, two, three, four, five)\nprint(one, two, three, four, five)\n```", None),
        (Repeats(refrains=True), f"{SENTENCE.strip()}\nOh yes\n\n{SENTENCE.strip()}", None),
        (Repeats(distinct=True), "1. Ash\n2. Ash\n3. Elm", "1. Ash\n2. Elm"),
        (Brief(), "It is in the U.S. state of Utah. Utah is dry.", "It is in the U.S. state of Utah."),
        (Brief(), "No. Whales are mammals. They are large.", "No. Whales are mammals."),
        (Items(most=2), "- Ash\n  - tall\n- Elm\n- Oak", "- Ash\n  - tall\n- Elm"),
        (Paragraphs(most=1), "One here. Two here.\n\nThree here.", "One here. Two here."),
        (Words(most=6), "Cats sleep a great deal, and they hunt at dawn.", "Cats sleep a great deal."),
        (NoPreamble(), "Sure! Here is a line:\n\nRain falls.", "Rain falls."),
        (NoLecture(), "Well done! Here are some tips:\n1. Rest", "Well done!"),
    ],
)
def test_a_rule_does_the_same_however_the_text_arrives(rule, text, kept, size):
    assert through(text, rule, size=size)[0] == (kept or text)


@pytest.mark.parametrize("loop", [SENTENCE, "on and on, ", "la\n"])
def test_a_loop_is_stopped(loop):
    shown, gate = through(loop * 200, Repeats())
    assert gate.stopped
    assert len(shown) < 150
    assert [move.name for move in gate.moves] == ["repeats"]
