import re
from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.style import Style

from tests.support.scripted import AWKWARD
from tui.markdown import Palette, code_blocks, lay_out
from tui.wording import visible

PALETTE = Palette(*(Style(color=f"color({number})") for number, _ in enumerate(fields(Palette))))


def shown(source, width=60):
    return "\n".join(line.plain.rstrip() for line in lay_out(source, width, PALETTE))


@pytest.mark.parametrize(
    "text",
    [
        AWKWARD,
        "42.",
        r"C:\Users\*.txt and \(x\) and \\host",
        "|a|b|\n|-|-|\n|c|d|e|",
        "1969. A good year",
        "<b>hi</b> &amp; <!-- no -->",
        "2*3*4 and __init__",
        "[1]: a note",
        "Roses are red\nViolets are blue",
        ":smile: [red]x[/red]",
    ],
)
def test_what_only_looks_like_markup_is_shown_as_written(text):
    assert shown(text) == text


def test_emphasis_works_in_scripts_without_spaces():
    assert shown("首都は**東京**です") == "首都は東京です"


def test_emphasis_a_thousand_deep_is_shown_as_written():
    text = "*" * 2000 + "a" + "*" * 2000
    assert shown(text).replace("\n", "") == text


def test_every_code_block_on_screen_can_be_copied():
    assert code_blocks("Try:\u2028```\nx") == ["x"]
    assert code_blocks("```\n\x1b") == ["\x1b"]


def test_lists_hang_and_links_show_where_they_go():
    assert shown("9. one two three\n10. [x](y.html)\n    - z", 14) == " 9. one two\n    three\n10. x (y.html)\n    • z"


def test_code_is_highlighted_and_keeps_its_indentation():
    _, _, body = lay_out("```python\nif x:\n    return 1", 40, PALETTE)
    assert body.plain.startswith("     return 1")
    assert [body.plain[span.start : span.end] for span in body.spans if span.style == PALETTE.keyword] == ["return"]


pieces = st.sampled_from(
    [
        "\n",
        "\n\n",
        " ",
        "- ",
        "> ",
        "# ",
        "**",
        "`",
        "\n```\n",
        "word",
        "x" * 50,
        "東京",
        "\t",
        "\n\n|a|b|\n|-|-|\n|c|d|\n\n",
    ]
)


@given(st.lists(pieces, max_size=14).map("".join), st.integers(40, 100))
def test_no_letter_is_lost_and_no_line_is_too_wide(source, width):
    lines = lay_out(source, width, PALETTE)
    assert all(line.cell_len <= width for line in lines if line.plain.strip())
    assert re.findall("[a-dx東]", re.sub(r"copy \d+", "", "".join(line.plain for line in lines))) == re.findall(
        "[a-dx東]", source
    )


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_can_be_shown_without_control_characters(text):
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", shown(visible(text)).encode().decode())
