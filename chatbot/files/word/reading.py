"""A Word file as Markdown: headings, lists, tables and footnotes, without what is deleted, hidden or struck."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from chatbot.errors import GriceError
from chatbot.files.archives import open_zip
from chatbot.files.scripts import lowered, raised
from chatbot.files.word.equations import Equations
from chatbot.files.word.numbering import BULLET, LEVELS, Numbering
from chatbot.files.word.parts import Element, Parts, attribute, find, is_on, tag, value
from chatbot.files.word.styles import Styles, alignment_of, is_left_out, runs_on
from chatbot.files.word.symbols import as_drawn

UNREAD = "[An embedded object was not read.]"
# Changes to accept, phonetic guides, and properties, which may hold a former state.
SKIPPED = {"del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "tcPr", "sectPr"}
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
HYPHENS = str.maketrans({"\u2010": "-", "\u2011": "-", "\u00ad": None})
EMBEDDED = ("OLEObject", "chart", "relIds")  # the last is SmartArt


def read_word(data: bytes, name: str) -> str:
    try:
        with open_zip(data, name) as archive:
            return _Reader(Parts(archive)).markdown()
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ValueError, SyntaxError) as error:
        raise GriceError(
            f"{name} is neither text nor a whole Word file or spreadsheet. Save it as text, DOCX, XLSX, ODS or PDF."
        ) from error


@dataclass
class _Paragraph:
    """Each piece has its `vertAlign`. Text boxes follow the paragraph, since their anchor may be in mid-sentence."""

    pieces: list[tuple[str, str]] = field(default_factory=list)
    boxes: list[str] = field(default_factory=list)
    style: str = ""

    def add(self, text: str, alignment: str = "") -> None:
        if text:
            self.pieces.append((text, alignment))

    def leave_out(self) -> None:
        self.pieces.append(("", "gap"))

    @property
    def text(self) -> str:
        texts: list[str] = []
        after_gap = False
        for alignment, pieces in groupby(self.pieces, itemgetter(1)):
            text = "".join(text for text, _ in pieces)
            if alignment in ("superscript", "subscript"):
                text = raised(text) if alignment == "superscript" else lowered(text)
            if after_gap and (not texts or texts[-1].endswith(" ")):
                text = text.lstrip(" ")
            after_gap = alignment == "gap"
            texts += [text] if text else []
        return "".join(texts).rstrip()


class _Reader:
    def __init__(self, parts: Parts) -> None:
        self._body = parts.body
        self._styles, self._numbering = Styles(parts.entries("styles")), Numbering(parts.entries("numbering"))
        self._equations = Equations(self._styles)
        self._notes = {
            (f"{tag(note)}Reference", attribute(note, "id")): note
            for note in parts.entries("footnotes") + parts.entries("endnotes")
        }
        self._cited: dict[Element, int] = {}
        self._open_fields: list[bool] = []  # for each, whether its code is still being read

    def markdown(self) -> str:
        blocks = list(self._blocks(self._body))
        self._open_fields.clear()
        notes = [f"[^{number}]: {text}" for note, number in list(self._cited.items()) if (text := self._line(note))]
        return "\n\n".join(blocks + notes)

    def _line(self, holder: Element) -> str:
        return " ".join(" ".join(self._blocks(holder)).split())

    def _blocks(self, holder: Element) -> Iterator[str]:
        paragraph = _Paragraph()
        blocks = list(_shown(holder, ("p", "tbl", "altChunk", "oMathPara")))
        for block, following in zip(blocks, [*map(tag, blocks[1:]), ""], strict=False):
            if tag(block) == "tbl":
                yield from filter(None, ["\n".join(self._rows(block))])
            elif tag(block) == "altChunk":
                yield UNREAD
            else:
                paragraph.style = value(block, "pPr/pStyle")
                self._read(block, paragraph)
                if runs_on(block) and (following == "p" or not (paragraph.pieces or paragraph.boxes)):
                    continue
                label = self._label(block)
                yield from filter(None, [(text := paragraph.text) and label + text, *paragraph.boxes])
                paragraph = _Paragraph()

    def _label(self, paragraph: Element) -> str:
        list_id = self._styles.paragraph_value(paragraph, "numPr/numId")
        depth = min(max(0, int(self._styles.paragraph_value(paragraph, "numPr/ilvl") or 0)), LEVELS - 1)
        number = self._numbering.next_label(list_id, depth)
        if not list_id and self._styles.name(paragraph).startswith("list"):
            number = BULLET
        return "".join(f"{one} " for one in ("#" * self._styles.heading_level(paragraph), number) if one)

    def _rows(self, table: Element) -> Iterator[str]:
        for row in _shown(table, ("tr",)):
            if find(row, "trPr/del") is not None:
                continue
            cells = [""] * _columns(row, "trPr/gridBefore", 0)
            for cell in _shown(row, ("tc",)):
                if find(cell, "tcPr/cellDel") is None:
                    cells += [self._line(cell).replace("|", r"\|"), *[""] * (_columns(cell, "tcPr/gridSpan", 1) - 1)]
            if any(cells):
                yield f"| {' | '.join(cells)} |"

    def _read(self, element: Element, paragraph: _Paragraph) -> None:
        if tag(element) == "oMathPara":
            lines = map(self._equations.linear, element.iterchildren("{*}oMath"))
            paragraph.add("\n" * bool(paragraph.pieces) + "\n".join(lines) + "\n")
        elif tag(element) == "oMath":
            formula, before = self._equations.linear(element), "".join(text for text, _ in paragraph.pieces[-1:])
            paragraph.add(" " * (before[-1:] + formula[:1]).isdigit() * bool(before) + formula)  # 2½ is not 21/2
        elif tag(element) == "r":
            self._read_run(element, paragraph)
        elif tag(element) == "fldSimple" and (symbol := _symbol(attribute(element, "instr"))):
            paragraph.add(symbol)
        else:
            for part in _shown(element, ("r", "oMath", "oMathPara", "fldSimple")):
                self._read(part, paragraph)

    def _read_run(self, run: Element, paragraph: _Paragraph) -> None:
        properties = self._styles.run_properties(run, paragraph.style)
        left_out, alignment = is_left_out(properties), alignment_of(properties)
        wanted = ("t", "instrText", "sym", "fldChar", "footnoteReference", "endnoteReference", "txbxContent", "r")
        for part in _shown(run, (*wanted, *CHARACTERS, *EMBEDDED)):
            kind = tag(part)
            if kind == "fldChar":
                self._step_field(attribute(part, "fldCharType"))
                paragraph.add("" if left_out else _form_value(find(part, "ffData")))
            elif kind == "instrText":
                paragraph.add("" if left_out else _symbol(part.text or ""), alignment)
            elif left_out or any(self._open_fields):
                paragraph.leave_out()
            elif kind == "t":
                text = as_drawn(part.text or "", attribute(properties.get("rFonts"), "ascii"))
                paragraph.add(text.translate(HYPHENS), alignment)
            elif kind == "sym":
                paragraph.add(as_drawn(chr(int(attribute(part, "char"), 16)), attribute(part, "font")), alignment)
            elif kind in CHARACTERS:
                paragraph.add(CHARACTERS[kind], alignment)
            elif kind == "r":  # under a phonetic guide
                self._read_run(part, paragraph)
            elif kind == "txbxContent":
                paragraph.boxes += self._blocks(part)
            elif kind in EMBEDDED:
                paragraph.add(UNREAD)
            elif (note := self._notes.get((kind, attribute(part, "id")))) is not None:
                paragraph.add(f"[^{self._cited.setdefault(note, len(self._cited) + 1)}]")

    def _step_field(self, step: str) -> None:
        """A field is its code, which may hold other fields, and then the result that is shown."""
        if step != "begin" and self._open_fields:
            self._open_fields.pop()
        if step != "end":
            self._open_fields.append(step == "begin")


def _shown(holder: Element, wanted: tuple[str, ...]) -> Iterator[Element]:
    """The outermost elements of these kinds, through links, insertions, content controls and other wrappers."""
    for element in holder:
        kind = tag(element)
        if kind in wanted:
            yield element
        elif kind == "AlternateContent":  # the same thing, stored for newer and for older programs
            yield from next(filter(None, (list(_shown(one, wanted)) for one in element)), ())
        elif kind == "sdt" and "tr" not in wanted and is_on(find(element, "sdtPr/showingPlcHdr")):
            # A control that is not filled in holds only a prompt. Its cell stays, to keep the columns in line.
            for cell in _shown(element, wanted) if "tc" in wanted else ():
                cell[:] = cell.findall("{*}tcPr")
                yield cell
        elif kind not in SKIPPED:
            yield from _shown(element, wanted)


def _symbol(code: str) -> str:
    """The one field that is shown with no result stored."""
    if not (found := re.match(r"(?i)\s*SYMBOL\s+(0x[0-9a-f]{1,4}|[1-9]\d{1,4})(?:.*?\\f\s+\"?([\w ]+))?", code)):
        return ""
    return as_drawn(chr(int(found[1], 0)), (found[2] or "").strip())


def _columns(holder: Element, path: str, default: int) -> int:
    return min(int(value(holder, path, str(default))), 63)  # Word's own limit


def _form_value(form: Element) -> str:
    """Of a check box or a drop-down list. Other fields store their results as text."""
    if (box := find(form, "checkBox")) is not None:
        state = find(box, "checked")
        return "☒" if is_on(find(box, "default") if state is None else state) else "☐"
    if (choices := find(form, "ddList")) is not None:
        chosen = int(value(choices, "result") or value(choices, "default", "0"))
        return "".join(attribute(entry, "val") for entry in choices.findall("{*}listEntry")[chosen : chosen + 1])
    return ""
