"""Gather the sentences of subtitles from their lines and cues, and share each translation out among the same ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from chatbot.files.subtitles import Cue
from chatbot.translation.layout import Sentence, sentence_spans, spliced
from chatbot.translation.markup import EDGE, inside_edges, marked_spans
from chatbot.translation.verbatim import VERBATIM
from pragmatics.text.prose import unwrapped
from pragmatics.text.sentences import SPACED_WORD, count_words

NAME = r"(?![a-zß-öø-ÿа-я])[^\W\d_][\w.'’-]{0,24}"
# A dash or a name, after any tags, gives the line to another speaker.
SPEAKER = re.compile(
    rf"(?:{EDGE.pattern})?+(?:(?:[-–—](?!\d)|>>|&gt;&gt;) *)?"
    rf"(?:\[?{NAME}(?: {NAME}| #?\d+){{0,2}}\]?(?: \([^()]*\))?:(?: +|$))?"
)
NEW_VOICE = re.compile(r"<v[ .]|(?:^|[>}\s])(?:[-–—]|>>|&gt;)|:(?: |$)")
CLOSED = re.compile(r"(?:[.!?。！？।؟…\])][\"'”’»]*)$")
PAUSE_S = 2.0  # between cues, after which no sentence goes on
LONGEST = 250  # characters of a passage, since automatic captions have no full stops
COMMA = 8  # characters by which a line may be longer or shorter, so as to end at one


@dataclass(frozen=True)
class Words:
    """Of one line, without the tags and the speaker around them. `start` is their place in the file."""

    start: int
    text: str
    cue: Cue
    is_new_voice: bool


class Subtitles:
    def __init__(self, text: str, cues: Sequence[Cue]) -> None:
        self._text = text
        self._places = [places for passage in _passages(cues) for places in _sentence_places(passage)]
        self.sentences = [
            Sentence(places[0][0], unwrapped("\n".join(text[start:end] for start, end in places)))
            for places in self._places
        ]

    def filled(self, translations: Iterator[str]) -> str:
        changes: list[tuple[int, int, str]] = []
        for places, sentence, translation in zip(self._places, self.sentences, translations, strict=False):
            if translation == sentence.text:
                continue
            shares = _shared_out(translation, [end - start for start, end in places])
            changes += [(start, end, share) for (start, end), share in zip(places, shares, strict=False)]
            for start, end in places[len(shares) :]:
                # With too few words, a cue has fewer lines. It cannot have none, so the last words stay on screen.
                gap = self._text[changes[-1][1] : start]
                changes.append((changes[-1][1], end, gap + shares[-1] if "-->" in gap else gap.replace("\n", "")))
        return spliced(self._text, changes)


def _lines(cue: Cue) -> Iterator[Words]:
    is_new_voice = False
    for line in re.finditer(".+", cue.text):
        speaker = SPEAKER.match(line[0])
        assert speaker
        start = speaker.end() if NEW_VOICE.search(speaker[0]) else 0
        first, last = (start + edge for edge in inside_edges(line[0][start:]))
        is_new_voice = is_new_voice or bool(start)
        if first < last:
            yield Words(cue.offset + line.start() + first, line[0][first:last], cue, is_new_voice)
            is_new_voice = False


def _passages(cues: Sequence[Cue]) -> list[list[Words]]:
    """Runs of lines, such that no sentence goes on from one to the next."""
    passages: list[list[Words]] = []
    for cue in cues:
        lines = list(_lines(cue))
        for line in lines:
            if passages and _goes_on(passages[-1], line, lines):
                passages[-1].append(line)
            else:
                passages.append([line])
    return passages


def _goes_on(passage: Sequence[Words], line: Words, neighbours: Sequence[Words]) -> bool:
    before = passage[-1]
    length = sum(len(one.text) for one in passage)
    if line.is_new_voice or line.text[0] in "[(" or CLOSED.search(before.text[-5:]) or length > LONGEST:
        return False
    if line.cue is before.cue:
        return True
    if any("<" in one.text for one in (*passage, *neighbours)):  # a tag must stay in its cue
        return False
    is_unfinished = not line.text[0].isupper() or before.text[-1] == "," or re.match(r"I\b", line.text)
    return bool(is_unfinished) and line.cue.start - before.cue.end <= PAUSE_S


def _sentence_places(passage: Sequence[Words]) -> Iterator[list[tuple[int, int]]]:
    """For each sentence, its spans in the file: one on each line that it touches."""
    offsets = list(accumulate((len(line.text) + 1 for line in passage), initial=0))
    for start, end in sentence_spans(" ".join(line.text for line in passage)):
        yield [
            (line.start + max(start - offset, 0), line.start + min(end - offset, len(line.text)))
            for line, offset in zip(passage, offsets, strict=False)
            if start < offset + len(line.text) and offset < end
        ]


def _shared_out(translation: str, sizes: Sequence[int]) -> list[str]:
    """In parts of about those proportions, or in fewer if it has too few words."""
    whole = [*marked_spans(translation), *(found.span() for found in VERBATIM.finditer(translation))]
    starts = [word.start() for word in SPACED_WORD.finditer(translation) if count_words(word[0])]
    free = [at for at in starts[1:] if translation[at - 1] != "\xa0" and not any(a < at < b for a, b in whole)]
    cuts = [0]
    for number, size in enumerate(accumulate(sizes[:-1]), 1):
        if not free:
            break
        aim, spare = len(translation) * size / sum(sizes), len(sizes) - 1 - number
        choices = free[: max(1, len(free) - spare)]
        cuts.append(min(choices, key=lambda at: abs(at - aim) - COMMA * translation[:at].rstrip().endswith(",")))
        free = free[free.index(cuts[-1]) + 1 :]
    return [translation[start:end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
