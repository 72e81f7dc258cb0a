"""Hide from a model what it must not change or cannot spell, and put that back afterwards."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count

from chatbot.translation.verbatim import VERBATIM, W, without_verbatim
from pragmatics.text.sentences import UNSPACED

TOKEN = rf"[{UNSPACED}]|[^\s.,;:!?\"'(){UNSPACED}]+"
# Typography that changes no meaning, for a model that has tokens only for the plainer kind.
PLAINER = {"’": "'", "‘": "'", "“": '"', "”": '"', "„": '"', "\xa0": " ", "\u202f": " ", "\xad": ""}
LETTER = "X"


@dataclass(frozen=True)
class StandIn:
    """Where `hidden` touches a word, the model is given a space between them, `before` or `after`."""

    name: str
    hidden: str
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Masked:
    text: str
    stand_ins: tuple[StandIn, ...]

    @property
    def has_words(self) -> bool:
        return sum(map(str.isalpha, self.text)) > len(self.stand_ins)

    def restore(self, translation: str) -> str | None:
        """None unless each stand-in came through just once, and the model made up no other."""
        if sorted(re.findall(rf"{LETTER}\d+", translation)) != sorted(re.findall(rf"{LETTER}\d+", self.text)):
            return None
        hidden = {one.name: one.hidden for one in self.stand_ins}
        shown = (rf"(?:{one.before})?{one.name}(?!\d)(?:{one.after})?" for one in self.stand_ins)
        return re.sub("|".join(shown), lambda found: hidden[found[0].strip()], translation) if hidden else translation


def mask(text: str, knows: Callable[[str], bool], also: Iterable[tuple[int, int]] = ()) -> Masked:
    """`also` are further spans to hide. Hidden things with only spaces between them share a stand-in."""
    kept = [*also, *(found.span() for found in VERBATIM.finditer(text))]
    rest = without_verbatim(text).translate({ord(old): new or "-" for old, new in PLAINER.items()})
    if not knows(rest):
        kept += [found.span() for found in re.finditer(TOKEN, rest) if not knows(found[0])]
    spans: list[tuple[int, int]] = []
    for start, end in sorted(kept):
        joins = spans and not text[spans[-1][1] : start].strip()
        first, last = spans.pop() if joins else (start, end)
        spans.append((first, max(last, end)))
    names = (name for number in count(1) if (name := f"{LETTER}{number}") not in text)
    stand_ins, parts, place = [], [], 0
    for (start, end), name in zip(spans, names, strict=False):
        before, after = (
            " " if re.match(W, beside) else "" for beside in (text[start - 1 : start], text[end : end + 1])
        )
        stand_ins.append(StandIn(name, text[start:end], before, after))
        parts += [text[place:start], before, name, after]
        place = end
    return Masked("".join([*parts, text[place:]]).translate(str.maketrans(PLAINER)), tuple(stand_ins))
