"""The XML inside a Word file. Names are matched without namespaces, which differ in Word's "strict" format."""

import posixpath
import zipfile
from typing import Any

from lxml import etree

Element = Any  # lxml has no types of its own
OFF = ("0", "false", "off")


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def find(element: Element, path: str) -> Element:
    """The first element down a path such as "pPr/pStyle", or None."""
    for name in path.split("/"):
        element = None if element is None else next(element.iterchildren("{*}" + name), None)
    return element


def attribute(element: Element, name: str, default: str = "") -> str:
    found = () if element is None else element.items()
    return next((str(value) for key, value in found if key.rpartition("}")[2] == name), default)


def value(element: Element, path: str, default: str = "") -> str:
    return attribute(find(element, path), "val", default)


def is_on(switch: Element) -> bool:
    """A property such as `strike` is on by being there, unless it says otherwise."""
    return switch is not None and attribute(switch, "val") not in OFF


class Parts:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        main = self._targets("")["officeDocument"]
        self._related = self._targets(main)
        self.body = find(self._parse(main), "body")
        if self.body is None:
            raise ValueError("no body")

    def entries(self, kind: str) -> list[Element]:
        """Those of the "styles", "numbering", "footnotes" or "endnotes"."""
        name = self._related.get(kind, f"word/{kind}.xml")
        return list(self._parse(name)) if name in self._archive.namelist() else []

    def _targets(self, part: str) -> dict[str, str]:
        """The parts that this one refers to, by their kind."""
        folder, file = posixpath.split(part)
        name = posixpath.join(folder, "_rels", f"{file}.rels")
        links = self._parse(name) if name in self._archive.namelist() else ()
        return {
            link.get("Type", "").rpartition("/")[2]: posixpath.join(folder, link.get("Target", "")).lstrip("/")
            for link in links
        }

    def _parse(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self._archive.read(name), parser)
