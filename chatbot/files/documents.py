"""Get the text out of a PDF, a Word file, a web page or a table of reviews."""

import io
import logging
import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from chatbot.errors import GriceError
from chatbot.files.tables import read_table
from chatbot.files.text import MEGABYTE, TEXT_LIMIT, check_size, decode, plain_line_ends
from chatbot.messages import Attachment

DOCUMENT_LIMIT = 50 * MEGABYTE  # of a PDF or Word file, which is mostly pictures
UNZIPPED_LIMIT = 200 * MEGABYTE
MOST_PAGES = 2000
WEB_PAGE = re.compile(r"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!doctype html|<html)")
UNSEEN = ("title", "script", "style", "template", "noscript", "nav", "aside", "footer", "button", "svg")
TEXT_COLUMN = re.compile(r"(?:review|text|comment|body|content|feedback)s?")
UNREAD = "[A page that is only a picture was not read.]"

# It warns of each flaw that it reads past.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def read_attachment(path: Path) -> Attachment:
    with open(os.path.expanduser(path), "rb") as stream:
        return Attachment(path.name, read_document(stream, str(path)))


def read_document(stream: IO[bytes], name: str) -> str:
    """A text file as it stands, markup included, or the text of a PDF or Word file."""
    data = stream.read(TEXT_LIMIT + 1)
    if data.startswith((b"%PDF-", b"PK\x03\x04")):
        data += stream.read(DOCUMENT_LIMIT + 1 - len(data))
        check_size(len(data), name, DOCUMENT_LIMIT)
        text = plain_line_ends((_pdf if data.startswith(b"%PDF-") else _word)(data, name)).replace("\0", "")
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


def _pdf(data: bytes, name: str) -> str:
    import pypdf

    try:
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        texts = list(map(_page_text, pages)) if len(pages) <= MOST_PAGES else None
    except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError) as error:
        raise GriceError(f"{name} is encrypted. Save a copy without a password.") from error
    except Exception as error:  # a damaged file can raise any kind
        raise GriceError(f"{name} is a damaged PDF. Save or download it again.") from error
    if texts is None:
        raise GriceError(f"{name} is over the limit of {MOST_PAGES:,} pages. Split it into smaller parts.")
    if set(texts) <= {"", UNREAD}:
        raise GriceError(f"{name} has no text, only pictures, as a scan does. Run it through OCR first.")
    # A sentence may run over the page, and a word over the line.
    text = "".join(page + ("\n" if re.search(r"[\w,-]$", page) else "\n\n") for page in texts if page)
    return re.sub(r"\b(\w{1,30})-\n([a-z]+)", _rejoined, text).strip()


def _page_text(page: Any) -> str:
    """Without its number."""
    text = re.sub(
        r"(?i)\A(?:page )?\d{1,4}(?: of \d+)?\n|\n(?:page )?\d{1,4}(?: of \d+)?\Z", "", page.extract_text().strip()
    )
    return text.strip() or UNREAD * bool(len(page.images))


def _rejoined(broken: re.Match[str]) -> str:
    """As "har-bour" or as "well-known"."""
    from pragmatics.language import is_unknown

    first, second = broken.groups()
    is_compound = is_unknown(first + second) and not (is_unknown(first) or is_unknown(second))
    return first + "-" * (is_compound or first.isdigit()) + second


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
