"""The widths of other scripts and of emoji."""

import re

import pytest
from rich.cells import cell_len

from tui.render.cells import count_spacing_marks, pin_columns


@pytest.mark.parametrize(
    ("text", "cells"), [("किताब", 5), ("हिन्दी", 5), ("தமிழ்", 4), ("น้ำ", 2), ("東京", 4), ("e\u0301", 1)]
)
def test_a_spacing_mark_takes_a_cell_and_a_combining_mark_none(text, cells):
    count_spacing_marks()
    assert cell_len(text) == cells


def final_column(output, width_of_others):
    """Where the cursor ends on a terminal that gives every character outside ASCII the same width."""
    column = saved = 0
    for part in re.findall(r"\x1b[78]|\x1b\[[\d;]*[Cm]|.", output):
        if part == "\x1b7":
            saved = column
        elif part == "\x1b8":
            column = saved
        elif part.startswith("\x1b"):
            column += int(part[2:-1]) if part.endswith("C") else 0
        else:
            column += 1 if part.isascii() else width_of_others
    return column


@pytest.mark.parametrize("text", ["👍🏽", "❤️ you", "a👩‍👩‍👧b", "🇮🇳", "1️⃣", "\u0301", "हिन्दी किताब"])
@pytest.mark.parametrize("width", [0, 1, 2])
def test_what_follows_keeps_its_column_however_the_terminal_counts(text, width):
    count_spacing_marks()
    assert final_column(pin_columns(f"\x1b[1m{text}\x1b[0m|"), width) == cell_len(text) + 1


def test_ordinary_output_is_left_alone():
    output = "\x1b[2;1H\x1b[1m╭─ naïve Привет 東京 ─╮"
    assert pin_columns(output) == output
