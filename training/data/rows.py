"""Read a data set's rows from a file, a folder of splits, or the Hub."""

import hashlib
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chatbot.errors import GriceError
from chatbot.files.records import IsHeader, fields_of, numbered
from chatbot.files.tables import heading
from chatbot.files.text import MEGABYTE
from chatbot.files.unpacking import gunzip
from chatbot.transcripts import shapes
from chatbot.transcripts.dialogue import is_empty_chat
from chatbot.transcripts.exports.discord import is_package_header
from chatbot.transcripts.reading import Part, columns_found, conversations_in, read_parts, records_in
from chatbot.transcripts.transcript import MalformedError, read_content
from training.data.hub_sets import read_hub_split

DATA_LIMIT = 500 * MEGABYTE
SPLIT_NAMES = {"train": "train", "validation": "validation|valid|val|dev", "test": "test", "all": "all"}
SUFFIXES = r"\.(jsonl|ndjson|json|csv|tsv|parquet|xlsx|xlsm|ods|zip)(\.gz)?"
HUB_SET = re.compile(r"(?P<path>[\w-][\w.-]*/[\w.-]+)(?::(?P<subset>[\w.-]+))?")
Faults = list[str] | None


@dataclass(frozen=True)
class Row:
    """`fields` have their names in lower case. `place` names the file and the line."""

    fields: Mapping[str, Any]
    place: str
    notice: str = ""  # a guess that was made in reading it

    @classmethod
    def of(cls, record: object, place: str) -> "Row":
        if not isinstance(record, dict):
            raise GriceError(f"{place}: it is not an object with named fields. Correct it, or remove it.")
        return cls(fields_of(record), place)

    def fault(self, reason: str) -> GriceError:
        remedy = "" if ". " in reason else " Correct it, or remove it."
        return GriceError(f"{self.place}: {reason}.{remedy}")

    def find(self, *names: str) -> Any:
        """The first of these fields that is filled in, or None."""
        values = (self.fields.get(heading(name)) for name in names)
        return next((value for value in values if value is not None and str(value).strip()), None)

    def text(self, *names: str) -> str:
        if not any(heading(name) in self.fields for name in names):
            raise self.fault(f"it has no {names[0]}, only {', '.join(self.fields)}")
        try:
            return "" if (value := self.find(*names)) is None else read_content(value)
        except MalformedError as error:
            raise self.fault(f"its {names[0]} is not text") from error

    def rows(self, name: str) -> list["Row"]:
        if not isinstance(records := self.fields.get(name), list):
            raise self.fault(f"it has no list of {name}")
        return [Row.of(record, self.place) for record in records]


def read_split(
    source: str, split: str, columns: Collection[str], faults: Faults = None, dialogues: bool = False
) -> list[Row] | None:
    """None if the source has no such split. A lone file is the split "all", unless its sheets are named as splits.

    A table's header is the first row with one of `columns` in it. Given a list of `faults`, a line that cannot be read
    is noted there, and does not stop the rest. With `dialogues`, a conversation is one row, however many it took.
    """
    path = Path(source).expanduser()
    if path.is_dir():
        files = [file for file in path.iterdir() if re.fullmatch(f"({SPLIT_NAMES[split]}){SUFFIXES}", file.name, re.I)]
        # A workbook or a zip file beside a split is what it was made from.
        files = [file for file in files if not zipfile.is_zipfile(file)] or files
        if len(files) > 1:
            raise GriceError(f"{source} has several files for the {split} split. Keep one, or name the file.")
        return read_rows(files[0], columns, faults, dialogues) if files else None
    if path.exists():
        if split != "all" and not (path.is_file() and zipfile.is_zipfile(path)):
            return None
        parts = _parts(path, columns, dialogues)
        if parts[1:] and any(_is_split(part, "train") for part in parts):
            parts = [part for part in parts if split == "all" or _is_split(part, split)]
            return _rows(parts, str(path), columns, faults, dialogues) if parts else None
        return _rows(parts, str(path), columns, faults, dialogues) if split == "all" else None
    if (name := HUB_SET.fullmatch(source)) and not re.search(SUFFIXES + "$", source) and not path.parent.exists():
        if not (found := read_hub_split(name["path"], name["subset"], SPLIT_NAMES[split], DATA_LIMIT)):
            return None
        return _rows([Part(found[0], numbered(found[1]))], f"{name['path']}, {found[0]}", columns, faults, dialogues)
    raise GriceError(f"There is no file or folder {source}. Check the path; a set on the Hub is OWNER/NAME[:SUBSET].")


def read_rows(path: Path, columns: Collection[str], faults: Faults = None, dialogues: bool = False) -> list[Row]:
    return _rows(_parts(path, columns, dialogues), str(path), columns, faults, dialogues)


def unzipped(path: Path, limit: int = DATA_LIMIT) -> bytes:
    """A file's contents, gzipped or not."""
    with path.open("rb") as stream:
        return gunzip(stream, str(path), limit)


def _is_split(part: Part, split: str) -> bool:
    return bool(re.fullmatch(f"(.*/|.*, )?({SPLIT_NAMES[split]})({SUFFIXES})?", part.name, re.I))


def _parts(path: Path, columns: Collection[str], dialogues: bool) -> list[Part]:
    names = set(map(heading, columns))

    def is_wide_header(cells: list[str]) -> bool:
        known = not names.isdisjoint(cells) or (dialogues and (shapes.is_header(cells) or is_package_header(cells)))
        return known and sum(map(bool, cells)) > 1

    # A lone name is a header only if there is no fuller one, since it may be a title.
    headers: list[IsHeader] = [is_wide_header, lambda cells: not names.isdisjoint(cells)]
    with path.open("rb") as stream:
        return read_parts(stream, str(path), DATA_LIMIT, headers)


def _rows(parts: Sequence[Part], name: str, columns: Collection[str], faults: Faults, dialogues: bool) -> list[Row]:
    rows = []
    for record in conversations_in(parts) if dialogues else records_in(parts):
        row = Row(record.fields, f"{name}, {record.place}", record.notice)
        with noting(faults):
            if record.fault:
                raise row.fault(record.fault)
            if not is_empty_chat(record.fields):
                rows.append(row)
    if rows:
        return rows
    if faults:
        raise GriceError(faults[0])
    found = columns_found(parts)
    wanted = f"a table with a column called {next(iter(columns))}"
    raise GriceError(
        f"{name} has no rows that Grice can read{f': {found}' * bool(found)}. Give JSON Lines, or {wanted}."
    )


@contextmanager
def noting(faults: Faults) -> Iterator[None]:
    try:
        yield
    except GriceError as error:
        if faults is None:
            raise
        faults.append(str(error))


def portion(key: object) -> float:
    """A number from 0 to 1 that depends only on `key`, so that rows which share it fall in the same split."""
    return int.from_bytes(hashlib.sha256(str(key).encode(errors="replace")).digest()[:4]) / 2**32


def split_of(key: object) -> str:
    """Where a set with no splits of its own puts the rows with this key: 6 in 10, 1 in 10 and 3 in 10."""
    share = portion(key)
    return "train" if share < 0.6 else "validation" if share < 0.7 else "test"
