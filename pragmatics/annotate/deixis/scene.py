"""What has been said that a word could point to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from pragmatics.dialogue import Role, Utterance
from pragmatics.results import Span
from pragmatics.text.data_files import word_list
from pragmatics.text.grammar.phrases import NOUNS, REACH, bare_phrase, clause_end
from pragmatics.text.grammar.tokens import Token, Tokens, tokenize

REMEMBERED = 60  # messages in which the user's whereabouts are looked for
SALIENT = 4  # messages in which an antecedent is looked for
OPENING = 600  # characters read of each
NEAR = 3  # sentences on either side, in the word's own turn


class Pointer(NamedTuple):
    """`end` is the place after the last token of the words that point."""

    end: int
    referent: str | None


def listed(key: str) -> frozenset[str]:
    return word_list(__file__, "words", key)


def name_at(tokens: Sequence[Token], start: int, unknown: bool = False) -> str:
    """The proper name that begins here, if any. With `unknown`, a word that is in no dictionary counts as one."""
    parts: list[str] = []
    for token in tokens[start : start + 4]:
        named = token.isa("name") or (token.isa("unknown") and (unknown or bool(parts) or token.text[0].isupper()))
        if not named or token.isa("quote", "period") or token.word in listed("not_names"):
            break
        parts.append(token.text.capitalize() if token.text.islower() else token.text)
    return " ".join(parts)


def noun_chunks(said: Sequence[Token]) -> Iterator[tuple[str, bool]]:
    """Each noun phrase, and whether it is plural. Times are left out, and so is what a wh-word asks for."""
    tokens, place = Tokens(said), 0
    while place < len(said):
        token = said[place]
        ambiguous = token.isa("base", "past", "third", "gerund", "adjective") and not token.isa("nominal")
        governed = tokens[place - 1].isa("preposition") and tokens[place - 1].word != "to"
        bare = token.isa(*NOUNS) and not token.isa("opener") and (governed or not ambiguous)
        phrase = bare_phrase(tokens, place) if bare or token.isa("determiner", "possessive") else None
        if phrase and phrase.head.isa(*NOUNS) and not phrase.head.isa("period") and not tokens[place - 1].isa("wh"):
            yield tokens.text(place, phrase.end), phrase.plural
        place = phrase.end if phrase else place + 1


@dataclass
class Scene:
    sentences: Sequence[Span]
    turn: Utterance
    earlier: Sequence[Utterance]
    has_evidence: bool

    @property
    def hearer(self) -> Role:
        return Role.USER if self.turn.role is Role.ASSISTANT else Role.ASSISTANT

    @cached_property
    def history(self) -> list[Utterance]:
        """The latest first."""
        return [message for message in reversed(self.earlier[-REMEMBERED:]) if message.role is not Role.SYSTEM]

    @cached_property
    def last_heard(self) -> str | None:
        return next((message.content for message in self.history if message.role is self.hearer), None)

    @cached_property
    def has_paste(self) -> bool:
        starts = [*(sentence.start for sentence in self.sentences), len(self.turn.content)]
        ends = [0, *(sentence.end for sentence in self.sentences)]
        return any(
            char.isalpha() for end, start in zip(ends, starts, strict=True) for char in self.turn.content[end:start]
        )

    @cached_property
    def mentioned_from(self) -> int:
        """Where the turn starts to show words and not use them: after a colon, or a sentence that announces a text."""
        nothing_given = self.last_heard is None and not self.has_evidence
        for sentence in self.sentences[:REACH]:
            tokens = tokenize(sentence.text)
            for token in tokens:
                if token.word == ":" and not sentence.text[token.end : token.end + 1].strip():
                    return sentence.start + token.end
            for token, after in pairwise(tokens):
                named = nothing_given and token.word in ("this", "these") and after.word.rstrip("s") in listed("texts")
                if named or after.word == "below" or (token.word, after.word) == ("the", "following"):
                    return sentence.end
        return len(self.turn.content)

    def in_turn(self, number: int, tokens: Tokens, place: int) -> Iterator[Sequence[Token]]:
        """What came before a token in its own turn, the nearest sentence first."""
        yield tokens.between(place - REACH, place)
        for sentence in reversed(self.sentences[max(number - NEAR, 0) : number]):
            yield tokenize(sentence.text).between(0, REACH)

    def before(self, number: int, tokens: Tokens, place: int) -> Iterator[Sequence[Token]]:
        yield from self.in_turn(number, tokens, place)
        for message in self.history[:SALIENT]:
            yield tokenize(message.content[:OPENING]).between(0, REACH)

    def may_hold_referent(self, number: int, tokens: Tokens, start: int, end: int) -> bool:
        """Whether the turn has a noun phrase before these words, or in a later clause.

        One later in their own clause cannot be what they stand for: "he won the election".
        """
        own_end = end if tokens[end].isa("possessive") else clause_end(tokens, end)
        others = [*self.in_turn(number, tokens, start), tokens.between(own_end, end + REACH)]
        others += [tokenize(one.text).between(0, REACH) for one in self.sentences[number + 1 : number + 1 + NEAR]]
        # The words may themselves be what is pointed at: "Is this correct? She don't."
        shown = tokens[start].isa("personal") and any(one.word in ("this", "that") for said in others for one in said)
        return shown or self.has_paste or any(any(noun_chunks(said)) for said in others)

    def is_mentioned(self, number: int, tokens: Tokens, place: int) -> bool:
        """Also as one of two wordings ("he or him?"), or as a wording to be judged ("can I say she don't?")."""
        token, before, after = tokens[place], tokens[place - 1], tokens[place + 1]
        compared = token.isa("nominative", "object") and "or" in (before.word, after.word)
        cited = token.isa("nominative") and before.word in ("say", "write")
        return compared or cited or self.sentences[number].start + token.start >= self.mentioned_from
