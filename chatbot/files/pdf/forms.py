"""Put what was entered in a PDF's form beside the labels on its page."""

import bisect
import ctypes
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as pdfium

from chatbot.files.pdf.spans import BLANK, Box, Span, upright

TICKED, UNTICKED = "[x]", "[ ]"
LABEL_ABOVE = 24  # points from the top of a field, at most
NO_OPTION = re.compile(r"(?i)yes|on|(?:choice)?\d*")  # as editors name the ticked state
FIELD_SIZE = 10.0  # points, for the text of a field with no label to go by
HIDDEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


@dataclass(frozen=True)
class Field:
    name: str
    value: str
    box: Box
    option: str = ""  # that a check box or a radio button stands for

    @property
    def is_box(self) -> bool:
        return self.value in (TICKED, UNTICKED)


def read_fields(page: Any, angle: int) -> Iterator[Field]:
    """With any text that was typed onto the page, as is done where a form has no fields."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation, rect = pdfium.FPDFPage_GetAnnot(page, index), pdfium.FS_RECTF()
        try:
            if not pdfium.FPDFAnnot_GetRect(annotation, rect) or pdfium.FPDFAnnot_GetFlags(annotation) & HIDDEN:
                continue
            (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
            box, kind = upright(left, bottom, right, top, angle), pdfium.FPDFAnnot_GetSubtype(annotation)
            if kind == pdfium.FPDF_ANNOT_FREETEXT:
                yield Field("", _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents"), box)
            elif kind == pdfium.FPDF_ANNOT_WIDGET:
                name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, page.formenv, annotation)
                name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, page.formenv, annotation)
                option = _string(pdfium.FPDFAnnot_GetFormFieldExportValue, page.formenv, annotation)
                yield Field(name, _value(page.formenv, annotation), box, option)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def _value(form: Any, widget: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if pdfium.FPDFAnnot_IsChecked(form, widget) else UNTICKED
    value = _string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)
    if kind in (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX):
        # What is stored for a choice may be a code, and not what is shown.
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
        chosen = [option for option in options if pdfium.FPDFAnnot_IsOptionSelected(form, widget, option)]
        return ", ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, option) for option in chosen) or value
    is_password = pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    return value if kind == pdfium.FPDF_FORMFIELD_TEXTFIELD and not is_password else ""


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """PDFium says first how long a string is, and then writes it."""
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())


def filled_in(spans: list[Span], fields: list[Field]) -> list[Span]:
    """The spans of a page, with the values of its fields among them."""
    if not any(field.value for field in fields):
        return spans
    for span in spans:
        if span.text.endswith(BLANK):
            span.text = span.text.rstrip("_ ")
    spans = sorted((span for span in spans if span.text), key=lambda span: span.baseline)
    baselines = [span.baseline for span in spans]

    def between(top: float, bottom: float) -> list[Span]:
        return spans[bisect.bisect_left(baselines, top) : bisect.bisect_right(baselines, bottom)]

    beside = [_beside(field, between(field.box.top + 2, field.box.bottom + 3)) for field in fields]
    above = [
        None if label else _above(field.box, between(field.box.top - LABEL_ABOVE, field.box.top + 2))
        for field, label in zip(fields, beside, strict=True)
    ]
    fields_under = Counter(map(id, above))
    values = []
    for field, label, heading in zip(fields, beside, above, strict=True):
        if field.value and heading and fields_under[id(heading)] == 1 and not field.is_box:
            heading.text = f"{heading.text.rstrip(':')}{':' * (heading.text[-1] != '?')} {field.value}"
            heading.is_field = True
        elif field.value:
            values.append(_placed(field, label))
    return spans + values


def _placed(field: Field, label: Span | None) -> Span:
    """On its label's line. With no label, it is given its own name."""
    text, box = field.value, field.box
    if field.is_box and (not label or label.text.endswith(":")) and not NO_OPTION.fullmatch(field.option):
        text += f" {field.option}"
    if label:
        return Span(text, box.left, box.right, label.baseline, label.size, label.order, is_field=True)
    text = f"{field.name.rstrip(':')}: {text}" if field.name else text
    return Span(text, box.left, box.right, box.top + FIELD_SIZE, FIELD_SIZE, 0, is_field=True)


def _beside(field: Field, level: list[Span]) -> Span | None:
    """The nearest text on the field's line: to the left, or for a check box to either side."""
    box = field.box
    labels = [span for span in level if field.is_box or span.left < box.left + span.size]
    return min(labels, key=lambda span: max(box.left - span.right, span.left - box.right, 0), default=None)


def _above(box: Box, over: list[Span]) -> Span | None:
    labels = [span for span in over if span.left < box.right and span.right > box.left]
    return max(labels, key=lambda span: (span.baseline, -span.left), default=None)
