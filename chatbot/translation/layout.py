"""Find the sentences to translate in a document, and put their translations in their places."""

import bisect
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from chatbot.translation.markup import inside_edges
from chatbot.translation.verbatim import VERBATIM
from pragmatics.text.prose import sentences, unwrapped

LINE_END = re.compile(r"[ \t]*+(?:\n|\Z)")
TRIMMED = re.compile(r"(?s)[^\s>](?:.*[^\s>]|)(?:(?<!\s)>+)?")
# A number that reads otherwise in another language, and so must be found even where it stands alone.
GROUPED = re.compile(r"\d(?=[.,]\d{3}(?!\d))")


@dataclass(frozen=True)
class Sentence:
    """`text` is on one line, and `start` is its place in the document."""

    start: int
    text: str


class Layout(Protocol):
    sentences: list[Sentence]

    def filled(self, translations: Iterator[str]) -> str:
        """The document, with a translation taken for each sentence."""


class Document:
    """Plain text or Markdown."""

    def __init__(self, text: str) -> None:
        self._text, self._spans = text, sentence_spans(text)
        self.sentences = [Sentence(start, unwrapped(text[start:end])) for start, end in self._spans]

    def filled(self, translations: Iterator[str]) -> str:
        changes, place = [], None
        for (start, end), sentence, translation in zip(self._spans, self.sentences, translations, strict=False):
            if translation != sentence.text:
                # Chinese and Japanese put no space between sentences.
                changes.append((start, end, " " * (start == place and translation[0].isascii()) + translation))
            place = end
        return spliced(self._text, changes)


def spliced(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """With each span replaced. They come in order."""
    parts, place = [], 0
    for start, end, new in changes:
        parts += [text[place:start], new]
        place = end
    return "".join(parts) + text[place:]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """None begins or ends within what is not prose."""
    disguised = GROUPED.sub("X", VERBATIM.sub(_disguised, text))
    whole = sentences(disguised, within_quotes=True, join_numbers=False)
    edges = [edge for one in whole for edge in (one.start, one.end)]
    breaks = [found.span() for found in VERBATIM.finditer(text) if _is_break(found, edges)]
    spans = []
    for one in whole:
        for start, end in _around(breaks, one.start, one.end):
            if trimmed := TRIMMED.search(text, start, end):
                first, last = (trimmed.start() + edge for edge in inside_edges(trimmed[0]))
                if any(map(str.isalpha, text[first:last])) or GROUPED.search(text, first, last):
                    spans.append((first, last))
    return spans


def _disguised(found: re.Match[str]) -> str:
    """As a word, lest the splitter end a sentence within it, or take its line for code. Braces around code stay."""
    is_code = found["enclosed"] and re.match(r"\{(?![{#]).*(?:;|: |=)", found[0])
    if is_code or not (found["break"] or found["enclosed"]):
        return found[0]
    return "X" + re.sub(".", "0", found[0][1:])


def _is_break(found: re.Match[str], edges: Sequence[int]) -> bool:
    """So is whatever has a line to itself, or lines of its own, or would be cut by the edge of a sentence."""
    text, (start, end) = found.string, found.span()
    is_alone = text[max(0, start - 20) : start].rstrip(" \t")[-1:] in ("", "\n") and LINE_END.match(text, end)
    has_lines = "\n" in found[0] and not found["ticks"]
    is_cut = bisect.bisect_right(edges, start) < bisect.bisect_left(edges, end)
    return bool(found["break"] or (found["enclosed"] and is_alone) or has_lines or is_cut)


def _around(breaks: Sequence[tuple[int, int]], start: int, end: int) -> Iterator[tuple[int, int]]:
    place = bisect.bisect_right(breaks, start, key=lambda span: span[1])
    while place < len(breaks) and breaks[place][0] < end:
        yield start, breaks[place][0]
        start, place = breaks[place][1], place + 1
    yield start, end
