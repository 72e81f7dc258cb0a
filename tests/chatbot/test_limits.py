"""Each size limit refuses by its own figure, before the work that it is there to prevent."""

import io
import zipfile

import pytest

from chatbot import GriceError
from chatbot.files.documents import DOCUMENT_LIMIT, read_document
from chatbot.files.tables import read_table
from chatbot.files.text import MEGABYTE, TEXT_LIMIT, read_text
from chatbot.transcripts import reading
from chatbot.transcripts.reading import read_transcripts


class Pipe:
    """It never ends, and counts what is taken from it."""

    def __init__(self, opening):
        self.opening, self.taken = opening, 0

    def seekable(self):
        return False

    def read(self, size):
        data = (b"" if self.taken else self.opening).ljust(size)
        self.taken += size
        return data


@pytest.mark.parametrize(
    ("read", "opening", "limit"),
    [
        (read_text, b"", TEXT_LIMIT),
        (read_document, b"", TEXT_LIMIT),
        (read_document, b"%PDF-", DOCUMENT_LIMIT),
        (read_transcripts, b"", MEGABYTE),
    ],
)
def test_a_stream_is_read_no_further_than_its_limit(read, opening, limit, monkeypatch):
    monkeypatch.setattr(reading, "TRANSCRIPT_LIMIT", MEGABYTE)
    with pytest.raises(GriceError, match=f"limit of {limit // MEGABYTE} MB"):
        read(pipe := Pipe(opening), "file")
    assert pipe.taken == limit + 1


def test_a_zip_file_is_measured_before_it_is_unpacked(monkeypatch):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", b" " * (MEGABYTE + 1))
    data.seek(0)
    monkeypatch.setattr(reading, "TRANSCRIPT_LIMIT", MEGABYTE)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(GriceError, match="limit of 1 MB"):
        read_transcripts(data, "file")


def test_a_cell_has_no_limit_but_its_files():
    (row,) = read_table("text\n" + "a" * (TEXT_LIMIT + 1), lambda headings: "text" in headings)
    assert (row.fault, len(row.cells["text"])) == ("", TEXT_LIMIT + 1)
