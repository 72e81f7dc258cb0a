import csv
import datetime
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import GriceError
from chatbot.files.documents import read_document
from chatbot.files.spreadsheets import _shown, header_above, read_sheets
from tests.support.command import records
from tests.support.documents import ARTICLE, ods, xlsx, zipped

STOCK = [["Item", "Count", "Price"], ["Nails, steel", 1200, 0.1], ['A 12" saw', 3, 19.5]]
STOCK_CSV = 'Item,Count,Price\n"Nails, steel",1200,0.1\n"A 12"" saw",3,19.5\n'
REVIEWS = [["Our reviews"], [], ["Id", "Review"], *enumerate(ARTICLE.splitlines())]


def read(data):
    return read_document(io.BytesIO(data), "book").text


@pytest.mark.parametrize("book", [xlsx, ods])
def test_a_sheet_reads_as_its_csv(book):
    assert read(book(Stock=STOCK, Empty=[])) == STOCK_CSV


def test_each_visible_sheet_is_under_its_name():
    data = xlsx(Stock=STOCK, Costs=[["secret"]], Notes=[["Closed on Monday"]], hidden=["Costs"])
    assert read(data) == f"# Sheet: Stock\n\n{STOCK_CSV}\n# Sheet: Notes\n\nClosed on Monday\n"


@given(st.lists(st.lists(st.text('a1 ,;"\n<é', min_size=1).map("x{}".format), min_size=2, max_size=2), min_size=1))
def test_cells_come_through_whole(rows):
    assert list(csv.reader(io.StringIO(read(xlsx(One=rows))))) == rows


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        (0.1 + 0.2, "0.3"),
        (4915112345678.0, "4915112345678"),
        (True, "TRUE"),
        (datetime.datetime(2031, 3, 4, 9, 30), "2031-03-04 09:30:00"),
        (datetime.timedelta(hours=30, minutes=5), "30:05:00"),
    ],
)
def test_values_are_written_as_a_spreadsheet_would(cell, shown):
    assert _shown(cell) == shown


@pytest.mark.parametrize("rows", [REVIEWS, STOCK, [[*STOCK[0], "Comment"], *STOCK[1:]]])
def test_a_workbook_is_summarized_as_its_csv_is(tmp_path, rows):
    with open(tmp_path / "a.csv", "w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    (tmp_path / "a.xlsx").write_bytes(xlsx(One=rows))
    (tmp_path / "a.ods").write_bytes(ods(One=rows))
    found = [records("summarize", file, "--method", "lead")[0]["summary"] for file in tmp_path.glob("a.*")]
    first = (
        "\n".join(ARTICLE.splitlines()[:2]) if rows is REVIEWS else "| item: Nails, steel | count: 1200 | price: 0.1 |"
    )
    assert found == [first] * 3


def test_the_reviews_of_every_sheet_are_summarized(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(
        xlsx(May=REVIEWS[:4], June=[["Comment", "Stars", "Id"], *[[one, 4, n] for n, one in REVIEWS[4:]]])
    )
    (record,) = records("summarize", tmp_path / "a.xlsx", "--method", "lead")
    assert record["summary"].splitlines() == ARTICLE.splitlines()[:2]


def test_a_workbook_past_the_limit_or_damaged_is_refused():
    with pytest.raises(GriceError, match="over the limit"):
        read_sheets(xlsx(Stock=STOCK), "book", 20)
    with pytest.raises(GriceError, match="damaged workbook"):
        read(zipped({"xl/workbook.xml": "<workbook"}))


def test_a_row_finds_the_header_of_its_own_sheet():
    text = "# Sheet: May\n\nname,fee\nAnn,3\n\n# Sheet: June\n\ntown,km\nEly,9\n"
    assert header_above(text, text.index("Ann")) == (0, "# Sheet: May\n\nname,fee")
    assert header_above(text, text.index("Ely")) == (text.index("# Sheet: June"), "# Sheet: June\n\ntown,km")
    assert header_above("name,fee\nAnn,3\n", 9) == (0, "name,fee")


def restyled(workbook, changes):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in changes.items():
        parts = {name: text.replace(old, new) for name, text in parts.items()}
    return read_document(io.BytesIO(zipped(parts)), "a").text


def test_struck_and_raised_figures_in_a_cell_stay_apart():
    runs = (
        '<r><rPr><strike/></rPr><t>9</t></r><r><t>7 m</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r>'
    )
    assert restyled(xlsx(a=[["?"]]), {'<t xml:space="preserve">?</t>': runs}) == "~~9~~7 m²\n"
    looks = {"a": 'text-line-through-type="single"', "b": 'text-position="super 58%"'}
    styles = "".join(f'<style name="{name}"><text-properties {look}/></style>' for name, look in looks.items())
    spans = '<text:span text:style-name="a">9</text:span>7 m<text:span text:style-name="b">2</text:span>'
    assert restyled(ods(a=[["?"]]), {"?": spans, "<office:body>": f"{styles}<office:body>"}) == "~~9~~7 m²\n"
