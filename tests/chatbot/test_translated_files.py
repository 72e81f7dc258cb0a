"""Translation changes prose alone. The model here writes in capitals, so that whatever it was given shows."""

import json
import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Settings
from chatbot.backends.engines import Engines
from chatbot.files.subtitles import read_cues
from chatbot.translation import interpreter, translator
from chatbot.translation.interpreter import NOT_TRANSLATED
from chatbot.translation.layout import Document
from chatbot.translation.numbers import with_numbers
from chatbot.translation.quality import Estimate


@pytest.fixture
def translated(monkeypatch):
    def translate(text, write=str.upper):
        model = SimpleNamespace(
            knows=lambda text: True,
            tokens=str.split,
            task=lambda name: {},
            generate=lambda texts, *rest: [[write(text)] for text in texts],
        )
        monkeypatch.setattr(Engines, "seq2seq", lambda self, name: model)
        return translator.translate(Engines(Settings()), text, "de", "en", "google-t5/t5-small")

    monkeypatch.setattr(translator, "fetch_encoders", lambda *arguments: None)
    monkeypatch.setattr(interpreter, "estimate", lambda pairs, language: [Estimate(1.0, ())] * len(pairs))
    monkeypatch.setattr(interpreter, "prefix_of", lambda *arguments: "")
    return translate


@pytest.mark.parametrize(
    "kept",
    [
        *(
            "%s",
            "%1$s",
            "%(user)s",
            "%.2f",
            "%@",
            "%{count}",
            "%user%",
            "{0}",
            "{name}",
            "{price:.2f}",
            "{{ user.name }}",
        ),
        *("${total}", "$name", ":name", "<%= name %>", "{% if paid %}", "[[page]]", "<b>", "&nbsp;", r"\n"),
        *(
            "$a - b$",
            r"$$\sum x_i$$",
            r"\(n. m\)",
            "x^2",
            "<!-- note. to self -->",
            "`a.b()`",
            "--dry-run",
            "~/a/b.txt",
        ),
        *("ann@example.org", "https://example.org/a?b=c", "[^note]"),
    ],
)
def test_what_is_not_prose_is_unchanged(translated, kept):
    done = translated(f"We sent {kept} to your home.")
    assert done.text == f"WE SENT {kept} TO YOUR HOME."


def test_links_keep_their_labels(translated):
    definitions = '\n\n[faq]: https://example.org/faq "Questions"\n[guide]: guide.md\n'
    text = translated("Read [the answers][faq] and the [guide] first." + definitions).text
    assert text == "READ [THE ANSWERS][faq] AND THE [GUIDE][guide] FIRST." + definitions


@pytest.mark.parametrize(
    "write",
    [
        lambda text: re.sub(r"X\d", "", text),
        lambda text: re.sub(r"X\d", r"\g<0> \g<0>", text),
        lambda text: f"{text} %d",
        lambda text: re.sub(r"X(\d)", lambda found: f"X{3 - int(found[1])}", text),
    ],
    ids=["lost", "repeated", "invented", "swapped"],
)
def test_a_sentence_that_loses_a_placeholder_stays_as_it_was(translated, write):
    done = translated(source := "We moved %s files to %d folders.", write)
    assert (done.text, done.lines[0].doubts) == (source, (NOT_TRANSLATED,))


def test_a_number_that_the_model_changes_is_hidden_from_it(translated):
    assert (
        translated("We sold 417 books.", lambda text: text.upper().replace("417", "471")).text == "WE SOLD 417 BOOKS."
    )


@pytest.mark.parametrize(
    ("source", "written", "right"),
    [
        ("It costs $9,310.25.", "Es kostet $9,310,25.", "Es kostet $9.310,25."),
        ("We had 1,200 guests.", "Wir hatten 1,200 Gäste.", "Wir hatten 1.200 Gäste."),
        ("Add 2.5 kg.", "Gib 2.5 kg dazu.", "Gib 2,5 kg dazu."),
        ("Use version 3.11.", "Nimm Version 3,11.", "Nimm Version 3.11."),
        ("It fell to -4.", "Es fiel auf 4.", None),
        ("Wait 2-3 days.", "Warte 23 Tage.", None),
        ("It costs £40.", "Es kostet 40 Euro.", None),
        ("It cost 3 billion.", "Es kostete 3 Billionen.", None),
    ],
)
def test_a_number_keeps_its_value(source, written, right):
    assert with_numbers(source, written, ("en", "de")) == right


@given(st.integers(1000, 10**12), st.integers(0, 99), st.sampled_from(["de", "fr", "hi"]))
def test_an_amount_comes_back_from_any_language(whole, cents, language):
    source = f"{whole:,}.{cents:02}"
    there = with_numbers(source, source, ("en", language))
    assert with_numbers(there, there, (language, "en")).replace("\xa0", ",") == source


SRT = """1
00:00:01,000 --> 00:00:03,000
When the tide goes out,

2
00:00:03,200 --> 00:00:05,000
we walk to the island
and eat our lunch.

3
00:00:06,000 --> 00:00:08,000
- <i>Is it far?</i>
- Not very.
"""


def test_subtitles_keep_their_cues_and_are_translated_by_the_sentence(translated):
    done = translated(SRT)
    assert done.text == SRT.upper().replace("I>", "i>")
    assert done.lines[0].source == "When the tide goes out, we walk to the island and eat our lunch."


def test_no_cue_is_left_empty_by_a_short_translation(translated):
    cues = read_cues(translated(SRT, lambda text: "Gut.").text)
    assert [(cue.start, cue.end) for cue in cues] == [(cue.start, cue.end) for cue in read_cues(SRT)]
    assert all("Gut." in cue.text for cue in cues)


def test_webvtt_keeps_its_header_notes_and_voices(translated):
    form = "WEBVTT\n\nNOTE checked twice\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ann>{}\n"
    assert translated(form.format("Good morning.")).text == form.format("GOOD MORNING.")


def test_json_keeps_its_keys_and_a_table_its_cells(translated):
    quoting = lambda text: f'"{text}", ja'  # noqa: E731
    assert json.loads(translated('{"save": "Keep it", "n": 2}', quoting).text) == {"save": '"Keep it", ja', "n": 2}
    assert translated("item,n\ngreen tea,2\n", quoting).text.endswith('\n"""green tea"", ja",2\n')


@given(st.text("Ab .\n#*`$%{}<>[]()|1,", max_size=80))
def test_a_document_whose_sentences_do_not_change_is_the_same(text):
    document = Document(text)
    assert document.filled(sentence.text for sentence in document.sentences) == text
    assert all(text[one.start] == one.text[0] for one in document.sentences)
