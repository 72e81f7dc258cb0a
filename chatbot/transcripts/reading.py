"""Read conversations from a file, whichever of the formats it is in."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any, cast

from chatbot.errors import GriceError
from chatbot.files.text import MEGABYTE, check_size, decode, read_bytes
from chatbot.transcripts import shapes
from chatbot.transcripts.chatgpt import from_chatgpt
from chatbot.transcripts.markdown import SPEAKER, from_markdown
from chatbot.transcripts.records import from_record
from chatbot.transcripts.speakers import first_speaker, from_speakers
from chatbot.transcripts.spreadsheet import from_table, is_table
from chatbot.transcripts.transcript import BadRow, MalformedError, Transcript

TRANSCRIPT_LIMIT = 500 * MEGABYTE
Row = Transcript | BadRow
OPENS_AS_JSON = re.compile(r'\s*(\{|\[\s*([\[\]{"]|\Z))')
# The line's end is checked first, and once: after each key, that would take quadratic time on a line that was cut off.
JSON_ROW = re.compile(
    r'(?im)^[ \t]*[\[{](?=.*[\]}][ \t]*$).*"(messages|conversations|mapping|role|prompt|question)"\s*:'
)


def read_transcripts(stream: IO[bytes], name: str) -> list[Row]:
    """Each conversation in the file, or what is wrong with it."""
    if not stream.seekable():
        stream = io.BytesIO(read_bytes(stream, name, TRANSCRIPT_LIMIT))
    rows = [row for data in _unpack(stream, name) for row in _rows(decode(data, name), name)]
    if not rows:
        raise GriceError(
            f"{name} holds no conversations. Give JSON Lines, lines that start with User: and Assistant:, a table "
            "with role and content (or prompt and response) columns, or an export from Grice or ChatGPT."
        )
    return rows


def _unpack(stream: IO[bytes], name: str) -> Iterator[bytes]:
    signature = stream.read(4)
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    if signature == b"PK\x03\x04":
        yield from _unzip(stream, name)
    elif signature.startswith(b"\x1f\x8b"):
        try:
            yield read_bytes(cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb")), name, TRANSCRIPT_LIMIT)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise GriceError(f"{name} is not a whole gzip file. Compress it again.") from error
    else:
        check_size(size, name, TRANSCRIPT_LIMIT)
        yield stream.read()


def _unzip(stream: IO[bytes], name: str) -> Iterator[bytes]:
    try:
        with zipfile.ZipFile(stream) as archive:
            if "xl/workbook.xml" in archive.namelist():
                raise GriceError(f"{name} is an Excel workbook. Save the sheet as CSV.")
            members = [
                one for one in archive.infolist() if re.fullmatch(r"(.*/)?conversations(-\d+)?\.json", one.filename)
            ]
            check_size(sum(member.file_size for member in members), name, TRANSCRIPT_LIMIT)
            yield from map(archive.read, members)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise GriceError(f"{name} is a damaged or locked zip file. Download it again, or unzip it first.") from error


def _rows(text: str, name: str) -> Iterator[Row]:
    """A message may quote any format, so the file's own is the one that shows first."""
    if OPENS_AS_JSON.match(text):
        return _json(text, name)
    signs = (
        (SPEAKER.search(text), from_markdown),
        (JSON_ROW.search(text), _lines),
        (first_speaker(text), from_speakers),
    )
    found = [(sign.start(), read) for sign, read in signs if sign]
    start, read = min(found, key=lambda pair: pair[0], default=(len(text), from_speakers))
    return from_table(text) if is_table(text[:start]) else read(text)


def _json(text: str, name: str) -> Iterator[Row]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if not re.search(r"(?m)^[ \t]*[\[{].*\}\]?[ \t]*$", text) or re.match(r"\s*[\[{][ \t]*\n", text):
            raise GriceError(f"{name} is not valid JSON: {error}. Correct it, or export it again.") from error
        yield from _lines(text)
        return
    if not isinstance(document, list) or _is_bare_messages(document):
        document = [document]
    for number, record in enumerate(document, 1):
        yield _row(record, f"conversation {number}")


def _lines(text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            yield _row(json.loads(line), f"line {number}")
        except (ValueError, RecursionError):
            yield BadRow(f"line {number}", "it is not valid JSON")


def _is_bare_messages(record: Any) -> bool:
    return bool(record) and isinstance(record, list) and all(map(_is_message, record))


def _is_message(item: Any) -> bool:
    keys = {key.strip().lower() for key in item} if isinstance(item, dict) else set()
    return bool(shapes.named(keys, ("role", "speaker", "from"))) and not shapes.named(keys, shapes.MESSAGES)


def _row(record: Any, place: str) -> Row:
    if _is_bare_messages(record):
        record = {"messages": record}
    try:
        read = from_chatgpt if isinstance(record, dict) and "mapping" in record else from_record
        return replace(read(record), place=place)
    except MalformedError as error:
        return BadRow(place, str(error), record.get("id") if isinstance(record, dict) else None)
