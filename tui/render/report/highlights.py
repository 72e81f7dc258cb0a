"""Cut a reply into passages, so that findings whose spans overlap can be marked without nesting."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from pragmatics import Finding, Maxims


@dataclass(frozen=True)
class Note:
    """A finding with the number by which the text refers to it. One about the `whole` reply marks no text."""

    number: int
    maxim: str
    finding: Finding
    whole: bool


@dataclass(frozen=True)
class Passage:
    """`notes` cover it, the narrowest first, and those in `ending` stop where it does."""

    text: str
    notes: tuple[Note, ...]
    ending: tuple[Note, ...]


def notes_of(content: str, maxims: Maxims) -> list[Note]:
    found = [(name, finding) for name, maxim in maxims.items() for finding in maxim.findings]
    found.sort(key=lambda pair: (pair[1].start, -pair[1].end))
    return [
        Note(number, name, finding, content[finding.start : finding.end].strip() in ("", content.strip()))
        for number, (name, finding) in enumerate(found, 1)
    ]


def passages(content: str, notes: list[Note]) -> Iterator[Passage]:
    marked = sorted((note for note in notes if not note.whole), key=lambda note: note.finding.end - note.finding.start)
    edges = {min(edge, len(content)) for note in marked for edge in (note.finding.start, note.finding.end)}
    for start, end in itertools.pairwise(sorted({0, len(content), *edges})):
        over = tuple(note for note in marked if note.finding.start <= start < note.finding.end)
        ending = tuple(note for note in over if min(note.finding.end, len(content)) == end)
        yield Passage(content[start:end], over, ending)
