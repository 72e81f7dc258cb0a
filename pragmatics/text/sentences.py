"""Split a turn into sentences, and tell what its speaker says from what they only show.

Sentence splitters made for edited prose wait for a capital letter, and know nothing of code, lists or pastes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from pragmatics.results import Span
from pragmatics.text.data_files import word_list

LONGEST = 400  # characters: a longer run is read in pieces, so that all of it fits the encoders

FENCE = re.compile(r"^[ \t]*(`{3,}+|~{3,}+)[^\n`]*$.*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
MARKER = re.compile(r"[ \t]*(?:[-*+•]|(?P<number>\d{1,3})[.)])[ \t]+(?=\S)")
LAYOUT = re.compile(r"\s*(?:#{1,6} |\|.*\|\s*$|[-=*_]{3,}\s*$|\*\*[^*]+\*\*:?\s*$)")
CODE_LINE = re.compile(
    r"\s*(?:(?:def|class) \w+.*:|import [\w.]+(?: as \w+)?|from [\w.]+ import .*|[\w.\[\]]+ [-+*]?= \S+(?: \S+){0,6}"
    r"|.*[{}]|.*[\w)\]\"'];|[\w.]+\(.*\)|Traceback \(most.*|File \".*\", line \d+.*|(?:\$|>>>) .*)\s*$"
    r"|(?: {4}|\t)\s*(?:return|if|for|while|else|elif|try|except|with|at|raise)\b"
)
BOUNDARY = re.compile(r"(?<![.!?…])[.!?…]++[\"'”’)\]*_]*+(?=\s)|[。！？।॥؟۔]+")
INITIAL_OR_NUMBER = re.compile(r"(?:\b(?:[A-HJ-Z]|(?:[A-Za-z]\.)+[A-Z])|^\d{1,3})\.$")
LAST_WORD = re.compile(r"(?<![\w'’])((?:[^\W\d_]+\.)*[^\W\d_]+)\.$")
QUOTATION = re.compile(r'"[^"\n]{1,300}"|“[^“”\n]{1,300}”|`[^`\n]{1,300}`')
WORD = re.compile(r"[^\W_]+(?:['’.,-][^\W_]+)*")
# Scripts that put no space between words. Each character then counts as one.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
SPACED_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


class Kind(Enum):
    PROSE = auto()
    ITEM = auto()  # in a list
    LAYOUT = auto()  # a heading, a rule or a table's row
    CODE = auto()


@dataclass(frozen=True)
class Segment(Span):
    kind: Kind = Kind.PROSE

    @property
    def worded(self) -> bool:
        return self.kind in (Kind.PROSE, Kind.ITEM)


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def count_words(text: str) -> int:
    """What lies between spaces, as editors count."""
    return sum(any(map(str.isalnum, word)) for word in SPACED_WORD.findall(text))


def segment(text: str) -> list[Segment]:
    """Everything but white space and list markers is in one segment. A fenced block is never split."""
    segments: list[Segment] = []
    place = 0
    for fence in FENCE.finditer(text):
        segments += _lines(text, place, fence.start())
        segments += _trimmed(text, *fence.span(), Kind.CODE)
        place = fence.end()
    return [*segments, *_lines(text, place, len(text))]


def _lines(text: str, start: int, end: int) -> Iterator[Segment]:
    # A long line that stops in mid-sentence was wrapped by an editor, and goes on in the next.
    for line in re.compile(r"(?:[^\n]{50,}[a-z,] ?\n(?=[a-z]))*[^\n]+").finditer(text, start, end):
        short = len(line[0]) <= LONGEST
        if marker := MARKER.match(line[0]):
            yield from _sentences(text, line.start() + marker.end(), line.end(), Kind.ITEM)
        elif short and LAYOUT.match(line[0]):
            yield from _trimmed(text, *line.span(), Kind.LAYOUT)
        elif short and CODE_LINE.match(line[0]) and not re.match(r"(?:[A-Za-z']+[,:]? ){3}", line[0]):
            yield from _trimmed(text, *line.span(), Kind.CODE)
        else:
            yield from _sentences(text, *line.span(), Kind.PROSE)


def _sentences(text: str, start: int, end: int, kind: Kind) -> Iterator[Segment]:
    for stop in [*sentence_ends(text, start, end), end]:
        yield from _pieces(text, start, stop, kind)
        start = stop


def sentence_ends(text: str, start: int, end: int) -> Iterator[int]:
    """Within one line. The last sentence has no end here unless white space follows it."""
    inside = {place for quote in QUOTATION.finditer(text, start, end) for place in range(quote.start(), quote.end())}
    for boundary in BOUNDARY.finditer(text, start, end):
        stop = boundary.end()
        before, after = text[max(start, stop - 12) : stop], text[stop : stop + 2].lstrip()
        goes_on = not after.isupper() and (boundary[0][-1] in "\"”')…" or boundary[0].startswith(".."))
        if not (goes_on or stop in inside or _is_abbreviated(before, after)):
            yield stop
            start = stop


def _is_abbreviated(before: str, after: str) -> bool:
    """Whether the full stop that ends `before` only marks an abbreviation. `after` is the next character."""
    if INITIAL_OR_NUMBER.search(before):
        return True
    if not (word := LAST_WORD.search(before)):
        return False
    spellings = {word[1], word[1][0].lower() + word[1][1:]}
    leading, trailing, numbering = (
        bool(spellings & word_list(__file__, "sentences", kind)) for kind in ("leading", "trailing", "numbering")
    )
    is_amount = after.isdigit() or after in tuple("$€£¥")
    return leading or (trailing and (after.islower() or is_amount or after in tuple("(&"))) or (numbering and is_amount)


def _pieces(text: str, start: int, end: int, kind: Kind) -> Iterator[Segment]:
    for stop in cuts(text, start, end, LONGEST):
        yield from _trimmed(text, start, stop, kind)
        start = stop


def cuts(text: str, start: int, end: int, longest: int) -> Iterator[int]:
    """The ends of the pieces in which a long sentence is read: at a pause, or else at a space."""
    while end - start > longest:
        pauses = (text.rfind(mark, start + longest // 2, start + longest) for mark in ("; ", ", ", " "))
        start = next((pause + 1 for pause in pauses if pause > 0), start + longest)
        yield start
    yield end


def _trimmed(text: str, start: int, end: int, kind: Kind) -> Iterator[Segment]:
    if stripped := text[start:end].strip():
        start = text.index(stripped, start)
        yield Segment(start, start + len(stripped), stripped, kind)


def passages(text: str, size: int = LONGEST) -> list[str]:
    """All of a text, in runs of whole sentences of up to about `size` characters. There is always one."""
    if len(text) <= size:
        return [text.strip()]
    return [text[start:end] for start, end in passage_spans(text, size)] or [""]


def passage_spans(text: str, size: int) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for part in segment(text):
        for piece in _pieces(text, part.start, part.end, part.kind):
            if runs and piece.end - runs[-1][0] <= size:
                runs[-1] = (runs[-1][0], piece.end)
            else:
                runs.append((piece.start, piece.end))
    return runs


def quote(text: str, size: int = 60) -> str:
    line = " ".join(text.split())
    return f"“{line if len(line) <= size else line[:size].rsplit(' ', 1)[0] + '…'}”"
