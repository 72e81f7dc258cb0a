import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot import GriceError
from chatbot.files import pdf as reader
from chatbot.files.pdf import read_pdf
from tests.support.documents import ARTICLE, column, drawn_pdf, pdf

PROSE = " ".join(ARTICLE.split())
LINES = textwrap.wrap(PROSE, 60)
LEFT = "The ferry leaves the north pier every hour, and it waits for the last train when that is late. Dogs go free."
RIGHT = "The market moves to the old yard in June, where there is room for forty stalls and a small stage as well."


def read(*pages, **options):
    return read_pdf(drawn_pdf(*pages, **options), "a.pdf")[0]


def flat(text):
    return " ".join(text.split())


def in_pages(count=3):
    size = -(-len(LINES) // count)
    return [column(LINES[start : start + size], top=700) for start in range(0, len(LINES), size)]


@pytest.mark.parametrize("form", ["{}", "- {} -", "Page {}", "Page {} of 3", "{} / 3", "Seite {}", "[{}]"])
@pytest.mark.parametrize("height", [30, 775])
def test_page_numbers_are_dropped(form, height):
    pages = [[*page, (300, height, form.format(number))] for number, page in enumerate(in_pages(), 1)]
    assert flat(read(*pages)) == PROSE


@pytest.mark.parametrize("numbers", [("41", "42", "43"), ("i", "ii", "iii")])
def test_page_numbers_need_not_start_at_one(numbers):
    assert flat(read(*([*page, (300, 30, number)] for number, page in zip(numbers, in_pages(), strict=True)))) == PROSE


@pytest.mark.parametrize("figure", ["1", "2", "96", "2024"])
def test_a_figure_on_the_last_line_stays(figure):
    assert read(column(["The count took all day.", "Swans on the lake:", figure])).endswith(f"lake:\n{figure}")


def test_a_figure_that_opens_a_page_stays_in_its_sentence():
    first = column(["We walked the bank from the weir to the lock, and the number of nests that we found was"])
    text = read([*first, (300, 30, "1")], [*column(["58", "and most of them held eggs."]), (300, 30, "2")])
    assert text.endswith("that we found was 58 and most of them held eggs.")


def test_running_headers_and_footers_are_given_once_and_outside_sentences():
    pages = [
        [(40, 770, "Harbour Bulletin"), *page, (40, 30, f"Not for resale | {number}")]
        for number, page in enumerate(in_pages(), 1)
    ]
    assert flat(read(*pages)) == f"# Harbour Bulletin # Not for resale {PROSE}"


@pytest.mark.parametrize("by_line", [True, False])
def test_columns_are_read_one_after_the_other(by_line):
    texts = [*column(textwrap.wrap(LEFT, 32), top=700), *column(textwrap.wrap(RIGHT, 32), left=320, top=700)]
    drawn = sorted(texts, key=lambda text: -text[1]) if by_line else texts
    assert flat(read([(40, 740, "Town news", 16), *drawn])) == f"Town news {LEFT} {RIGHT}"


def test_the_wide_spaces_of_justified_text_are_no_gutter():
    lines = ["ewes ambled about along banks", "where elder grows above water."]
    even = [(40, 700 - 12 * row, line.replace(" ", "    ")) for row, line in enumerate(lines)]
    assert read(even) == " ".join(lines)


@pytest.mark.parametrize("by_row", [True, False])
def test_a_table_is_read_by_its_rows(by_row):
    rows = [("Fruit", "Crates"), ("Apples", "12"), ("Pears", "7"), ("Plums", "30"), ("Figs", "4"), ("Limes", "9")]
    texts = [*column([row[0] for row in rows], top=600), *column([row[1] for row in rows], left=320, top=600)]
    assert read(sorted(texts, key=lambda text: -text[1]) if by_row else texts).split("\n") == list(map("\t".join, rows))


def test_an_empty_cell_keeps_its_place():
    head = [(40, 600, "Day"), (200, 600, "In"), (300, 600, "Out")]
    assert read([*head, (40, 588, "Monday"), (300, 588, "12")]) == "Day\tIn\tOut\nMonday\t\t12"


def test_struck_text_is_marked_and_underlined_text_is_not():
    assert read([(40, 700, "7560 euros"), "40 703 11 0.5 re f", "54 698 30 0.5 re f"]) == "~~75~~60 euros"


def test_a_number_that_rises_with_the_pages_may_be_no_pages():
    text = read(*([(40, 770, f"Receipt no. {number}"), *page] for number, page in enumerate(in_pages(), 771)))
    assert all(f"no. {number}" in text for number in (771, 772, 773))


def test_a_filled_form_has_each_value_beside_its_label():
    labels = [(40, 700, "Name: ____________"), (40, 670, "Size:"), (60, 640, "Gift wrap"), (40, 610, "PIN:")]
    fields = [
        {"FT": "/Tx", "T": "a", "V": "Zoë Marsh", "Rect": [80, 695, 250, 712]},
        {
            "FT": "/Ch",
            "Ff": 1 << 17,
            "T": "b",
            "V": "l",
            "Opt": [["s", "Small"], ["l", "Large"]],
            "Rect": [80, 665, 250, 682],
        },
        {"FT": "/Btn", "T": "c", "V": "/Yes", "AS": "/Yes", "AP": {"N": {"Yes": {}}}, "Rect": [40, 637, 52, 649]},
        {"FT": "/Tx", "Ff": 1 << 13, "T": "d", "V": "4417", "Rect": [80, 605, 250, 622]},
        {"FT": "/Tx", "T": "Town", "V": "Ely", "Rect": [80, 405, 250, 422]},
    ]
    assert flat(read(labels, fields=fields)) == "Name: Zoë Marsh Size: Large [x] Gift wrap PIN: Town: Ely"


def test_a_superscript_is_not_glued_to_its_number():
    assert read([(40, 700, "It holds 10"), (87.5, 704, "6", 6), (94, 700, "cells.")]) == "It holds 10^6 cells."


@pytest.mark.parametrize(
    ("first", "second", "word"),
    [
        ("enor-", "mous", "enormous"),
        ("2-", "3", "2-3"),
        ("day-to-", "day", "day-to-day"),
        ("a --", "bore", "a -- bore"),
    ],
)
def test_a_word_that_is_broken_over_lines_is_mended(first, second, word):
    text = read(column([f"The keeper of the lock says that the wait is {first}", f"{second} for the boats."]))
    assert f"is {word} for" in text


@pytest.mark.parametrize("cipher", ["RC4-128", "AES-128", "AES-256"])
def test_encryption_matters_only_with_a_password(cipher):
    assert flat(read(column(LINES), password="", cipher=cipher)) == PROSE
    with pytest.raises(GriceError, match="password"):
        read(column(LINES), password="secret", cipher=cipher)


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(reader, "MOST_PAGES", 2)
    assert read_pdf(pdf(["One."], ["Two."]), "a.pdf")[0].split() == ["One.", "Two."]
    with pytest.raises(GriceError, match="limit of 2 pages"):
        read_pdf(pdf(["One."], ["Two."], ["Three."]), "a.pdf")


@settings(max_examples=30)
@given(st.integers(30, 95), st.integers(1, 6))
def test_prose_comes_back_whole_however_it_is_wrapped_and_paged(width, lines_a_page):
    lines = textwrap.wrap(PROSE, width)
    pages = [column(lines[start : start + lines_a_page], top=700) for start in range(0, len(lines), lines_a_page)]
    assert flat(read(*([*page, (300, 30, str(number))] for number, page in enumerate(pages, 1)))) == PROSE
