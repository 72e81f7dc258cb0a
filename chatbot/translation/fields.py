"""Translate the cells of a CSV table, or the strings of a JSON file, each as a small document."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from chatbot.files.spreadsheets import HEADING
from chatbot.translation.layout import Document, Sentence, spliced

JSON_STRING = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?')
SEPARATORS = "\t,;"
AGREEING = 0.8  # of a table's rows have the same number of cells. The others may be its title or its total.


@dataclass(frozen=True)
class Field:
    """`quoted` writes a text in the way that the file needs."""

    start: int
    end: int
    text: str
    quoted: Callable[[str], str]


class Fields:
    def __init__(self, text: str, fields: list[Field]) -> None:
        self._text = text
        self._fields = [(field, Document(field.text)) for field in fields if any(map(str.isalpha, field.text))]
        self.sentences = [Sentence(field.start, one.text) for field, inner in self._fields for one in inner.sentences]

    def filled(self, translations: Iterator[str]) -> str:
        done = ((field, inner.filled(translations)) for field, inner in self._fields)
        return spliced(self._text, ((one.start, one.end, one.quoted(text)) for one, text in done if text != one.text))


def json_values(text: str) -> list[Field] | None:
    """None for a text that is not JSON."""
    try:
        if not isinstance(json.loads(text), dict | list):
            return None
    except (ValueError, RecursionError):
        return None
    quoted = partial(json.dumps, ensure_ascii=False)
    return [Field(*one.span(), json.loads(one[0]), quoted) for one in JSON_STRING.finditer(text) if not one[2]]


def table_cells(text: str) -> list[Field] | None:
    """None for a text that is not a table. In prose, a comma has a space after it, or is within a number."""
    for separator in SEPARATORS:
        rows = [row for row in _rows(text, separator) if len(row) > 1 or not _is_between_tables(row[0].text)]
        width, agreeing = max(Counter(map(len, rows)).items(), key=lambda one: (one[1], one[0]), default=(0, 0))
        if width < 2 or agreeing < 2 or (agreeing < AGREEING * (len(rows) - 1) and not text.startswith(HEADING)):
            continue
        header = next(row for row in rows if len(row) == width)
        parted = re.search(
            rf"(?:^|\D){separator}\S|\d{separator}(?!\d{{3}}\b)\S", text[header[0].start : header[-1].end]
        )
        if parted and any(row[0].text for row in rows) and not any(cell.text.startswith(" ") for cell in header):
            return [cell for row in rows for cell in row]
    return None


def _is_between_tables(line: str) -> bool:
    return not line.strip() or line.startswith(HEADING)


def _rows(text: str, separator: str) -> Iterator[list[Field]]:
    """The csv module does not say where a cell is."""
    row = []
    for cell in re.finditer(rf'(?:"((?:[^"]|"")*+)"|([^{separator}\n]*+))({separator}|\n|\Z)', text):
        was_quoted = cell[1] is not None
        content = cell[1].replace('""', '"') if was_quoted else cell[2]
        row.append(Field(cell.start(), cell.start(3), content, partial(_as_cell, separator, was_quoted)))
        if cell[3] != separator:
            yield row
            row = []


def _as_cell(separator: str, was_quoted: bool, text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if was_quoted or separator in text or '"' in text else text
