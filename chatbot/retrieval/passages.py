"""Find the passages of files or old messages that bear on a question."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pragmatics.grounding.retriever import Retriever, SentenceEncoder
from pragmatics.text.memo import memoized
from pragmatics.text.sentences import passage_spans, segment
from pragmatics.text.vocabulary import stems

PASSAGE_CHARACTERS = 320
FEW = 60  # passages, which the sentence encoder reads in well under a second
NEARLY = 0.6  # of the best score, for a passage to be worth reading too
# A paragraph, with the heading that stands over it.
BLOCK = re.compile(r"(?:^[^\n]{1,60}(?<![.!?\n])\n\s*)?(?:^.*\S.*(?:\n|\Z))+", re.MULTILINE)


@dataclass(frozen=True)
class Passage:
    source: int  # the place of its text among those searched
    start: int
    text: str
    cosine: float = 0.0
    score: float = 0.0

    def sentences(self) -> list["Passage"]:
        return [Passage(self.source, self.start + part.start, part.text) for part in segment(self.text)]


@memoized(None)
def _split(text: str) -> list[tuple[int, str, set[str]]]:
    """Each passage's start, text and stems. A long chat is indexed again whenever more of it leaves the context."""
    return [
        (block.start() + start, block[0][start:end], stems(block[0][start:end]))
        for block in BLOCK.finditer(text.rstrip())  # or each blank line at the end would scan all that follow
        for start, end in passage_spans(block[0], PASSAGE_CHARACTERS)
    ]


class Corpus:
    def __init__(self, texts: Sequence[str]) -> None:
        self._passages = [(source, *one) for source, text in enumerate(texts) for one in _split(text)]
        self.retriever = Retriever([one[2] for one in self._passages], (one[3] for one in self._passages))

    def search(self, encoder: SentenceEncoder, question: str, terms: Iterable[str]) -> list[Passage]:
        """The best first."""
        hits = self.retriever.search(encoder, question, terms, FEW)
        return [Passage(*self._passages[hit.place][:3], hit.cosine, hit.score) for hit in hits]


@memoized(2)
def corpus_of(texts: tuple[str, ...]) -> Corpus:
    """The same texts come with turn after turn."""
    return Corpus(texts)


def within(hits: Sequence[Passage], characters: int) -> list[Passage]:
    """The best that fit."""
    chosen: list[Passage] = []
    for hit in hits:
        characters -= len(hit.text)
        if chosen and (characters < 0 or hit.score < NEARLY * hits[0].score):
            break
        chosen.append(hit)
    return chosen


def in_order(passages: Iterable[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: (passage.source, passage.start))
