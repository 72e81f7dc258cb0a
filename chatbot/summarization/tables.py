"""What there is to summarize in a CSV file or a workbook: a column of texts, or else whole rows."""

import re
from collections import Counter

from chatbot.errors import GriceError
from chatbot.files import spreadsheets
from chatbot.files.tables import TableRow, read_table
from chatbot.messages import Attachment

TEXT_COLUMN = re.compile(r"(?:review|text|comment|body|content|feedback)s?")
SHORTEST_TEXT = 25  # characters a cell, on average, in a column of texts that has another name
HEADING = re.compile(r"[^\W\d][\w()/%#-]{0,39}")


def unpack_tables(document: Attachment) -> Attachment:
    """Each row stays on the line where it began, so that a summary can cite it."""
    if not document.name.lower().endswith(spreadsheets.TABLES):
        return document
    sheets = re.split(f"(?m)^(?={spreadsheets.HEADING})", document.text)
    return Attachment(document.name, "".join(_texts(one, document.name) or _whole_rows(one) or one for one in sheets))


def _texts(text: str, name: str) -> str:
    """Of a table of reviews or the like, the column with the most text."""
    table = read_table(text, lambda cells: sum(map(bool, cells)) > 1 and any(map(TEXT_COLUMN.search, cells)))
    rows = list(table or read_table(text, lambda cells: bool(TEXT_COLUMN.fullmatch(" ".join(cells).strip()))) or ())
    sizes: Counter[str] = Counter()
    for row in rows:
        if row.fault:
            raise GriceError(f"{name}, line {row.line}: {row.fault}. Correct it, or remove it.")
        sizes.update({heading: len(cell) for heading, cell in row.cells.items()})
    column = max(sizes, key=sizes.__getitem__, default="")
    if not (TEXT_COLUMN.search(column) or sizes[column] >= SHORTEST_TEXT * len(rows)):
        return ""  # a table of figures, with a column for the odd comment
    return _in_place(text, {row.line: f"- {cell}" for row in rows if (cell := row.cells[column].strip())})


def _whole_rows(text: str) -> str:
    rows = list(read_table(text, _is_header) or ())
    return "" if any(row.fault for row in rows) else _in_place(text, {row.line: _labelled(row) for row in rows})


def _is_header(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return len(set(cells)) == len(cells) and len(filled) > 1 and all(map(HEADING.fullmatch, filled))


def _labelled(row: TableRow) -> str:
    cells = (f"{name.replace('_', ' ')}: {cell}".removeprefix(": ") for name, cell in row.cells.items() if cell.strip())
    return f"| {' | '.join(cells)} |"


def _in_place(text: str, rows: dict[int, str]) -> str:
    lines = range(1, text.count("\n") + 2) if rows else ()
    return "\n".join(" ".join(rows.get(line, "").split()) for line in lines)
