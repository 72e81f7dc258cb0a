import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.files.tables import SEPARATORS, TITLE_ROWS, heading, read_table


def read(text):
    table = read_table(text, lambda headings: {"text", "my_label"} <= set(headings))
    return table and list(table)


cells = st.text('ab é,;|\t"\n', max_size=8).map(lambda text: f"x{text}")


@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(SEPARATORS))
def test_what_a_spreadsheet_writes_is_read_back_with_its_line_numbers(rows, separator):
    writer = csv.writer(file := io.StringIO(), delimiter=separator, lineterminator="\n")
    writer.writerows([["A title", ""], [], [" Text", "My  Label "]])
    expected = []
    for text, label in rows:
        expected.append((file.getvalue().count("\n") + 1, {"text": text, "my_label": label}, ""))
        writer.writerows([[text, label], ["", ""]])
    assert [(row.line, row.cells, row.fault) for row in read(file.getvalue())] == expected


@pytest.mark.parametrize(("row", "fault"), [("a,b,c", "more cells"), ('"a,b', "quotation"), ('"a "b" c",d', "quot")])
def test_a_faulty_row_costs_only_itself(row, fault):
    bad, good = read(f'text,my label\n{row}\n"e, f",g,,\n')
    assert (bad.line, fault in bad.fault) == (2, True)
    assert (good.line, good.cells, good.fault) == (3, {"text": "e, f", "my_label": "g"}, "")


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ('text\tmy label\n"Hi" she said\tb', ['"Hi" she said', "b"]),
        ("text,my label\na", ["a", ""]),
        ("```csv\ntext,my label\na,b\n```\n", ["a", "b"]),
        ("| text | my label |\n|---|:--|\n|a|b|", ["a", "b"]),
    ],
)
def test_tables_that_no_spreadsheet_wrote(text, row):
    assert [[one.cells["text"], one.cells["my_label"]] for one in read(text)] == [row]


def test_the_header_must_be_near_the_top():
    assert read("title\n" * TITLE_ROWS + "text,my label\na,b") is None
    assert heading(" My  Label ") == "my_label"
