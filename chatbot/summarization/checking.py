"""Find the passage behind a summary's sentence, and judge whether it bears the sentence out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from chatbot.backends.annotator import Annotator
from chatbot.summarization.source import Sentence, joined
from pragmatics.text.index import WordIndex
from pragmatics.text.sentences import words
from pragmatics.text.vocabulary import claimed_words, share_in, stem, stems

SUPPORTED = 0.3  # of a score from 0 to 1
MOST_SENTENCES, MOST_SPOKEN = 3, 5  # in a passage
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
POINTS_BACK = re.compile(r"(?i)\b(?:he|she|they|it|his|her|their|him|them|this|i|we)\b")


@dataclass(frozen=True)
class Support:
    """`passage` has the sentence that is nearest to the claim first."""

    score: float
    passage: Sequence[Sentence]


class Checker:
    def __init__(self, sentences: Sequence[Sentence], reader: Annotator) -> None:
        self._sentences, self._reader = sentences, reader
        self._index = WordIndex([one.quoted for one in sentences])

    def support(self, claim: str) -> Support:
        """The mean of the chance of entailment and of how much is copied, which counts less if it is contradicted.

        Alone, the entailment model misses what takes two sentences to say, and copying misses a changed meaning.
        Copying is in runs of three words of one sentence, since two sentences are mostly spliced at a shared word.
        """
        wanted = set(map(stem, claimed_words(claim)))
        places = self._passage(wanted)
        passage = [self._sentences[place] for place in places]
        if words(claim) == words(passage[0].quoted):
            return Support(1.0, passage[:1])
        absent, names = wanted - self._index.known(wanted), stems(" ".join(NAME.findall(claim)))
        if any(term[0].isdigit() or term in names for term in absent):
            return Support(0.0, passage)
        if places[0] and POINTS_BACK.search(passage[0].text):
            places.append(places[0] - 1)
        premise = joined([self._sentences[place] for place in sorted(set(places))])
        verdicts = self._reader.infer([(text, claim) for text in dict.fromkeys([passage[0].quoted, premise])])
        contradicted = verdicts[-1]["contradiction"]
        if passage[0].speaker:  # reported speech keeps the words, but not their order
            copied = share_in(wanted, stems(premise)) * (1 - contradicted / 2)
        else:
            copied = share_in(_triples(claim), _triples(passage[0].text)) * (1 - contradicted)
        return Support((max(verdict["entailment"] for verdict in verdicts) + copied) / 2, passage)

    def _passage(self, wanted: set[str]) -> list[int]:
        """Each next sentence is the one with most of the words that are still missing."""
        places: list[int] = []
        for _ in range(MOST_SPOKEN if self._sentences[0].speaker else MOST_SENTENCES):
            if not (shared := self._index.shared(wanted)):
                break
            places.append(max(shared, key=lambda place: (shared[place], -abs(place - places[0] if places else place))))
            wanted = wanted - stems(self._index.passages[places[-1]])
        return places or [0]


def _triples(text: str) -> set[str]:
    found = list(map(stem, words(text)))
    return {" ".join(found[start : start + 3]) for start in range(max(1, len(found) - 2))}
