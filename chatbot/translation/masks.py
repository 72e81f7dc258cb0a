"""Hide from a model what it must not change or cannot spell, and put that back afterwards."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from chatbot.prose import UNSPACED

VERBATIM = (
    r"(?P<ticks>`++).{1,500}?(?P=ticks)"  # code
    r"|</?[A-Za-z][^<>]{0,200}>|\{\{?[\w .|]{1,40}\}\}?|\[\^?\d{1,3}\]|&\w{2,8};"  # tags, template fields, notes
    r"|(?:https?://|www\.)(?:[^\s<>()]|\([^\s()]*\))*(?:[^\s<>().,;:!?\"'*]|\([^\s()]*\))"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    # paths, and names in code
    r"|(?<![\w/.~])(?:[.~]{0,2}/[\w.-]*\w(?:/[\w.-]*\w)*/?|[A-Za-z]\w*_\w+(?:\(\))?|\w+\(\)|--\w[\w-]*)"
    r"|(?<![\w.-])[\w-]{2,}\.(?:py|js|ts|md|txt|json|toml|ya?ml|csv|pdf|html|sh|com|org|net|io)\b"
    r"|(?<![\w/.-])(?:[\w-]+/)+[\w-]+\.\w{1,5}\b|\b[A-Z]:\\\S*\w|\$[A-Z_]{2,}\b|\[![A-Z]+\]|\b\w+(?:\[\w{1,9}\])+"
    r"|\]\([^()\s]{1,500}\)|\*+|~~"
)
NUMBER = r"\d+(?:[.,:]\d+)*"
TOKEN = rf"[{UNSPACED}]|[^\s.,;:!?\"'(){UNSPACED}]+"
# Typography that changes no meaning, for a model that has tokens only for the plainer kind.
PLAINER = {"’": "'", "‘": "'", "“": '"', "”": '"', "„": '"', "\xa0": " ", "\u202f": " ", "\xad": ""}
LETTER = "X"


@dataclass(frozen=True)
class Masked:
    """`hidden` gives the text that each stand-in replaces."""

    text: str
    hidden: dict[str, str]

    @property
    def _stand_in(self) -> str:
        return rf"({'|'.join(self.hidden) or '(?!)'})(?!\d)"

    def restore(self, translation: str) -> str | None:
        """None unless each stand-in came through just once."""
        if sorted(re.findall(self._stand_in, translation)) != sorted(self.hidden):
            return None
        return re.sub(self._stand_in, lambda found: self.hidden[found[0]], translation)

    def pieces(self) -> list[tuple[str, bool]]:
        """The original in runs, each with whether it is hidden."""
        runs = re.split(self._stand_in, self.text)
        return [(self.hidden[run], True) if place % 2 else (run, False) for place, run in enumerate(runs) if run]


def mask(text: str, knows: Callable[[str], bool], *, numbers: bool = False) -> Masked:
    """Hidden things with only spaces between them share a stand-in."""
    kept = [found.span() for found in re.finditer(VERBATIM, text)]
    rest = re.sub(VERBATIM, lambda found: " " * len(found[0]), text).translate(_same_length(PLAINER))
    if not knows(rest):
        kept += [found.span() for found in re.finditer(TOKEN, rest) if not knows(found[0])]
    kept += [found.span() for found in re.finditer(NUMBER, rest)] if numbers else []
    spans: list[tuple[int, int]] = []
    for start, end in sorted(kept):
        joins = spans and not text[spans[-1][1] : start].strip()
        first, last = spans.pop() if joins else (start, end)
        spans.append((first, max(last, end)))
    names = (name for number in count(1) if (name := f"{LETTER}{number}") not in text)
    hidden, parts, place = {}, [], 0
    for (start, end), name in zip(spans, names, strict=False):
        # A digit that follows would read as part of the stand-in.
        end += len(re.match(r"\d*", text[end:])[0])  # type: ignore[index]
        hidden[name] = text[max(place, start) : end]
        parts += [text[place:start].translate(str.maketrans(PLAINER)), name]
        place = end
    return Masked("".join(parts) + text[place:].translate(str.maketrans(PLAINER)), hidden)


def _same_length(changes: dict[str, str]) -> dict[int, str]:
    return {ord(old): new or "-" for old, new in changes.items()}
