"""Read a table as spreadsheets save it: any separator, a title above the header, empty rows."""

import csv
import io
import itertools
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass

SEPARATORS = ",\t;|"
TITLE_ROWS = 20
INDENT = "  "  # one space after a separator is padding, and more belong to the cell

# Files have limits, so cells need none. A cell over it would be reported as a fault of quoting.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class TableRow:
    """`cells` are by heading, in lower case. `fault` says why they cannot be trusted."""

    line: int
    cells: dict[str, str]
    fault: str = ""


def read_table(text: str, is_header: Callable[[list[str]], bool]) -> Iterator[TableRow] | None:
    """The rows under the first one that `is_header` accepts. None if there is no such row near the top."""
    found = []
    for separator in SEPARATORS:
        rows = _rows(text, separator)
        for line, cells in itertools.islice(rows, TITLE_ROWS):
            if cells and is_header([heading(cell) for cell in cells]):
                found.append((line, cells, separator, rows))
                break
    if not found:
        return None
    # With the wrong separator, a row of data may pass for a header.
    _, header, separator, rows = min(found, key=lambda one: (one[0], -sum(map(bool, one[1]))))
    if separator == "|" or any(cell.startswith(INDENT) for cell in header):  # its columns are lined up
        rows = ((line, cells and [cell.lstrip(" ") for cell in cells]) for line, cells in rows)
    headings = [heading(cell) for cell in header]
    return (_named(line, headings, cells) for line, cells in rows)


def heading(name: str) -> str:
    return "_".join(name.lower().split())


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row that is not empty or a fence, with its first line. One whose quotation marks do not pair is None."""
    stream = io.StringIO(text)
    line = 1
    while (start := stream.tell()) < len(text):
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells: list[str] | None = _with_indents(next(reader), text[start : stream.tell()], separator)
            length = reader.line_num
        except csv.Error:
            # Tab-separated files that no spreadsheet wrote have bare quotation marks, which strict reading refuses.
            stream.seek(start)
            bare = stream.readline().removesuffix("\n")
            cells, length = bare.split("\t") if separator == "\t" else None, 1
        padding = string.whitespace + ("-:" if separator == "|" else "")  # Markdown rules off its header
        if cells is None or (cells != ["```"] and any(cell.strip().strip(padding) for cell in cells)):
            yield line, cells
        line += length


def _with_indents(cells: list[str], written: str, separator: str) -> list[str]:
    if not written.startswith(INDENT) and separator + INDENT not in written:
        return cells
    spaced = next(csv.reader(io.StringIO(written), delimiter=separator))
    if [cell.lstrip(" ") for cell in spaced] != [cell.lstrip(" ") for cell in cells]:
        return cells  # the spaces stand before a quoted cell
    return [whole if whole.startswith(INDENT) else cell for whole, cell in zip(spaced, cells, strict=True)]


def _named(line: int, headings: list[str], cells: list[str] | None) -> TableRow:
    if cells is None:
        return TableRow(line, {}, "a quotation mark is not closed, or is not doubled inside a quoted cell")
    surplus = any(map(str.strip, cells[len(headings) :]))
    named = dict(itertools.zip_longest(headings, cells[: len(headings)], fillvalue=""))
    return TableRow(line, named, "it has more cells than the header; quote text that holds the separator" * surplus)
