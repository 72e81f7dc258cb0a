"""Read conversations from a file, whichever of the formats it is in."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

from chatbot.errors import GriceError
from chatbot.files import MEGABYTE, check_size, decode, read_bytes
from chatbot.transcripts.chatgpt import from_chatgpt
from chatbot.transcripts.markdown import SPEAKER, from_markdown
from chatbot.transcripts.records import from_record
from chatbot.transcripts.transcript import BadRow, MalformedError, Transcript

TRANSCRIPT_LIMIT = 500 * MEGABYTE
Row = Transcript | BadRow


def read_transcripts(stream: IO[bytes], name: str) -> list[Row]:
    """Each conversation in the file, or what is wrong with it."""
    if not stream.seekable():
        stream = io.BytesIO(read_bytes(stream, name, TRANSCRIPT_LIMIT))
    zipped = stream.read(4) == b"PK\x03\x04"
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    if not zipped:
        check_size(size, name, TRANSCRIPT_LIMIT)
    rows = [
        row for data in (_unzip(stream, name) if zipped else [stream.read()]) for row in _rows(decode(data, name), name)
    ]
    if not rows:
        raise GriceError(
            f"{name} holds no conversations. Give JSON Lines, Markdown as Grice exports it, or ChatGPT's export."
        )
    return rows


def _unzip(stream: IO[bytes], name: str) -> Iterator[bytes]:
    try:
        with zipfile.ZipFile(stream) as archive:
            members = [
                one for one in archive.infolist() if re.fullmatch(r"(.*/)?conversations(-\d+)?\.json", one.filename)
            ]
            check_size(sum(member.file_size for member in members), name, TRANSCRIPT_LIMIT)
            yield from map(archive.read, members)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise GriceError(f"{name} is a damaged or locked zip file. Download it again, or unzip it first.") from error


def _rows(text: str, name: str) -> Iterator[Row]:
    if SPEAKER.search(text):
        yield from from_markdown(text)
        return
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if re.search(r"(?m)^[ \t]*\{.*\}[ \t]*$", text) and not text.lstrip().startswith(("[\n", "{\n")):
            yield from _lines(text)
        elif text.lstrip().startswith(("[", "{")):
            raise GriceError(f"{name} is not valid JSON: {error}. Correct it, or export it again.") from error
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
    return (
        bool(record) and isinstance(record, list) and all(isinstance(item, dict) and "role" in item for item in record)
    )


def _row(record: Any, place: str) -> Row:
    if _is_bare_messages(record):
        record = {"messages": record}
    try:
        read = from_chatgpt if isinstance(record, dict) and "mapping" in record else from_record
        return replace(read(record), place=place)
    except MalformedError as error:
        return BadRow(place, str(error), record.get("id") if isinstance(record, dict) else None)
