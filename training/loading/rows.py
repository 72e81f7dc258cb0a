"""Read a data set's rows from a file, a folder of splits, or the Hub."""

import gzip
import hashlib
import json
import re
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chatbot.errors import GriceError
from chatbot.files.tables import TableRow, heading, read_table
from chatbot.files.text import MEGABYTE, check_size, decode, read_bytes
from chatbot.transcripts.transcript import MalformedError, read_content

DATA_LIMIT = 500 * MEGABYTE
SPLIT_NAMES = {"train": "train", "validation": "validation|valid|val|dev", "test": "test", "all": "all"}
SUFFIXES = r"\.(jsonl|ndjson|json|csv|tsv|parquet)(\.gz)?"
HUB_SET = re.compile(r"(?P<path>[\w-][\w.-]*/[\w.-]+)(?::(?P<subset>[\w.-]+))?")
Faults = list[str] | None


@dataclass(frozen=True)
class Row:
    """`fields` have their names in lower case. `place` names the file and the line."""

    fields: Mapping[str, Any]
    place: str

    @classmethod
    def of(cls, record: object, place: str) -> "Row":
        if not isinstance(record, dict):
            raise GriceError(f"{place}: it is not an object with named fields. Correct it, or remove it.")
        return cls({heading(name): value for name, value in record.items()}, place)

    def fault(self, reason: str) -> GriceError:
        return GriceError(f"{self.place}: {reason}. Correct it, or remove it.")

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


def read_split(source: str, split: str, columns: Collection[str], faults: Faults = None) -> list[Row] | None:
    """None if the source has no such split. A lone file is the split "all".

    A table's header is the first row with one of `columns` in it. Given a list of `faults`, a line that cannot be read
    is noted there, and does not stop the rest.
    """
    path = Path(source).expanduser()
    if path.is_dir():
        files = [file for file in path.iterdir() if re.fullmatch(f"({SPLIT_NAMES[split]}){SUFFIXES}", file.name, re.I)]
        if len(files) > 1:
            raise GriceError(f"{source} has several files for the {split} split. Keep one, or name the file.")
        return read_rows(files[0], columns, faults) if files else None
    if path.exists():
        return read_rows(path, columns, faults) if split == "all" else None
    if (name := HUB_SET.fullmatch(source)) and not re.search(SUFFIXES + "$", source) and not path.parent.exists():
        return _from_hub(name["path"], name["subset"], split)
    raise GriceError(f"There is no file or folder {source}. Check the path; a set on the Hub is OWNER/NAME[:SUBSET].")


def read_rows(path: Path, columns: Collection[str], faults: Faults = None) -> list[Row]:
    if path.suffix.lower() == ".parquet":
        rows = _numbered(_parquet(path), str(path))
    else:
        rows = list(_parse(decode(unzipped(path), str(path)), str(path), columns, faults))
    if not rows:
        raise GriceError(faults[0] if faults else f"{path} has no rows. Give a file with examples in it.")
    return rows


def unzipped(path: Path, limit: int = DATA_LIMIT) -> bytes:
    """A file's contents, gzipped or not."""
    check_size(path.stat().st_size, str(path), limit)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            return read_bytes(stream, str(path), limit)  # type: ignore[arg-type]
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GriceError(f"{path} is not a whole gzip file. Compress it again.") from error


@contextmanager
def noting(faults: Faults) -> Iterator[None]:
    try:
        yield
    except GriceError as error:
        if faults is None:
            raise
        faults.append(str(error))


def _parquet(path: Path) -> list[object]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_size(sum(group.total_byte_size for group in groups), str(path), DATA_LIMIT)
            return list(file.read().to_pylist())
    except pyarrow.ArrowInvalid as error:
        raise GriceError(f"{path} is not a whole Parquet file. Save it again.") from error


def _parse(text: str, name: str, columns: Collection[str], faults: Faults) -> Iterator[Row]:
    if text.lstrip().startswith("["):
        yield from _numbered(_json(text, name), name)
    elif text.lstrip().startswith("{") or not text.strip():
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                with noting(faults):
                    yield Row.of(_json(line, f"{name}, line {number}"), f"{name}, line {number}")
    elif table := _table(text, set(map(heading, columns))):
        for row in table:
            found = Row(row.cells, f"{name}, line {row.line}")
            with noting(faults):
                if row.fault:
                    raise found.fault(row.fault)
                yield found
    else:
        raise GriceError(f"{name} is neither JSON nor a table with a column called {next(iter(columns))}. Add one.")


def _table(text: str, names: set[str]) -> Iterator[TableRow] | None:
    """A lone name is a header only if there is no fuller one, since it may be a title."""
    wide = read_table(text, lambda cells: len(cells) > 1 and not names.isdisjoint(cells))
    return wide or read_table(text, lambda cells: not names.isdisjoint(cells))


def _json(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise GriceError(f"{place}: it is not valid JSON. Correct it, or remove it.") from error


def _numbered(records: Sequence[object], name: str) -> list[Row]:
    return [Row.of(record, f"{name}, row {number}") for number, record in enumerate(records, 1)]


def _from_hub(path: str, subset: str | None, split: str) -> list[Row] | None:
    import datasets

    try:
        splits = datasets.load_dataset(path, subset)
    except (OSError, ValueError, RuntimeError) as error:
        raise GriceError(f"{path} is no file or folder, and the Hub did not give it: {error}") from error
    for name, table in splits.items():
        if re.fullmatch(SPLIT_NAMES[split], name):
            records = table.to_list()
            for column, feature in table.features.items():
                for record in records if isinstance(feature, datasets.ClassLabel) else []:
                    record[column] = feature.int2str(record[column]) if record[column] >= 0 else None
            return _numbered(records, f"{path}, {name}")
    return None


def portion(key: object) -> float:
    """A number from 0 to 1 that depends only on `key`, so that rows which share it fall in the same split."""
    return int.from_bytes(hashlib.sha256(str(key).encode(errors="replace")).digest()[:4]) / 2**32


def split_of(key: object) -> str:
    """Where a set with no splits of its own puts the rows with this key: 6 in 10, 1 in 10 and 3 in 10."""
    share = portion(key)
    return "train" if share < 0.6 else "validation" if share < 0.7 else "test"
