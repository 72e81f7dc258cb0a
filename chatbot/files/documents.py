"""Get the text out of a file of any kind that Grice reads, and the prose out of a web page."""

import io
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO

from chatbot.errors import GriceError
from chatbot.files import spreadsheets
from chatbot.files.archives import ZIP
from chatbot.files.pdf import read_pdf
from chatbot.files.recordings import RECORDING_LIMIT, format_of
from chatbot.files.text import MEGABYTE, TEXT_LIMIT, check_size, decode, plain_line_ends
from chatbot.messages import Attachment

DOCUMENT_LIMIT = 50 * MEGABYTE  # of a PDF, Word or spreadsheet file, which is mostly pictures
PDF = b"%PDF-"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # which also wraps a newer file that has a password
WEB_PAGE = re.compile(r"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!doctype html|<html)")
UNSEEN = ("title", "script", "style", "template", "noscript", "nav", "aside", "footer", "button", "svg")
Listener = Callable[[IO[bytes], str], Attachment]  # writes a recording down, given its name


class RecordingError(GriceError):
    """The file is a recording, and no listener was given."""


def deaf(stream: IO[bytes], name: str) -> Attachment:
    raise RecordingError(f"{name} is a recording. Give a file with text in it.")


def read_attachment(path: Path, listen: Listener = deaf) -> Attachment:
    file = os.path.expanduser(path)
    if os.path.isdir(file):
        raise GriceError(f"{path} is a folder, and Grice wants a file. Name one of the files in it.")
    with open(file, "rb") as stream:
        return replace(read_document(stream, str(path), listen), name=path.name)


def read_document(stream: IO[bytes], name: str, listen: Listener = deaf) -> Attachment:
    """A text file as it stands, markup included; the text of a PDF; a Word file as Markdown; a workbook as CSV."""
    data, letters = stream.read(TEXT_LIMIT + 1), list[int]()
    if format_of(data):
        stream = stream if stream.seekable() else io.BytesIO(data + stream.read(RECORDING_LIMIT + 1 - len(data)))
        check_size(stream.seek(0, io.SEEK_END), name, RECORDING_LIMIT)
        stream.seek(0)
        return listen(stream, name)
    if data.startswith((PDF, ZIP)):
        data += stream.read(DOCUMENT_LIMIT + 1 - len(data))
        check_size(len(data), name, DOCUMENT_LIMIT)
        text, letters = read_pdf(data, name) if data.startswith(PDF) else (_extracted(data, name), [])
        text = plain_line_ends(text).replace("\0", "")
        check_size(len(text), f"The text of {name}", TEXT_LIMIT)
    elif data.startswith(OLD_OFFICE):
        raise GriceError(f"{name} is an old Office file, or has a password. Save it as DOCX or XLSX, without one.")
    else:
        check_size(len(data), name, TEXT_LIMIT)
        text = decode(data, name)
    if not text.strip():
        raise GriceError(f"{name} is empty. Give a file with text in it.")
    return Attachment(name, text, tuple(_page_starts(text, letters)))


def _page_starts(text: str, letters: list[int]) -> Iterator[int]:
    """Lines are joined over the ends of pages, but keep their letters."""
    places = (place for place, character in enumerate(text) if character.isalnum())
    start = next(places, 0)
    for count in letters:
        yield start
        start = next(islice(places, count - 1, None), len(text)) if count else start


def _extracted(data: bytes, name: str) -> str:
    if spreadsheets.is_workbook(data):
        return spreadsheets.as_one_text(spreadsheets.read_sheets(data, name, TEXT_LIMIT))
    from chatbot.files.word.reading import read_word

    return read_word(data, name)


def readable(document: Attachment) -> Attachment:
    """A web page as Markdown, and any other text as it is."""
    if not (document.name.lower().endswith((".html", ".htm", ".xhtml")) or WEB_PAGE.match(document.text)):
        return document
    if not (text := _web_page(document.text)):
        raise GriceError(f"{document.name} has no text outside its scripts and menus. Copy its text from a browser.")
    return Attachment(document.name, text)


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
