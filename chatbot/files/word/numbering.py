"""The labels of numbered paragraphs, such as "2.1" or "(b)", which Word works out and does not store."""

import re
from collections import defaultdict

from chatbot.files.word.parts import Element, attribute, find, tag, value

BULLET = "-"
LEVELS = 9
NUMERALS = ("M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I")
WORTHS = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)


class Numbering:
    def __init__(self, entries: list[Element]) -> None:
        self._lists = {attribute(one, "numId"): one for one in entries if tag(one) == "num"}
        schemes = [one for one in entries if tag(one) == "abstractNum"]
        self._schemes = {attribute(one, "abstractNumId"): one for one in schemes}
        self._of_styles = {style: one for one in schemes if (style := value(one, "styleLink"))}
        # Lists of one scheme count on from each other, unless they name a start of their own.
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, depth: int) -> str:
        """Empty if there is no such list."""
        if (listed := self._lists.get(list_id)) is None:
            return ""
        scheme = self._schemes.get(value(listed, "abstractNumId"))
        scheme = self._of_styles.get(value(scheme, "numStyleLink"), scheme)
        overrides = _by_depth(listed, "lvlOverride")
        levels = _by_depth(scheme, "lvl")
        levels |= {at: level for at, one in overrides.items() if (level := find(one, "lvl")) is not None}
        label = BULLET if value(levels.get(depth), "numFmt") == "bullet" else value(levels.get(depth), "lvlText")

        counts = self._counts[scheme]
        restart = "" if (list_id, depth) in self._begun else value(overrides.get(depth), "startOverride")
        self._begun.add((list_id, depth))
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(above)))
        counts[depth] = int(restart) if restart else counts.get(depth, _start(levels.get(depth)) - 1) + 1
        for below in range(depth + 1, LEVELS):
            if value(levels.get(below), "lvlRestart") != "0":
                counts.pop(below, None)

        def numeral(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            in_digits = find(levels.get(depth), "isLgl") is not None
            return _written(counts.get(at, 1), "decimal" if in_digits else value(levels.get(at), "numFmt"))

        return re.sub(r"%([1-9])", numeral, label).strip()


def _by_depth(holder: Element, name: str) -> dict[int, Element]:
    found = () if holder is None else holder.iterchildren("{*}" + name)
    return {int(attribute(one, "ilvl", "0")): one for one in found}


def _start(level: Element) -> int:
    return int(value(level, "start", "1"))


def _written(number: int, form: str) -> str:
    if form == "none":
        return ""
    if form.endswith("Letter") and 0 < number < 1000:
        text = chr(ord("A") + (number - 1) % 26) * ((number + 25) // 26)  # after Z come AA and BB
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for numeral, worth in zip(NUMERALS, WORTHS, strict=True):
            times, number = divmod(number, worth)
            text += numeral * times
    else:
        text = f"{number:02}" if form == "decimalZero" else str(number)
    return text.lower() if form.startswith("lower") else text
