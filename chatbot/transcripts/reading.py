"""Read a file into records and conversations, whichever of the formats it is in."""

import io
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import IO

from chatbot.errors import GriceError
from chatbot.files.records import (
    OPENS_AS_JSON,
    IsHeader,
    Record,
    contents,
    from_json,
    from_json_lines,
    from_table,
    numbered,
)
from chatbot.files.tables import read_table
from chatbot.files.text import MEGABYTE
from chatbot.files.unpacking import gunzip, unpack
from chatbot.transcripts import shapes
from chatbot.transcripts.exports import choose_members, discord, from_archive, from_exports, whatsapp
from chatbot.transcripts.grouping import gather
from chatbot.transcripts.logs import join_calls
from chatbot.transcripts.markdown import SPEAKER, from_markdown
from chatbot.transcripts.records import from_record, source_id
from chatbot.transcripts.speakers import first_speaker, from_speakers
from chatbot.transcripts.subtitles import first_cue, from_subtitles
from chatbot.transcripts.transcript import BadRow, MalformedError, Transcript

TRANSCRIPT_LIMIT = 500 * MEGABYTE
Row = Transcript | BadRow
# The line's end is checked first, and once: after each key, that would take quadratic time on a line that was cut off.
JSON_ROW = re.compile(
    r'(?im)^[ \t]*[\[{](?=.*[\]}][ \t]*$).*"(messages|conversations|mapping|role|prompt|question|instruction)"\s*:'
)
WRAPPERS = ("data", "rows", "records", "results", "items", "logs", "tickets", "sessions", "chats", "conversations")


@dataclass(frozen=True)
class Part:
    """A sheet, a zip file's member, or with no name a whole file. `columns` are those of an unknown kind of table."""

    name: str
    records: Sequence[Record]
    columns: Sequence[str] = ()


def read_transcripts(stream: IO[bytes], name: str) -> list[Row]:
    """Each conversation in the file, or what is wrong with it."""
    parts = read_parts(stream, name, TRANSCRIPT_LIMIT, [shapes.is_header, discord.is_package_header])
    if rows := [_row(record) for record in conversations_in(parts)]:
        return rows
    if found := columns_found(parts):
        raise GriceError(f"{name} holds no conversations that Grice knows: {found}. {shapes.REMEDY}.")
    raise GriceError(
        f"{name} holds no conversations. Give JSON Lines, lines that start with User: and Assistant:, a table "
        "with role and content (or prompt and response) columns, subtitles, or a chat app's export."
    )


def _row(record: Record) -> Row:
    if record.fault:
        return BadRow(record.place, record.fault, source_id(record.fields))
    try:
        transcript = from_record(record.fields)
    except MalformedError as error:
        return BadRow(record.place, str(error), source_id(record.fields))
    return replace(transcript, place=record.place, skipped=transcript.skipped + record.skipped, notice=record.notice)


def conversations_in(parts: Sequence[Part]) -> list[Record]:
    """A record for each conversation, however many rows it took."""
    exported = [replace(part, records=from_exports(part.records)) for part in parts]
    joined = join_calls([part.records for part in exported])
    return records_in([replace(part, records=gather(records)) for part, records in zip(parts, joined, strict=True)])


def records_in(parts: Sequence[Part]) -> list[Record]:
    """Where there are several parts, a place names its own, and a notice names those that gave nothing."""
    records = [
        replace(record, place=f"{part.name}, {record.place}") if parts[1:] else record
        for part in parts
        for record in part.records
    ]
    if records and (unread := [part.name for part in parts if not part.records]):
        notice = f"Found no rows of a known kind in {shapes.list_fields(unread)}."
        records[0] = replace(records[0], notice=f"{records[0].notice} {notice}".strip())
    return records


def columns_found(parts: Sequence[Part]) -> str:
    columns = dict.fromkeys(column for part in parts for column in part.columns)
    return f"its columns are {shapes.list_fields(columns)}" if columns else ""


def read_parts(stream: IO[bytes], name: str, limit: int, headers: Sequence[IsHeader]) -> list[Part]:
    """A table's header is found by the first of `headers` that accepts one of its rows."""
    members = unpack(stream, name, limit, choose_members)
    if exported := from_archive(members, name):
        return [Part("", exported)]
    parts = []
    for path, packed in sorted(members.items()):
        member = f"{name}, {path}" if path else name
        data = gunzip(io.BytesIO(packed), member, limit) if path.lower().endswith(".gz") else packed
        for sheet, content in contents(data, member, limit).items():
            records = _records(content, member, headers) if isinstance(content, str) else content
            columns = _columns(content) if isinstance(content, str) and not records else ()
            parts.append(Part(", ".join(filter(None, [path, sheet])), _unwrapped(records), columns))
    return parts


def _records(text: str, name: str, headers: Sequence[IsHeader]) -> list[Record]:
    """A message may quote any format, so the file's own is the one that shows first."""
    if OPENS_AS_JSON.match(text):
        return from_json(text, name)
    signs = (
        (discord.BANNER.match(text), discord.from_text),
        (whatsapp.first_message(text), whatsapp.from_text),
        (first_cue(text), from_subtitles),
        (SPEAKER.search(text), from_markdown),
        (JSON_ROW.search(text), from_json_lines),
        (first_speaker(text), from_speakers),
    )
    found = [(sign.start(), read) for sign, read in signs if sign]
    start, read = min(found, key=lambda pair: pair[0], default=(len(text), from_speakers))
    above = text[:start]
    is_header = next((test for test in headers if read_table(above, test) is not None), None)
    if is_header:
        return from_table(text, is_header)
    return [] if not found and _columns(text) else list(read(text))


def _columns(text: str) -> Sequence[str]:
    """The headings of what looks like a table."""
    rows = read_table(text, lambda names: sum(map(bool, names)) > 1 and all(map(_is_heading, names))) or ()
    first = list(itertools.islice(rows, 3))
    return (
        list(first[0].cells)
        if first and all(not row.fault and sum(map(bool, row.cells.values())) > 1 for row in first)
        else []
    )


def _is_heading(name: str) -> bool:
    return len(name) <= 40 and not name.endswith((".", "!")) and ":" not in name


def _unwrapped(records: list[Record]) -> list[Record]:
    """A JSON file may hold its rows in one field of one object."""
    fields: Mapping[str, object] = records[0].fields if len(records) == 1 else {}
    rows = shapes.field(fields, WRAPPERS)
    if not isinstance(rows, list) or not rows or not all(isinstance(row, dict) for row in rows):
        return records
    inner = numbered(rows)
    own = shapes.prompt_field(fields) or shapes.named(fields, ("messages", "text"))
    sharegpt = "conversations" in fields and shapes.named(inner[0].fields, shapes.CONTENT)
    return records if own or sharegpt else inner
