"""Check a summary's sentence against its source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chatbot.summarization.source import Sentence
from pragmatics.grounding.claims import Encoders, Support, check_claims
from pragmatics.grounding.retriever import Retriever
from pragmatics.text.vocabulary import stems

RIVALS = 3  # other speakers who are tried in a speaker's place
CLEARLY = 0.2  # in log-odds. Set on the validation dialogues of SAMSum and DialogSum.


def exchanges(sentence: str, speakers: Sequence[str]) -> Iterator[str]:
    """It with the first speaker that it names exchanged for another.

    There are none if it might then mean the same, as "Ann and Bob will meet" does.
    """
    names = "|".join(map(re.escape, sorted(speakers, key=len, reverse=True)))
    if len(speakers) < 2 or re.search(rf"(?:{names})(?:,| and|.* (?:with|meets?)) (?:{names})", sentence):
        return
    parts = re.split(rf"(?<!\w)({names})(?!\w)", sentence)
    named = list(dict.fromkeys(parts[1::2]))
    for other in named[1:2] or [name for name in speakers if named and name != named[0]]:
        yield "".join({named[0]: other, other: named[0]}.get(part, part) for part in parts)


class Checker:
    def __init__(self, sentences: Sequence[Sentence], models: Encoders) -> None:
        self._sentences, self._models = sentences, models
        self._evidence = Retriever([one.quoted for one in sentences])
        self._speakers = dict.fromkeys(one.speaker for one in sentences)

    def support(self, claim: str) -> tuple[Support, list[Sentence]]:
        """With the sentences that the claim draws on, the nearest first. It fails if it is truer of another speaker."""
        (found,) = check_claims(self._models, self._evidence, [claim])
        speakers = dict.fromkeys(self._sentences[place].speaker for place in found.places) | self._speakers
        if found.holds and (rivals := list(exchanges(claim, list(filter(None, speakers))))[:RIVALS]):
            best = max(one.signs["model"] for one in check_claims(self._models, self._evidence, rivals))
            found = replace(found, holds=best < found.signs["model"] + CLEARLY)
        near = (self._sentences[place] for place in found.places)
        passage: list[Sentence] = []
        wanted = stems(claim)
        for one in sorted(near, key=lambda one: found.nearest not in one.quoted):
            if not passage or wanted & stems(one.quoted):
                passage.append(one)
                wanted -= stems(one.quoted)
        return found, passage
