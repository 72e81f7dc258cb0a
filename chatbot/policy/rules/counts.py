"""Hold a reply to a number of words, sentences, lines, paragraphs or items."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from chatbot.policy.gate import Mend, Piece, Rule, Verdict
from chatbot.policy.phrases import section
from pragmatics.text.sentences import count_words
from pragmatics.text.vocabulary import FUNCTION_WORDS

LONG_SENTENCE = 45  # words. This near to a limit, a sentence is shown only once it is known to fit.
BARE_WORDS = 2  # "Yes." is an answer, but may have its reason
GREETING = re.compile(r"(?i)(?:hi|hello|hey|dear)(?: \S+){0,2}!")
STALLING = re.compile(r"(?i).{0,20}(?:great|good|interesting) question\W*|of course\W*")
# Led by "Short answer:", a model may go on with a label of its own.
LABEL = re.compile(r"(?i)\W*(?:(?:more )?(?:long|longer|full|detailed) answer|explanation|details?)\W{0,2}:")
LABEL_WORDS = 3
CLAUSE_END = re.compile(r"[,;:](?= )| [-–—(]| (?=(?:and|but|which|while|because|so|by|with|that|through) )")


def cut_to(sentence: str, most: float) -> str:
    """The longest run of whole clauses that fits, or else of words."""
    ends = [found.start() for found in CLAUSE_END.finditer(sentence)]
    ends = [end for end in ends if most / 2 <= count_words(sentence[:end]) <= most] or [
        found.end()
        for found in re.finditer(r"\S+", sentence)
        if count_words(sentence[: found.end()]) <= most and found[0].lower() not in FUNCTION_WORDS
    ]
    return sentence[: ends[-1]].rstrip(" ,;:.") + "." if ends else ""


@dataclass
class Count(Rule):
    least: float = 0
    most: float = math.inf
    connectives: str = "other"

    def _carry_on(self, pieces: Sequence[Piece], space: str) -> str:
        """Nothing follows a signature or a block of code."""
        if pieces and not pieces[-1].punctuated and space != "\n":
            return ""
        choices: list[str] = section("connectives")[self.connectives]
        used = sum(piece.body.startswith(tuple(choices)) for piece in pieces)
        return space * bool(pieces) + choices[used % len(choices)]


class Words(Count):
    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict | Mend:
        left = self.most - sum(count_words(one.text) for one in before)
        if count_words(piece.text) <= left:
            leads_on = piece.text.endswith(":") and left - count_words(piece.text) < LONG_SENTENCE / 3
            if piece.whole and leads_on and before:
                return Verdict.STOP
            return Verdict.HOLD if left < LONG_SENTENCE else Verdict.PASS
        if any(one.punctuated for one in before) and self.most - left >= self.least:
            return Verdict.STOP
        return Mend(text, last=True) if (text := cut_to(piece.text, left)) else Verdict.STOP

    def more(self, pieces: Sequence[Piece]) -> str:
        count = sum(count_words(piece.body) for piece in pieces)
        in_blocks = any(piece.opens_line for piece in pieces[1:])
        return self._carry_on(pieces, "\n\n" if in_blocks else " ") if count < self.least else ""


class Sentences(Count):
    """A greeting, a title and a signature are not sentences."""

    def _count(self, pieces: Sequence[Piece]) -> int:
        greets = len(pieces) > 1 and pieces[1].opens_line and GREETING.fullmatch(pieces[0].body)
        return sum(piece.punctuated or bool(piece.marker) for piece in pieces[bool(greets) :])

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        if self._count(before) < self.most:
            return Verdict.PASS
        may_sign = any(one.text.endswith(",") for one in before) and piece.opens_line
        return Verdict.HOLD if may_sign and not piece.punctuated and len(piece.body.split()) < 5 else Verdict.STOP

    def more(self, pieces: Sequence[Piece]) -> str:
        return self._carry_on(pieces, " ") if self._count(pieces) < self.least else ""


class Paragraphs(Sentences):
    def _count(self, pieces: Sequence[Piece]) -> int:
        block, blocks = 0, set()
        for piece in pieces:
            block += piece.opens_block
            blocks |= {block} if piece.punctuated else set()
        return len(blocks)

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        return super().review(before, piece) if piece.opens_block else Verdict.PASS

    def more(self, pieces: Sequence[Piece]) -> str:
        return self._carry_on(pieces, "\n\n") if self._count(pieces) < self.least else ""


class Lines(Count):
    """A title is not a line."""

    def _count(self, pieces: Sequence[Piece]) -> int:
        titled = len(pieces) > 1 and pieces[1].opens_block and not pieces[0].text.endswith((".", ","))
        return sum(piece.opens_line for piece in pieces) - titled

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        return Verdict.STOP if piece.opens_line and self._count(before) >= self.most else Verdict.PASS

    def more(self, pieces: Sequence[Piece]) -> str:
        return "\nAnd" if 0 < self._count(pieces) < self.least else ""


class Items(Count):
    """The first marker sets the kind. What is indented, or marked otherwise, belongs to an item."""

    def _items(self, pieces: Sequence[Piece]) -> list[Piece]:
        marked = [piece for piece in pieces if piece.marker and not piece.space.endswith(("  ", "\t"))]
        return [piece for piece in marked if _is_numbered(piece) == _is_numbered(marked[0])]

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        items = self._items(before)
        if not items or piece.code or not piece.opens_line or piece.space.endswith(("  ", "\t")):
            return Verdict.PASS
        if not piece.whole and piece.may_be_marker:
            return Verdict.HOLD
        is_item = self._items([*items, piece])[-1] is piece
        return Verdict.STOP if is_item and len(items) >= self.most else Verdict.PASS

    def more(self, pieces: Sequence[Piece]) -> str:
        items = self._items(pieces)
        if not 0 < len(items) < self.least:
            return ""
        marker = f"{len(items) + 1}." if _is_numbered(items[0]) else items[0].text.lstrip()[0]
        return ("\n\n" if len(items) > 1 and items[-1].opens_block else "\n") + marker


def _is_numbered(piece: Piece) -> bool:
    return piece.text.lstrip()[0].isdigit()


class Brief(Rule):
    """One sentence that says something. If it announces a list or code, that follows."""

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        if not before or before[-1].text.endswith(":") or (len(before) == 1 and STALLING.fullmatch(before[0].body)):
            return Verdict.PASS
        if before[-1].code or any(one.marker for one in before):
            return Verdict.STOP if piece.opens_block and not re.match(r"[-*\d]", piece.text.lstrip()) else Verdict.PASS
        bare = len(before) == 1 and len(before[0].text.split()) <= BARE_WORDS and not piece.opens_line
        if not bare or LABEL.match(piece.body):
            return Verdict.STOP
        return Verdict.PASS if len(piece.body.split()) > LABEL_WORDS else Verdict.HOLD
