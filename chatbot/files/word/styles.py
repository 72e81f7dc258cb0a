"""What a paragraph or a run looks like, by its own properties and those of its styles."""

import re
from collections.abc import Iterator

from chatbot.files.word.parts import Element, attribute, find, is_on, tag, value

LONGEST_CHAIN = 20  # of styles based on each other, which may be a circle


class Styles:
    def __init__(self, entries: list[Element]) -> None:
        self._styles = {attribute(style, "styleId"): style for style in entries if tag(style) == "style"}
        self._of_runs: dict[str, dict[str, Element]] = {}

    def _chain(self, style_id: str) -> Iterator[Element]:
        """A style, and then those that it is based on."""
        for _ in range(LONGEST_CHAIN):
            if (style := self._styles.get(style_id)) is None:
                return
            yield style
            style_id = value(style, "basedOn")

    def paragraph_value(self, paragraph: Element, path: str) -> str:
        holders = (paragraph, *self._chain(value(paragraph, "pPr/pStyle")))
        return next(filter(None, (value(holder, f"pPr/{path}") for holder in holders)), "")

    def name(self, paragraph: Element) -> str:
        """Of its style, in lower case. Word's own styles have English names in every language."""
        style_id = value(paragraph, "pPr/pStyle")
        return value(self._styles.get(style_id), "name", style_id).lower()

    def heading_level(self, paragraph: Element) -> int:
        """0 for body text."""
        if named := re.fullmatch(r"title|heading ?([1-6])", self.name(paragraph)):
            return int(named[1] or 1)
        level = self.paragraph_value(paragraph, "outlineLvl")
        return int(level) + 1 if level in tuple("012345") else 0

    def run_properties(self, run: Element, paragraph_style: str) -> dict[str, Element]:
        own = _properties(run)
        return self._of_style(paragraph_style) | self._of_style(attribute(own.get("rStyle"), "val")) | own

    def _of_style(self, style_id: str) -> dict[str, Element]:
        if style_id not in self._of_runs:
            chain = reversed(list(self._chain(style_id)))
            self._of_runs[style_id] = {name: one for style in chain for name, one in _properties(style).items()}
        return self._of_runs[style_id]


def _properties(holder: Element) -> dict[str, Element]:
    # A run in an equation has two lists of them.
    return {tag(one): one for listed in holder.iterchildren("{*}rPr") for one in listed}


def is_left_out(properties: dict[str, Element]) -> bool:
    """Hidden, or struck through."""
    return any(is_on(properties.get(name)) for name in ("vanish", "strike", "dstrike"))


def alignment_of(properties: dict[str, Element]) -> str:
    """Text that is raised or lowered by a few points looks like a script too. Word's positions are in half-points."""
    position = re.match(r"-?\d+", attribute(properties.get("position"), "val"))
    shifted = ("superscript" if int(position[0]) > 0 else "subscript") if position and abs(int(position[0])) > 3 else ""
    return attribute(properties.get("vertAlign"), "val") or shifted


def runs_on(paragraph: Element) -> bool:
    """Its paragraph mark was deleted, moved away or hidden, so the next paragraph continues it."""
    mark = find(paragraph, "pPr/rPr")
    return mark is not None and any(is_on(find(mark, name)) for name in ("del", "moveFrom", "vanish"))
