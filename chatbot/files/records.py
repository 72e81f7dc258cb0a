"""Read rows with named fields, from JSON, JSON Lines, CSV, a workbook or Parquet."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chatbot.errors import GriceError
from chatbot.files.spreadsheets import is_workbook, read_sheets
from chatbot.files.tables import heading, read_table
from chatbot.files.text import check_size, decode

PARQUET = b"PAR1"
OPENS_AS_JSON = re.compile(r'\s*(\{|\[\s*([\[\]{"]|\Z))')
SPACE = re.compile(r"\s*")
IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True, slots=True)
class Record:
    """`fields` are named as `heading` spells them. `fault` says why they cannot be trusted."""

    fields: Mapping[str, Any]
    place: str
    fault: str = ""
    tabular: bool = False
    skipped: int = 0  # passages that were left out in reading it
    notice: str = ""  # a guess that was made in reading it


def fields_of(value: Mapping[str, Any]) -> dict[str, Any]:
    return {heading(name): item for name, item in value.items()}


def record_of(value: object, place: str) -> Record:
    """A row that is a list is taken for a conversation's messages."""
    if isinstance(value, dict):
        return Record(fields_of(value), place)
    if isinstance(value, list):
        return Record({"messages": value}, place)
    return Record({}, place, "it is not an object with named fields")


def numbered(values: Sequence[object]) -> list[Record]:
    return [record_of(value, f"row {number}") for number, value in enumerate(values, 1)]


def contents(data: bytes, name: str, limit: int) -> Mapping[str, str | list[Record]]:
    """A workbook's sheets by name, as CSV. Any other file is one part with no name: its text, or Parquet's rows."""
    if is_workbook(data):
        return {sheet.name: sheet.text for sheet in read_sheets(data, name, limit)}
    if data.startswith(PARQUET) and b"\0" in data:
        return {"": numbered(_parquet(data, name, limit))}
    return {"": decode(data, name)}


def _parquet(data: bytes, name: str, limit: int) -> list[object]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data)) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_size(sum(group.total_byte_size for group in groups), name, limit)
            return list(file.read().to_pylist())
    except (pyarrow.ArrowInvalid, OSError) as error:
        raise GriceError(f"{name} is not a whole Parquet file. Save it again.") from error


def from_json(text: str, name: str) -> list[Record]:
    """From an array, or from values one after another. Where each has a line, a bad one costs only that line."""
    try:
        values = list(_values(text))
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*[\[{][ \t]*\n", text) or not re.search(r"(?m)^[ \t]*[\[{].*\}\]?[ \t]*$", text):
            raise GriceError(f"{name} is not valid JSON: {error}. Correct it, or export it again.") from error
        return from_json_lines(text)
    if len(values) == 1 and isinstance(values[0][1], list):
        return numbered(values[0][1])
    return [record_of(value, f"line {line}") for line, value in values]


def _values(text: str) -> Iterator[tuple[int, object]]:
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (space := SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        value, end = decoder.raw_decode(text, start)
        yield line, value


def from_json_lines(text: str) -> list[Record]:
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                records.append(record_of(json.loads(line), f"line {number}"))
            except (ValueError, RecursionError):
                records.append(Record({}, f"line {number}", "it is not valid JSON"))
    return records


def from_table(text: str, is_header: IsHeader) -> list[Record]:
    """Without the repeats of the header that files have when they were joined end to end."""
    return [
        Record(row.cells, f"line {row.line}", row.fault, tabular=True)
        for row in read_table(text, is_header) or ()
        if row.fault or any(heading(cell) != name for name, cell in row.cells.items())
    ]
