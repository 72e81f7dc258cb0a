"""What has been said that a word could point to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pragmatics.dialogue import Role, Utterance
from pragmatics.results import Span
from pragmatics.text.data_files import word_list
from pragmatics.text.grammar.phrases import REACH
from pragmatics.text.grammar.tokens import Token, Tokens, tokenize

REMEMBERED = 60  # messages in which a name or a whereabouts is looked for
SALIENT = 4  # messages in which a pronoun's antecedent is looked for
OPENING = 600  # characters read of each
PASTE, FILE = "the pasted text", "the attached file"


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
    def said_by_user(self) -> list[str]:
        own = [" ".join(sentence.text for sentence in self.sentences[:REACH])] if self.turn.role is Role.USER else []
        return [text[:OPENING] for text in (*own, *(said.content for said in self.history if said.role is Role.USER))]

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

    def in_turn(self, number: int, tokens: Tokens, place: int) -> Iterator[Sequence[Token]]:
        """What came before a token in its own turn, the nearest sentence first."""
        yield tokens.between(place - REACH, place)
        for sentence in reversed(self.sentences[max(number - 2, 0) : number]):
            yield tokenize(sentence.text).between(0, REACH)

    def before(self, number: int, tokens: Tokens, place: int, messages: int = SALIENT) -> Iterator[Sequence[Token]]:
        yield from self.in_turn(number, tokens, place)
        for message in self.history[:messages]:
            yield tokenize(message.content[:OPENING]).between(0, REACH)
