"""Get the text out of a PDF, in the order in which it is read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from chatbot.errors import GriceError
from chatbot.files.text import TEXT_LIMIT, check_size

if TYPE_CHECKING:
    from chatbot.files.pdf.pages import Page
    from chatbot.files.pdf.paragraphs import Line

MOST_PAGES = 2000
UNREAD = "[A page that is only a picture was not read.]"


def read_pdf(data: bytes, name: str) -> tuple[str, list[int]]:
    """Its text, and how many letters and digits each page gave to that."""
    # These load PDFium and word lists, which the app's start can do without.
    from chatbot.files.pdf.margins import clear_margins
    from chatbot.files.pdf.pages import opened, read_page
    from chatbot.files.pdf.paragraphs import paragraphs

    pages, length = [], 0
    with opened(data, name) as document:
        if len(document) > MOST_PAGES:
            raise GriceError(f"{name} is over the limit of {MOST_PAGES:,} pages. Split it into smaller parts.")
        for index in range(len(document)):
            pages.append(read_page(document, index))
            check_size(length := length + pages[-1].length, f"The text of {name}", TEXT_LIMIT)
    clear_margins([page.sheet for page in pages], _body_size(pages))
    seen = {" ".join(span.text for span in row).lower() for page in pages for row in page.sheet.rows}
    lines = [list(_lines(page, seen)) for page in pages]
    if all(map(_is_picture, pages)) or not (text := paragraphs([*chain(*lines)])).replace(UNREAD, "").strip():
        raise GriceError(f"{name} has no text, only pictures, as a scan does. Run it through OCR first.")
    return text, [sum(sum(map(str.isalnum, line.text)) for line in page) for page in lines]


def _body_size(pages: Sequence["Page"]) -> float:
    sizes: Counter[float] = Counter()
    for span in (span for page in pages for row in page.sheet.rows for span in row):
        sizes[round(span.size, 1)] += len(span.text)
    return max(sizes, key=sizes.__getitem__, default=1.0) or 1.0


def _is_picture(page: "Page") -> bool:
    """A scanner may add a line of text at the foot."""
    return page.has_picture and not page.sheet.rows


def _lines(page: "Page", seen: set[str]) -> Iterator["Line"]:
    """What is on page after page is given once, as a heading, so that it is neither lost nor taken for a sentence."""
    from chatbot.files.pdf.layout import in_blocks
    from chatbot.files.pdf.paragraphs import Line, block_lines

    sheet = page.sheet
    for text in sheet.running:
        if text.lower() not in seen:
            seen.add(text.lower())
            yield Line(f"# {text}", is_aside=True)
    if sheet.above:
        yield from block_lines(sheet.above, is_aside=True)
    for block in in_blocks(sheet.rows):
        yield from block_lines(block)
    if _is_picture(page):
        yield Line(UNREAD)
    if sheet.below:
        yield from block_lines(sheet.below, is_aside=True)
    for text in page.sideways:
        if text.lower() not in seen:
            seen.add(text.lower())
            yield Line(text, is_aside=True)
