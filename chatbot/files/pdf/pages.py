"""Read the pages of a PDF with PDFium."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from chatbot.errors import GriceError
from chatbot.files.pdf.forms import filled_in, read_fields
from chatbot.files.pdf.margins import Sheet
from chatbot.files.pdf.spans import Box, Span, in_rows, is_right_to_left, read_spans, upright, with_markers

MOST_GARBLED = 0.1  # of a page's glyphs, that may stand for no character
MOST_ORNAMENTS = 50  # shapes on a page with no text. More make a drawing, or letters that were turned into outlines
THICKEST_RULE = 2.5  # points
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe


@dataclass
class Page:
    sheet: Sheet
    sideways: list[str]  # text at another angle than the rest: a stamp, a watermark, the label of an axis
    has_picture: bool
    length: int


class _Document(pypdfium2.PdfDocument):
    def get_formtype(self) -> int:
        """So that fields are read even where a merge has lost the list of them, or XFA holds a second copy."""
        return int(pdfium.FORMTYPE_ACRO_FORM)


@contextmanager
def opened(data: bytes, name: str) -> Iterator[Any]:
    try:
        with _ONE_AT_A_TIME, closing(_Document(data)) as document:
            if pdfium.FPDF_GetFormType(document) == pdfium.FORMTYPE_XFA_FULL:
                raise GriceError(f"{name} is an XFA form, which only Adobe's reader shows. Print it to a PDF there.")
            document.init_forms()
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise GriceError(f"{name} is encrypted. Save a copy without a password.") from error
        raise GriceError(f"{name} is a damaged PDF. Save or download it again.") from error


def read_page(document: Any, index: int) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
        by_angle = read_spans(text_page, page.get_bbox(), _rules(page))
        texts = {angle: "".join(span.text for span in spans) for angle, spans in by_angle.items()}
        angle = max(texts, key=lambda angle: len(texts[angle]), default=page.get_rotation())
        text = texts.get(angle, "")
        is_garbled = text.count("\ufffd") > max(3, MOST_GARBLED * len(text))
        spans = [] if is_garbled else by_angle.pop(angle, [])
        spans = filled_in(spans, list(read_fields(page, angle)))
        if is_right_to_left(text):
            _mirror(spans)
        left, bottom, right, top = page.get_bbox()
        box = upright(left, bottom, right, top, angle)
        sideways = [] if is_garbled else [" ".join(span.text for span in other) for other in by_angle.values() if other]
        sheet = Sheet(list(map(with_markers, in_rows(spans))), box.top, max(box.bottom, box.top + 1))
        return Page(sheet, sideways, is_garbled or (len(sheet.rows) < 10 and _has_picture(page)), len(text))


def _rules(page: Any) -> list[Box]:
    bounds = (path.get_bounds() for path in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1))
    thin = [(left, -(bottom + top) / 2, right) for left, bottom, right, top in bounds if top - bottom < THICKEST_RULE]
    return sorted((Box(left, level, right, level) for left, level, right in thin), key=lambda rule: rule.top)


def _mirror(spans: list[Span]) -> None:
    """What is read first is then on the left."""
    for span in spans:
        span.left, span.right = -span.right, -span.left


def _has_picture(page: Any) -> bool:
    kinds = [one.type for one in page.get_objects()]
    return pdfium.FPDF_PAGEOBJ_IMAGE in kinds or kinds.count(pdfium.FPDF_PAGEOBJ_PATH) > MOST_ORNAMENTS
