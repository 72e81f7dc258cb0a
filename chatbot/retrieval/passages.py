"""Find the passages of files or old messages that bear on a question."""

import heapq
import re
from collections.abc import Sequence
from dataclasses import dataclass

from chatbot.backends.annotator import Annotator
from pragmatics.text.index import WordIndex
from pragmatics.text.memo import memoized
from pragmatics.text.sentences import passage_spans
from pragmatics.text.vocabulary import stems

PASSAGE_CHARACTERS = 320
CANDIDATES = 12  # by shared words; the sentence encoder then chooses among them
FEW = 60  # passages. Of so few, all are candidates, which finds those that put the matter in other words.
WORDS_WEIGHT = 0.4  # beside the cosine
NEARLY = 0.6  # of the best score, for a passage to be worth reading too
# A paragraph, with the heading that stands over it.
BLOCK = re.compile(r"(?:^[^\n]{1,60}(?<![.!?\n])\n\s*)?(?:^.*\S.*(?:\n|\Z))+", re.MULTILINE)


@dataclass(frozen=True)
class Passage:
    source: int  # the place of its text among those searched
    start: int
    text: str


@dataclass(frozen=True)
class Hit:
    passage: Passage
    cosine: float
    score: float


@memoized(None)
def _split(text: str) -> list[tuple[int, str, tuple[str, ...]]]:
    """Each passage's start, text and stems. A long chat is shelved again whenever more of it leaves the context."""
    return [
        (block.start() + start, block[0][start:end], tuple(stems(block[0][start:end])))
        for block in BLOCK.finditer(text.rstrip())  # or each blank line at the end would scan all that follow
        for start, end in passage_spans(block[0], PASSAGE_CHARACTERS)
    ]


class Shelf:
    def __init__(self, texts: Sequence[str]) -> None:
        self.passages: list[Passage] = []
        terms: dict[str, tuple[str, ...]] = {}
        for source, text in enumerate(texts):
            for start, passage, found in _split(text):
                self.passages.append(Passage(source, start, passage))
                terms[passage] = found
        self.index = WordIndex([passage.text for passage in self.passages], terms.__getitem__)

    def search(self, reader: Annotator, question: str, words: set[str]) -> list[Hit]:
        """The best first. `words` are the stems to look for."""
        shared = self.index.shared(words)
        places: Sequence[int] = range(len(self.passages))
        if len(places) > FEW:
            places = heapq.nlargest(CANDIDATES, shared, key=lambda place: (shared[place], -place))
        cosines = reader.cosines(question, [self.passages[place].text for place in places])
        most = max(shared.values(), default=1)
        hits = [
            Hit(self.passages[place], cosine, cosine + WORDS_WEIGHT * shared[place] / most)
            for place, cosine in zip(places, cosines, strict=True)
        ]
        return sorted(hits, key=lambda hit: -hit.score)


@memoized(2)
def shelf(texts: tuple[str, ...]) -> Shelf:
    """The same texts come with turn after turn."""
    return Shelf(texts)


def within(hits: Sequence[Hit], characters: int) -> list[Passage]:
    """The best that fit, in the order in which they were written."""
    chosen: list[Passage] = []
    for hit in hits:
        characters -= len(hit.passage.text)
        if chosen and (characters < 0 or hit.score < NEARLY * hits[0].score):
            break
        chosen.append(hit.passage)
    return sorted(chosen, key=lambda passage: (passage.source, passage.start))
