import io
import textwrap
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import GriceError
from chatbot.files.documents import read_document
from pragmatics.text.prose import sentences, unwrapped
from tests.support.command import failure, records
from tests.support.documents import ARTICLE, pdf, word, xlsx

LINES = ARTICLE.splitlines()
WRAPPED = textwrap.wrap(" ".join(LINES), 70)
PAGE = "<html><script>var a = 'Not this.';</script><nav>Home</nav><main><p>{}</p></main></html>"
FORMS = {
    "a.txt": ARTICLE.replace("\n", "\r\n").encode("utf-16"),
    "wrapped.txt": "\n".join(WRAPPED).encode(),
    "a.md": f"{ARTICLE}\n```\nThe council voted to close the bridge and the harbour bridge.\n```".encode(),
    "a.html": PAGE.format("</p><p>".join(LINES)).encode(),
    "a.pdf": pdf([*WRAPPED[:1], "1"], WRAPPED[1:3], WRAPPED[3:]),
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
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "old Office file"),
        (b"<html><script>a()</script></html>", "no text"),
        (b"a " * 1_000_001, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_gets_one_line(command, data, complaint):
    assert complaint in failure(*command, stdin=data)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. ```sh\n   make all\n   ```\n\nThen wait.", ["Then wait."]),
        ("1. Install it:\n\n       pip install grice\n\n[^1]: A note.", ["Install it:", "A note."]),
        ("Why does this fail?\ndef area(w, h):\n    return w * h", ["Why does this fail?"]),
        (
            "> The bridge will be closed for\n> two years. It is old.",
            ["The bridge will be closed for two years.", "It is old."],
        ),
        (
            "The number of jobs that were\nlost in the harbour rose to\n200. It is bad.",
            ["The number of jobs that were lost in the harbour rose to 200.", "It is bad."],
        ),
        (
            "great phone and i love the screen\nbattery is bad and gets very hot",
            ["great phone and i love the screen", "battery is bad and gets very hot"],
        ),
        ("Name | Use\n--- | ---\nsaw | cuts wood", ["Name", "Use", "saw", "cuts wood"]),
        ("See [Part 1. Setup](a/b).[2] Then go.", ["See [Part 1. Setup](a/b).[2]", "Then go."]),
        ("दुकान बंद है। कल आना।", ["दुकान बंद है।", "कल आना।"]),
    ],
)
def test_sentences_are_found_around_the_layout(text, expected):
    assert [unwrapped(one.text) for one in sentences(text)] == expected


def test_a_folder_is_not_taken_for_a_file(tmp_path, endpoint):
    assert "is a folder, and Grice wants a file" in failure("ask", "What is it?", "--file", tmp_path)


def test_a_zip_file_is_measured_before_it_is_unpacked(monkeypatch):
    files = [word("Bridge"), xlsx(One=[["text"]])]
    monkeypatch.setattr("chatbot.files.archives.UNZIPPED_LIMIT", 100)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    for data in files:
        with pytest.raises(GriceError, match="Unzipped, file is over the limit"):
            read_document(io.BytesIO(data), "file")


@given(st.text('ab .!?\n"#-|`>।', max_size=200), st.booleans())
def test_sentences_are_in_order_and_are_the_texts_own(text, within_quotes):
    place = 0
    for one in sentences(text, within_quotes=within_quotes):
        assert one.start >= place
        assert text[one.start : one.end] == one.text
        place = one.end
