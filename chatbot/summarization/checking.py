"""Score a summary's sentence by its source."""

import re
from collections.abc import Sequence

from chatbot.summarization.source import Sentence
from pragmatics.grounding.claims import Encoders, check_claims
from pragmatics.grounding.retriever import Retriever
from pragmatics.text.sentences import words
from pragmatics.text.vocabulary import share_in, stem, stems

SUPPORTED = 0.3  # of a score from 0 to 1
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


class Checker:
    def __init__(self, sentences: Sequence[Sentence], models: Encoders) -> None:
        self._sentences, self._models = sentences, models
        self._evidence = Retriever([one.quoted for one in sentences])

    def support(self, claim: str) -> tuple[float, list[Sentence]]:
        """The score, and the sentences that the claim draws on, the nearest first.

        It is the mean of entailment and of trigram overlap, which counts less as a contradiction grows likely. Alone,
        the first misses what takes two sentences to say, and the second misses a changed meaning.
        """
        (found,) = check_claims(self._models, self._evidence, [claim])
        near = (self._sentences[place] for place in found.places)
        passage: list[Sentence] = []
        wanted = stems(claim)
        for one in sorted(near, key=lambda one: found.nearest not in one.quoted):
            if not passage or wanted & stems(one.quoted):
                passage.append(one)
                wanted -= stems(one.quoted)
        if found.invents_number or {name.lower() for name in NAME.findall(claim)} & set(found.absent):
            return 0.0, passage
        if passage[0].speaker:  # reported speech keeps the words, but not their order
            copied = found.overlap * (1 - found.contradiction / 2)
        else:
            copied = share_in(_trigrams(claim), _trigrams(passage[0].text)) * (1 - found.contradiction)
        return (found.entailment + copied) / 2, passage


def _trigrams(text: str) -> set[str]:
    found = list(map(stem, words(text)))
    return {" ".join(found[start : start + 3]) for start in range(max(1, len(found) - 2))}
