"""Agree with the terminal on how many cells a text takes, so that what follows it on the line stays in its column.

Rich gives a spacing mark, such as the vowel sign of कि, no cell. Terminals follow wcwidth(3), and give it one.
On emoji sequences they differ among themselves, so after those the cursor is put where the layout has it.
"""

import re
import unicodedata
from functools import cache

import rich.cells
from rich.cells import CellTable, cell_len

SAVE_CURSOR, RESTORE_CURSOR = "\x1b7", "\x1b8"
# All but Latin, Greek, Cyrillic, punctuation, arrows, pictures of control codes and the pieces of boxes.
UNUSUAL = re.compile("[^\x00-\xac\xae-\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u21ff\u2400-\u2426\u2500-\u25fc]")
# An escape sequence, or unusual characters with the one before, on which the first may be a mark.
ESCAPE_OR_RUN = re.compile(rf"\x1b\[[0-?]*[@-~]|(?P<run>[^\x00-\x1f]?{UNUSUAL.pattern}+)")

_rich_table = rich.cells.load_cell_table  # type: ignore[attr-defined]


@cache
def _table(unicode_version: str = "auto") -> CellTable:
    table = _rich_table(unicode_version)
    widths = [one for one in table.widths if one[2]]
    for start, end, width in table.widths:
        if not width:
            widths += [(code, code, 0) for code in range(start, end + 1) if unicodedata.category(chr(code)) != "Mc"]
    return table._replace(widths=sorted(widths))


def count_spacing_marks() -> None:
    """Rich has no setting for this, so its table is replaced."""
    rich.cells.load_cell_table = _table  # type: ignore[attr-defined]
    rich.cells.get_character_cell_size.cache_clear()
    rich.cells.cached_cell_len.cache_clear()


def pin_columns(output: str) -> str:
    """The same output, with the cursor set after each text whose width a terminal may count in its own way."""
    return ESCAPE_OR_RUN.sub(_pinned, output) if UNUSUAL.search(output) else output


def _pinned(found: re.Match[str]) -> str:
    run = found["run"]
    if not run or run[1:].isalpha():
        return found[0]
    cells = cell_len(run)
    # Blanks first, for a terminal that draws it narrower. A move by 0 would be taken for a move by 1.
    return f"{SAVE_CURSOR}{' ' * cells}{RESTORE_CURSOR}{run}{RESTORE_CURSOR}" + (f"\x1b[{cells}C" if cells else "")
