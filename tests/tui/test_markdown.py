import re
from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.style import Style

from tests.support.scripted import AWKWARD
from tui.render.markdown import Palette, code_blocks, lay_out
from tui.render.wording import visible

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


FORMULAS = [
    r"The dual is $f^*(g) = h^*$ there.",
    "$$\np\n=\nq\n- r\n$$",
    "\\[\np\n+ q\n* r\n> 0\n\n- s\n\\]",
    "So $$\np\n=\nq\n- r\n$$ holds",
    r"\(u *v* w\) and $ u *v* w $ and $$u *v* w$$",
    r"Step 1 $\hat{y}_i + {z}_{j}_ [k](l)$",
    "\\begin{align*}\np &= q \\\\\n- r &= s^* \\\\\n# t\n\\end{align*}",
    "a_i * b_j, (p+q)*(r+s)*t and x**2 + y**2",
    "π*r*r, z^*, w^*, and m[i](x)",
    "125\n- 40\n-----\n85",
    "125\n+ 40\n=====\n165",
    "p\n=\nq",
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_keeps_every_sign_also_in_a_list_or_a_quote(formula):
    assert shown(formula) == formula
    lines = formula.split("\n")
    assert shown("1. " + "\n   ".join(lines)).split() == ["1.", *formula.split()]
    assert shown("> " + "\n> ".join(lines)).replace("▎", "").split() == formula.split()


@pytest.mark.parametrize("formula", FORMULAS[:3])
def test_a_formula_keeps_every_sign_while_it_is_written(formula):
    for end in range(len(formula)):
        assert shown(formula[:end]).split() == formula[:end].split()


signs = st.lists(st.sampled_from([*"*_-+=#>|[]()~ \n", "x", "2", "**", "1. ", "\n\n", r"\\"]), max_size=12).map("".join)


@given(signs, st.sampled_from([("$$\n", "\n$$"), ("\\[", " \\]"), ("\\begin{gather}", "\\end{gather}")]))
def test_no_sign_between_a_formulas_delimiters_is_lost(body, delimiters):
    formula = f"{body}x".join(delimiters)
    assert "".join(shown(formula).split()) == "".join(formula.split())


def test_a_formula_in_a_table_keeps_its_bars_and_prices_keep_their_cells():
    table = shown("| Low ($) | High ($) |\n|-|-|\n| $|x|^*$ | $P(A | B)^*$ |\n| $5 | 9$ |\n| $$ | $$ |")
    rows = [[cell.strip() for cell in row.split("│")[1:-1]] for row in table.split("\n") if "│" in row]
    assert rows == [["Low ($)", "High ($)"], ["$|x|^*$", "$P(A | B)^*$"], ["$5", "9$"], ["$$", "$$"]]


@pytest.mark.parametrize(
    ("source", "drawn"),
    [
        ("From $5 *each* and $10 **a pair**", "From $5 each and $10 a pair"),
        ("**$5** or **$10**, 5 $ *ou* 10 $", "$5 or $10, 5 $ ou 10 $"),
        ("- **Inn** ($$)\n- *Bar*: $$\n- Pub: $$", "• Inn ($$)\n• Bar: $$\n• Pub: $$"),
        ("Set $HOME, *then* $PATH", "Set $HOME, then $PATH"),
        ("`$a` *or* `b$`", "$a or b$"),
        ("**$z^*$** and **2*3**", "$z^*$ and 2*3"),
    ],
)
def test_emphasis_beside_prices_and_formulas_is_drawn(source, drawn):
    assert shown(source) == drawn


@pytest.mark.parametrize(
    ("fence", "language", "block"),
    [
        ("```", "markdown", "# Use\n\n```sh\nmake\n```\n\nor\n\n```py\ngo()\n```\n\nThe end."),
        ("```", "md", "Run:\n```\nmake\n```\n## Test\n```\nmake test\n```"),
        ("```", "md", "1. Build\n   ```\n   make\n   ```\n- ```sh\n  go\n  ```"),
        ("```", "md", "````sh\nmake\n````\nThe end."),
        ("````", "md", "```sh\nmake\n```\n```"),
        ("~~~", "md", "~~~sh\nmake\n~~~\n```"),
        ("```", "python", 'HELP = """\n```sh\nmake\n```\n"""'),
        ("```", "python", 'PREFILL = """\n```json\n"""'),
        ("```", "md", "# Only a title"),
        ("```", "", "echo $$ $a*b$ 2*3"),
    ],
)
def test_a_block_that_holds_fences_is_whole_and_the_next_is_another(fence, language, block):
    source = f"{fence}{language}\n{block}\n{fence}\nThen:\n```sh\nls\n```\n\n```\npwd\n```"
    if "PREFILL" in block:  # its odd fence could pair with a bare one
        source = source.replace("```\npwd", "```sh\npwd")
    assert code_blocks(source) == [block, "ls", "pwd"]
    assert code_blocks("> " + source.replace("\n", "\n> ")) == [block, "ls", "pwd"]
    assert code_blocks("- " + source.replace("\n", "\n  ")) == [block, "ls", "pwd"]
    assert re.findall(r"copy (\d)", shown(source)) == ["1", "2", "3"]


def test_a_nested_block_is_one_while_it_is_written():
    assert code_blocks("```md\n```sh\nmake\n```\nThe e") == ["```sh\nmake\n```\nThe e"]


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
