"""Read dependency trees, and find the transitions that build them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from chatbot.errors import GriceError
from chatbot.files.text import decode
from training.data.rows import SPLIT_NAMES, Row, read_split, unzipped

SHIFT, LEFT, RIGHT = range(3)  # left makes the stack's top the head of the word under it
LONGEST = 500  # words
Transition = tuple[int, str]


@dataclass(frozen=True)
class Parse:
    """A head is a word's number, from 1, or 0 for the root. A relation has no subtype."""

    words: Sequence[str]
    heads: Sequence[int]
    relations: Sequence[str]


def parse_of(row: Row) -> Parse:
    words, heads, relations = columns = [row.find(name) for name in ("tokens", "heads", "deprels")]
    if not all(isinstance(column, list) and 0 < len(column) == len(words) <= LONGEST for column in columns):
        raise row.fault(f"it needs tokens, heads and deprels: lists of one length, up to {LONGEST}")
    if not all(str(head).isdecimal() and int(head) <= len(words) for head in heads):
        raise row.fault("one of its heads is not the number of a token")
    return Parse(list(map(str, words)), list(map(int, heads)), [str(one).partition(":")[0] for one in relations])


def read_parses(source: str, split: str) -> list[Parse]:
    """Rows or CoNLL-U. Of a folder, that split, as Universal Dependencies names its files. Of a file, all."""
    path = Path(source).expanduser()
    names = SPLIT_NAMES[split].split("|")
    patterns = [f"*{name}.conllu{packed}" for name in names for packed in ("", ".gz")]
    files = [file for pattern in patterns for file in path.glob(pattern)] if path.is_dir() else [path]
    if files and ".conllu" in files[0].name.lower():
        return [parse_of(row) for file in sorted(files) for row in _conllu(file)]
    rows = read_split(source, split, ["tokens"]) or read_split(source, "all", ["tokens"])
    return list(map(parse_of, rows or ()))


def _conllu(file: Path) -> list[Row]:
    rows: list[Row] = []
    for number, line in enumerate(decode(unzipped(file), str(file)).split("\n"), 1):
        cells = line.split("\t")
        if cells[0].isdecimal():  # not a comment, a range or an empty node
            if len(cells) < 8 or not (rows or cells[0] == "1"):
                raise GriceError(f"{file}, line {number}: it is not CoNLL-U, which has ten columns. Correct it.")
            rows += [Row({"tokens": [], "heads": [], "deprels": []}, f"{file}, line {number}")] * (cells[0] == "1")
            for column, place in zip(rows[-1].fields.values(), (1, 6, 7), strict=True):
                column.append(cells[place])
    return rows


def oracle(parse: Parse) -> list[Transition] | None:
    """The arc-standard transitions. None if arcs cross, or if there is not just one root."""
    waiting = [list(parse.heads).count(word) for word in range(len(parse.words) + 1)]  # dependents not yet attached
    heads, relations = [0, *parse.heads], ["", *parse.relations]
    stack: list[int] = []
    found, following = [], 1
    while following <= len(parse.words) or stack[1:]:
        for kind, dependent, head in ((LEFT, -2, -1), (RIGHT, -1, -2)) if stack[1:] else ():
            if heads[stack[dependent]] == stack[head] and not waiting[stack[dependent]]:
                waiting[stack[head]] -= 1
                found.append((kind, relations[stack.pop(dependent)]))
                break
        else:
            if following > len(parse.words):
                return None
            stack.append(following)
            found.append((SHIFT, ""))
            following += 1
    return None if heads[stack[0]] else found
