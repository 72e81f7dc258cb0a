import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.prose import sentences
from tests.support.command import failure, records
from tests.support.documents import ARTICLE, pdf, word

LINES = ARTICLE.splitlines()
WRAPPED = textwrap.wrap(" ".join(LINES), 70)
PAGE = "<html><script>var a = 'Not this.';</script><nav>Home</nav><main><p>{}</p></main></html>"
FORMS = {
    "a.txt": ARTICLE.replace("\n", "\r\n").encode("utf-16"),
    "wrapped.txt": "\n".join(WRAPPED).encode(),
    "a.md": f"{ARTICLE}\n```\nThe council voted to close the bridge and the harbour bridge.\n```".encode(),
    "a.html": PAGE.format("</p><p>".join(LINES)).encode(),
    "a.pdf": pdf(WRAPPED[:3], WRAPPED[3:]),
    "a.docx": word("Bridge", *LINES),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_format_gives_the_same_sentences(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name])
    (record,) = records("summarize", tmp_path / name, "--method", "lead")
    assert record["summary"].splitlines() == LINES[:2]


@pytest.mark.parametrize("command", [["summarize"], ["translate", "--to", "de"]])
@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "empty"),
        (bytes(range(256)), "not text"),
        (pdf([]), "OCR"),
        (pdf(LINES)[:300], "damaged"),
        (pdf(LINES, password="secret"), "password"),
        (word("Bridge")[:900], "whole Word file"),
        (b"<html><script>a()</script></html>", "no text"),
        (b"a " * 1_000_001, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_gets_one_line(command, data, complaint):
    assert complaint in failure(*command, stdin=data)


@given(st.text('ab .!?\n"#-|`>।', max_size=200), st.booleans())
def test_sentences_are_in_order_and_are_the_texts_own(text, within_quotes):
    place = 0
    for one in sentences(text, within_quotes=within_quotes):
        assert one.start >= place
        assert text[one.start : one.end] == one.text
        place = one.end
