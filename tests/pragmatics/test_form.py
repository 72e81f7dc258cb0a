import subprocess
import sys

import pytest
from hypothesis import given

from pragmatics.annotate.form import is_polar, sentence_form
from pragmatics.results import Form
from tests.pragmatics.typed_text import texts

EXAMPLES = {
    Form.INTERROGATIVE: [
        "can you close it",
        "whats the capital of peru",
        "hey can u help me",
        "have you seen it",
        "my car broke can you help",
        "in python how do i sort a list",
        "quick question whats the time",
        "Mike, did you win",
        "You left?",
    ],
    Form.IMPERATIVE: [
        "please close it",
        "write a haiku about rain",
        "sumarize this",
        "do it again",
        "dont do that",
        "name three fruits",
        "tell me why the sky is blue",
        "translate to french: where is the bank",
    ],
    Form.DECLARATIVE: [
        "I need a poem",
        "thats wrong",
        "water boils at 100 degrees",
        "What I need is sleep.",
        "I went home and had dinner.",
    ],
    Form.FRAGMENT: ["thanks!", "thank you", "good morning", "shorter please", "capital of france", "what a day", ""],
}


@pytest.mark.parametrize(("text", "form"), [(text, form) for form, found in EXAMPLES.items() for text in found])
def test_form_is_read_from_word_order(text, form):
    assert sentence_form(text) is form


@pytest.mark.parametrize(
    "text", ["Shall we go for a walk?", "do you like tea", "want some tea?", "youre coming, right?", "Is it on or not?"]
)
def test_polar(text):
    assert is_polar(text)


@pytest.mark.parametrize(
    "text", ["is it tea or coffee", "Where is it?", "It is late.", "close it", "And you?", "what about peru"]
)
def test_not_polar(text):
    assert not is_polar(text)


@given(texts)
def test_any_text_has_a_form(text):
    assert sentence_form(text) in Form
    assert isinstance(is_polar(text), bool)


def test_importing_loads_no_dictionary():
    script = (
        "from pragmatics.text import vocabulary\n"
        "vocabulary.table.cache_clear()\n"  # its short list is read on import, and the date reader uses it
        "from pragmatics.annotate import deixis, form, presupposition, scalars\n"
        "from pragmatics.text.grammar.lexicon import dictionary, table\n"
        "assert dictionary.cache_info().currsize == table.cache_info().currsize == 0"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
