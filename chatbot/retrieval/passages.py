"""Find the passages of files or old messages that bear on a question."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from chatbot.files.recordings import clock
from chatbot.messages import Attachment
from pragmatics.grounding.retriever import Retriever, SentenceEncoder
from pragmatics.text.memo import memoized
from pragmatics.text.sentences import passage_spans, segment
from pragmatics.text.vocabulary import stems

PASSAGE_CHARACTERS = 800  # most paragraphs whole, so that the reader can tell what a pronoun means
FEW = 30  # passages, which the sentence encoder reads in well under a second
NEARLY = 0.6  # of the best score, for a passage to be worth reading too
# A paragraph, with the heading that stands over it.
BLOCK = re.compile(r"(?:^[^\n]{1,60}(?<![.!?\n])\n\s*)?(?:^.*\S.*(?:\n|\Z))+", re.MULTILINE)


@dataclass(frozen=True)
class Passage:
    """`score` is from the first stage of a search, and `relevance` the reranker's logit."""

    source: int  # the place of its text among those searched
    start: int
    text: str
    cosine: float = 0.0
    score: float = 0.0
    relevance: float = 0.0
    name: str = ""  # of its file
    origin: str = ""  # as a Source has
    line: int = 1
    place: str = ""  # its page, time or article, if it has one
    title: str = ""  # of that article
    dated: str = ""
    is_foreign: bool = False

    @property
    def titled(self) -> str:
        """A passage may leave its subject to the name of its file."""
        title = self.title or " ".join(re.findall(r"[^\W_]+", self.name.rpartition(".")[0] or self.name))
        return f"{title}: {self.text}" if title else self.text

    def part(self, start: int, end: int) -> "Passage":
        line = self.line + self.text.count("\n", 0, start)
        return replace(self, start=self.start + start, text=self.text[start:end], line=line)

    def sentences(self) -> list["Passage"]:
        return [self.part(one.start, one.end) for one in segment(self.text)]


def passages_of(file: Attachment, size: int = PASSAGE_CHARACTERS) -> Iterator[Passage]:
    """None has sentences that start on different pages."""
    line, counted = 1, 0
    for block in BLOCK.finditer(file.text.rstrip()):  # or each blank line at the end would scan all that follow
        for start, end in passage_spans(block[0], size):
            line, counted = line + file.text.count("\n", counted, block.start() + start), block.start() + start
            whole = Passage(0, counted, block[0][start:end], name=file.name, line=line)
            yield from _by_page(whole, file) if file.pages else [whole]


def _by_page(passage: Passage, file: Attachment) -> Iterator[Passage]:
    for page, run in groupby(passage.sentences(), lambda one: max(1, bisect_right(file.pages, one.start))):
        sentences = list(run)
        start, end = sentences[0].start, sentences[-1].start + len(sentences[-1].text)
        place = f"at {clock(file.times[page - 1])}" if page <= len(file.times) else f"page {page}"
        yield replace(passage.part(start - passage.start, end - passage.start), place=place)


@memoized(None)
def _split(file: Attachment, size: int) -> list[tuple[Passage, set[str]]]:
    """With each passage's stems. A long chat is indexed again whenever more of it leaves the context."""
    return [(passage, stems(passage.text)) for passage in passages_of(file, size)]


class Corpus:
    def __init__(self, files: Sequence[Attachment], size: int = PASSAGE_CHARACTERS) -> None:
        split = [(source, *one) for source, file in enumerate(files) for one in _split(file, size)]
        self._passages = [(source, passage) for source, passage, _ in split]
        self.retriever = Retriever([passage.text for _, passage in self._passages], (terms for *_, terms in split))

    @property
    def passages(self) -> list[Passage]:
        return [replace(passage, source=source) for source, passage in self._passages]

    def search(self, encoder: SentenceEncoder, question: str, terms: Iterable[str]) -> list[Passage]:
        """The best first."""
        hits = ((hit, *self._passages[hit.place]) for hit in self.retriever.search(encoder, question, terms, FEW))
        return [replace(one, source=source, cosine=hit.cosine, score=hit.score) for hit, source, one in hits]


@memoized(2)
def corpus_of(files: tuple[Attachment, ...], size: int = PASSAGE_CHARACTERS) -> Corpus:
    """The same files come with turn after turn."""
    return Corpus(files, size)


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
