"""The texts to be summarized, as sentences that know where they stand."""

import bisect
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from chatbot.files.pdf import UNREAD
from chatbot.messages import Attachment
from pragmatics.text.data_files import table
from pragmatics.text.language import is_english
from pragmatics.text.prose import SPEAKER, sentences, unwrapped
from pragmatics.text.sentences import UNSPACED, Kind, count_words
from pragmatics.text.vocabulary import content_words, stem

WORDING = table(__file__, "wording")
LISTS = {name: frozenset(words.split()) for name, words in WORDING["words"].items()}
SPOKEN_SHARE = 0.6  # of the lines, that begin with a speaker's name in a dialogue
LANGUAGE_SAMPLE = 40  # sentences
MARKUP = re.compile(
    r"(`[^`]{1,300}`)|(?<!\w)!?\[([^\[\]]{0,300})\]\([^()\s]{1,500}\)|(?<![\w(])\*\*(\w[^*]{0,300})\*\*"
    r"|(?<=\S)\[\^\d{1,4}\]"
)
NOISE = re.compile(r"\{[a-z]+\}")  # in a transcript, as in {laughter}
# `re` ends a word at each vowel sign of Hindi.
MARKED_WORD = regex.compile(r"(?<![\p{L}\p{N}])[\p{L}\p{N}]*+\p{M}[\p{L}\p{M}\p{N}]*")


@dataclass(frozen=True)
class Sentence:
    """`place` counts the sentences before it in its document."""

    text: str
    document: int = 0
    place: int = 0
    line: int = 1
    paragraph: int = 0
    kind: Kind = Kind.PROSE
    speaker: str = ""

    @cached_property
    def quoted(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text

    @cached_property
    def words(self) -> int:
        return count_words(self.quoted)

    @cached_property
    def terms(self) -> dict[str, str]:
        return terms_of(self.text)


def terms_of(text: str) -> dict[str, str]:
    """The stems of the words of substance, each with a word that has it."""
    spaced = re.sub(f"[{UNSPACED}]", r" \g<0> ", text)
    marked = [] if text.isascii() else MARKED_WORD.findall(spaced)
    found = content_words(MARKED_WORD.sub(" ", spaced) if marked else spaced) + marked
    return {stem(word): word for word in found if word not in LISTS["hesitations"]}


class Source:
    def __init__(self, documents: Sequence[Attachment]) -> None:
        self.documents = documents
        self.words = sum(count_words(document.text) for document in documents)
        self.is_dialogue = all(_is_dialogue(document.text) for document in documents)
        self.sentences = [one for number in range(len(documents)) for one in self._sentences(number)]

    def _sentences(self, number: int) -> Iterator[Sentence]:
        text, speaker = _mended(self.documents[number].text), ""
        line_ends = [end.start() for end in re.finditer(r"\n|\Z", text)]
        gap = "\n\n" if "\n\n" in text.strip() else "\n"
        paragraph, end, row = 0, 0, 0
        for place, part in enumerate(sentences(text)):
            line, said = bisect.bisect_left(line_ends, part.start) + 1, part.text
            start = line_ends[line - 2] + 1 if line > 1 else 0
            paragraph, end = paragraph + (gap in text[end : part.start]), part.end
            if text.startswith("|", start):  # a table's row is read as one
                said, row = "" if row == line else text[start : line_ends[line - 1]], line
            elif self.is_dialogue and part.start == start and (label := SPEAKER.match(text, start)):
                speaker, said = label[1], text[label.end() : part.end]
            said = MARKUP.sub(r"\1\2\3", unwrapped(NOISE.sub("", said) if self.is_dialogue else said))
            if said.strip() and said != UNREAD:
                yield Sentence(" ".join(said.split()), number, place, line, paragraph, part.kind, speaker)

    @cached_property
    def is_english(self) -> bool:
        sample = self.sentences[:: len(self.sentences) // LANGUAGE_SAMPLE + 1]
        return 2 * sum(one.words for one in sample if is_english(one.text)) >= sum(one.words for one in sample)


def _mended(text: str) -> str:
    """Corpora often have spaces around all punctuation, even within "3 , 800", and a backtick to open a quotation."""
    if 2 * text.count(" . ") <= text.count(". "):
        return text
    return re.sub(r"(?<=\d) (?:(,) (?=\d{3}\b)|(\.) (?=\d))", r"\1\2", text).replace("`", "'")


def _is_dialogue(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith((" ", "\t"))]
    lines = [line for line in lines if SPEAKER.match(line) or not line[0].islower()]  # the rest of a wrapped turn
    names = Counter(label[1] for line in lines if (label := SPEAKER.match(line)))
    return 2 <= len(names) < names.total() >= SPOKEN_SHARE * len(lines)


def joined(run: Sequence[Sentence]) -> str:
    """As running text, with a speaker's name only where the speaker changes."""
    parts, speaker = [], ""
    for one in run:
        parts.append(f"\n{one.quoted}" if one.speaker != speaker else f" {one.text}")
        speaker = one.speaker
    return "".join(parts).strip()
