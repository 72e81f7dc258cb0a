"""Get the text out of a PDF, a Word file, a web page or a table of reviews."""

import io
import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from chatbot.errors import GriceError
from chatbot.files.pdf import read_pdf
from chatbot.files.tables import read_table
from chatbot.files.text import MEGABYTE, TEXT_LIMIT, check_size, decode, plain_line_ends
from chatbot.messages import Attachment

DOCUMENT_LIMIT = 50 * MEGABYTE  # of a PDF or Word file, which is mostly pictures
UNZIPPED_LIMIT = 200 * MEGABYTE
WEB_PAGE = re.compile(r"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!doctype html|<html)")
UNSEEN = ("title", "script", "style", "template", "noscript", "nav", "aside", "footer", "button", "svg")
TEXT_COLUMN = re.compile(r"(?:review|text|comment|body|content|feedback)s?")


def read_attachment(path: Path) -> Attachment:
    with open(os.path.expanduser(path), "rb") as stream:
        return Attachment(path.name, read_document(stream, str(path)))


def read_document(stream: IO[bytes], name: str) -> str:
    """A text file as it stands, markup included, or the text of a PDF or Word file."""
    data = stream.read(TEXT_LIMIT + 1)
    if data.startswith((b"%PDF-", b"PK\x03\x04")):
        data += stream.read(DOCUMENT_LIMIT + 1 - len(data))
        check_size(len(data), name, DOCUMENT_LIMIT)
        text = plain_line_ends((read_pdf if data.startswith(b"%PDF-") else _word)(data, name)).replace("\0", "")
        check_size(len(text), f"The text of {name}", TEXT_LIMIT)
    else:
        check_size(len(data), name, TEXT_LIMIT)
        text = decode(data, name)
    if not text.strip():
        raise GriceError(f"{name} is empty. Give a file with text in it.")
    return text


def readable(document: Attachment) -> Attachment:
    """A web page as Markdown, and any other text as it is."""
    if not (document.name.lower().endswith((".html", ".htm", ".xhtml")) or WEB_PAGE.match(document.text)):
        return document
    if not (text := _web_page(document.text)):
        raise GriceError(f"{document.name} has no text outside its scripts and menus. Copy its text from a browser.")
    return Attachment(document.name, text)


def text_column(document: Attachment) -> Attachment:
    """Of a table, only the column with the most text, with each cell on the line where its row began."""
    if not document.name.lower().endswith((".csv", ".tsv")):
        return document
    table = read_table(document.text, lambda cells: len(cells) > 1 and any(map(TEXT_COLUMN.search, cells)))
    rows = list(table or read_table(document.text, lambda cells: bool(TEXT_COLUMN.fullmatch(cells[0]))) or ())
    sizes: Counter[str] = Counter()
    for row in rows:
        sizes.update({name: len(cell) for name, cell in row.cells.items()})
    lines: list[str] = []
    for row in rows:
        if row.fault:
            raise GriceError(f"{document.name}, line {row.line}: {row.fault}. Correct it, or remove it.")
        cell = " ".join(row.cells[max(sizes, key=sizes.__getitem__)].split())
        lines += [*[""] * (row.line - 1 - len(lines)), f"- {cell}" if cell else ""]
    return Attachment(document.name, "\n".join(lines)) if lines else document


def _word(data: bytes, name: str) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(part.file_size for part in archive.infolist()), f"Unzipped, {name}", UNZIPPED_LIMIT)
        return "\n\n".join(filter(str.strip, _word_blocks(data)))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise GriceError(f"{name} is neither text nor a whole Word file. Save it as text, DOCX or PDF.") from error


def _word_blocks(data: bytes) -> Iterator[str]:
    """From the XML, since python-docx's own text leaves out tracked insertions, form fields and inner tables."""
    import docx
    from docx.text.paragraph import Paragraph

    document = docx.Document(io.BytesIO(data))
    for block in document.element.body.xpath("(.//w:p | .//w:tbl)[not(ancestor::w:p or ancestor::w:tbl)]"):
        if block.tag.endswith("}tbl"):
            rows = ([" ".join(_word_text(cell).split()) for cell in row.tc_lst] for row in block.tr_lst)
            yield "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
        elif (text := _word_text(block)).strip():
            style = getattr(Paragraph(block, document).style, "name", "") or ""
            level = re.fullmatch(r"Title|Heading ([1-6])", style)
            yield ("#" * int(level[1] or 1) + " " if level else "- " * style.startswith("List")) + text


def _word_text(element: Any) -> str:
    # A text box is stored twice, the second time as a fallback.
    parts = element.xpath("(.//w:t | .//w:r/w:tab | .//w:br | .//w:p)[not(ancestor::*[local-name() = 'Fallback'])]")
    return "".join(
        (part.text or "") if part.tag.endswith("}t") else "\t" if part.tag.endswith("}tab") else "\n" for part in parts
    )


def _web_page(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "lxml")
    for unseen in page.find_all(UNSEEN):
        unseen.extract()
    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        strip=["img"],
        escape_asterisks=False,
        escape_underscores=False,
        wrap=True,
        wrap_width=None,
        sup_symbol="<sup>",
    )
    try:
        return re.sub(r"\n{3,}", "\n\n", converter.convert_soup(page.find("main") or page)).strip()
    except RecursionError:  # hundreds of tags that were never closed
        return page.get_text("\n").strip()
