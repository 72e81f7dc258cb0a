"""Spell out the formatting within a workbook's cells that changes their meaning: ~~50~~40 is not 5040, nor 10⁶ 106."""

import io
import re
import zipfile
from collections.abc import Callable
from typing import Any

from chatbot.files.scripts import lowered, raised

PARTS = re.compile(r"xl/(?:sharedStrings|worksheets/[^/]+)\.xml|content\.xml")
SIGNS = re.compile(rb"[<:]strike\b|vertAlign|text-line-through-\w+=.(?!none)|text-position=.(?!0%)")
Change = Callable[[str], str]


def with_plain_cells(data: bytes) -> bytes:
    """The same workbook, XLSX or ODS."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        styled = {name for name in archive.namelist() if PARTS.fullmatch(name) and SIGNS.search(archive.read(name))}
        if not styled:
            return data
        with zipfile.ZipFile(mended := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, _mended(archive.read(name), name) if name in styled else archive.read(name))
    return mended.getvalue()


def _mended(xml: bytes, name: str) -> bytes:
    from lxml import etree

    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    (_mend_xlsx if name.startswith("xl/") else _mend_ods)(root)
    return bytes(etree.tostring(root))


def _struck(text: str) -> str:
    return text.replace(text.strip(), f"~~{text.strip()}~~") if text.strip() else text


def _mend_xlsx(strings: Any) -> None:
    for run in strings.iter("{*}r"):
        strike, shift, text = run.find("{*}rPr/{*}strike"), run.find("{*}rPr/{*}vertAlign"), run.find("{*}t")
        change = {"superscript": raised, "subscript": lowered}.get("" if shift is None else shift.get("val"))
        if strike is not None and strike.get("val") not in ("0", "false"):
            change = _struck
        if change and text is not None:
            text.text = change(text.text or "")


def _mend_ods(content: Any) -> None:
    changes: dict[str, Change] = {}
    for properties in content.iter("{*}text-properties"):
        look, name = _attributes(properties), _attributes(properties.getparent()).get("name", "")
        if any(look.get(f"text-line-through-{part}", "none") != "none" for part in ("style", "type")):
            changes[name] = _struck
        elif not (position := look.get("text-position", "0")).startswith("0"):
            changes[name] = lowered if position.startswith(("sub", "-")) else raised
    for span in content.iter("{*}span"):
        if change := changes.get(_attributes(span).get("style-name", "")):
            span.text = change(span.text or "")


def _attributes(element: Any) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
