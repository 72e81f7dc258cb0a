"""The gate between the model and the reader. Text passes as it comes, unless a rule holds it; none is taken back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from chatbot.backends.protocol import Token
from chatbot.messages import Grounds, Move
from pragmatics.text.sentences import MARKER, sentence_ends

MOST_DROPPED = 4  # in a row: the model is going round in circles
FENCE = ("```", "~~~")
ITEM_NUMBER = re.compile(r"(?<=\n)\d{1,3}(?=[.)] )")


@dataclass(frozen=True)
class Piece:
    """A sentence or a line, with the white space and list marker before it. Until it is `whole`, it may grow.

    The rules look back over every piece at every token, so what follows from the text is worked out once.
    """

    text: str
    whole: bool = True
    opens_line: bool = True
    code: bool = False

    @cached_property
    def space(self) -> str:
        return self.text[: len(self.text) - len(self.text.lstrip())]

    @cached_property
    def marker(self) -> re.Match[str] | None:
        return MARKER.match(self.text.lstrip()) if self.opens_line and not self.code else None

    @cached_property
    def body(self) -> str:
        return self.text.lstrip()[self.marker.end() if self.marker else 0 :]

    @property
    def may_be_marker(self) -> bool:
        """Whether all that it has so far is what an item of a list could begin with."""
        return self.opens_line and bool(re.fullmatch(r"\s*(?:[-*+•]|\d{1,3}[.)]?)", self.text))

    @property
    def opens_block(self) -> bool:
        return self.space.count("\n") > 1

    @cached_property
    def punctuated(self) -> bool:
        return bool(re.search(r"[.!?…。][\"'”’)\]*_]*$", self.text))


class Verdict(Enum):
    PASS = auto()
    HOLD = auto()  # until there is more of it
    DROP = auto()
    STOP = auto()  # end the reply before it


@dataclass(frozen=True)
class Mend:
    """The piece as it should be. The model carries on from there, unless it is the `last`."""

    text: str
    last: bool = False


class Rule:
    """`move` is noted if the rule ever drops, stops, mends or doubts. `doubts` are the words that it has added."""

    move: Move | None = None
    grounds = Grounds()
    doubts: tuple[str, ...] = ()

    @property
    def withholds(self) -> bool:
        """Whether what it holds must not be shown unreviewed, even if the reply is cut off."""
        return False

    def begin(self) -> None:
        """A step can be run more than once."""

    def hear(self, token: Token) -> None:
        """If the step asks for log-probabilities."""

    def annotate(self, text: str, is_last: bool = False) -> str:
        """What the reader gets for text that has passed the gate."""
        return text

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict | Mend:
        return Verdict.PASS

    def restyle(self, text: str) -> str:
        return text

    def more(self, pieces: Sequence[Piece]) -> str:
        """If the reply may not end yet, the words from which the model is to carry on."""
        return ""

    def closing(self, text: str) -> str:
        return ""


class Gate:
    """Each method returns the text that may now be shown."""

    def __init__(self, rules: Sequence[Rule], trim: bool = False) -> None:
        """With `trim`, the model begins in mid-sentence, after a hidden prefill."""
        self._rules, self._trim = rules, trim
        self.pieces: list[Piece] = []
        self.moves: list[Move] = []
        self.stopped = self.mended = False
        self._pending = self._primed = ""
        self._shown = self._dropped = self._skipped_items = 0
        self._fenced = False

    @property
    def text(self) -> str:
        """With what is being held."""
        return "".join(piece.text for piece in self.pieces) + self._pending

    def prime(self, text: str) -> None:
        """Open again with words that are shown only if the model adds to them."""
        self._pending = self._primed = self._restyled(text)
        self.stopped, self._dropped = False, 0

    def push(self, chunk: str) -> str:
        if self.stopped:
            return ""
        if self._trim and not self.text:
            chunk = chunk.lstrip()
            chunk = chunk[:1].upper() + chunk[1:] if chunk[1:].islower() or len(chunk) == 1 else chunk
        self._pending += self._restyled(chunk)
        self.mended, shown = False, ""
        while not (self.stopped or self.mended) and self._pending.strip():
            end = self._end()
            shown += self._review(end or len(self._pending.rstrip()), whole=end is not None)
            if end is None:
                break
        return shown

    def end(self) -> str:
        """The model has ended its reply."""
        self.mended = False
        self._unprime()
        if self.stopped or not self._pending.strip():
            return ""
        self._pending = self._pending.rstrip()
        shown = self._review(len(self._pending), whole=True)
        self._pending = self._pending if self._pending.strip() else ""  # the space before a dropped sentence
        return shown

    def flush(self) -> str:
        """The reply was cut off: what was held is given up as it is."""
        self._unprime()
        held = self._numbered(self._piece(len(self._pending), whole=False)).text
        shown, self._shown = held[self._shown :], len(held)
        return shown

    def _unprime(self) -> None:
        if self._pending.strip() in ("", self._primed.strip()):
            self._pending = self._pending[: self._shown]

    def _restyled(self, text: str) -> str:
        for rule in () if self._fenced else self._rules:
            text = rule.restyle(text)
        return text

    def _piece(self, end: int, whole: bool) -> Piece:
        piece = Piece(self._pending[:end], whole)
        opens = not self.pieces or "\n" in piece.space
        return replace(piece, opens_line=opens, code=self._fenced or (opens and piece.text.lstrip().startswith(FENCE)))

    def _end(self) -> int | None:
        """Where the pending sentence ends, once that is sure."""
        text, piece = self._pending, self._piece(len(self._pending), False)
        start = len(text) - len(piece.body)
        line_end = text.find("\n", len(piece.space))
        line = text if line_end < 0 else text[:line_end]
        for stop in () if piece.code else sentence_ends(line, min(start, len(line)), len(line)):
            if line[stop:].strip() and stop >= self._shown and not _inside_quotes(line[:stop]):
                return stop
        return None if line_end < 0 else len(line.rstrip())

    def _review(self, end: int, whole: bool) -> str:
        piece = self._piece(end, whole)
        verdict = Verdict.PASS if self._fenced else self._verdict(piece)
        if verdict is Verdict.HOLD:
            return ""
        if isinstance(verdict, Mend):
            self._pending, self.mended = verdict.text, not verdict.last
            return self._stop(len(verdict.text)) if verdict.last else ""
        if verdict is Verdict.STOP:
            return self._stop(self._shown)
        if verdict is Verdict.DROP:
            return self._drop(piece)
        if not whole:
            shown, self._shown = self._numbered(piece).text[self._shown :], end
            return shown
        self._dropped = 0
        self._fenced ^= piece.code and piece.text.lstrip().startswith(FENCE)
        return self._accept(piece)

    def _verdict(self, piece: Piece) -> Verdict | Mend:
        held = False
        for rule in self._rules:
            verdict = rule.review(self.pieces, piece)
            held |= verdict is Verdict.HOLD and not piece.whole
            unsays = (verdict is Verdict.DROP and self._shown) or (
                isinstance(verdict, Mend) and not verdict.text.startswith(piece.text[: self._shown])
            )
            if verdict not in (Verdict.PASS, Verdict.HOLD) and not unsays:
                self.moves += [rule.move] if rule.move and rule.move not in self.moves else []
                return verdict
        undecided = self._skipped_items and piece.text.strip().rstrip(".)").isdecimal() and not piece.whole
        return Verdict.HOLD if held or undecided else Verdict.PASS

    def _numbered(self, piece: Piece) -> Piece:
        """Close the gap that a dropped item leaves in a list. Spaces keep the length, by which the gate counts."""
        number = ITEM_NUMBER.match(piece.text, len(piece.space)) if self._skipped_items else None
        if number is None or int(number[0]) <= self._skipped_items:
            self._skipped_items *= number is None
            return piece
        renumbered = str(int(number[0]) - self._skipped_items).rjust(len(number[0]))
        return replace(piece, text=piece.space + renumbered + piece.text[number.end() :])

    def _accept(self, piece: Piece) -> str:
        self.pieces.append(self._numbered(piece))
        shown = self.pieces[-1].text[self._shown :]
        self._pending, self._primed, self._shown = self._pending[len(piece.text) :], "", 0
        return shown

    def _stop(self, kept: int) -> str:
        shown = self._accept(self._piece(kept, True)) if kept else ""
        self._pending, self.stopped = "", True
        return shown

    def _drop(self, piece: Piece) -> str:
        rest = self._pending[len(piece.text) :]
        following = Piece(rest).space
        if piece.marker and rest.strip() and "\n" not in following:  # the item goes on, and keeps its marker
            self._pending = piece.text.removesuffix(piece.body) + rest.lstrip()
        else:
            self._skipped_items += bool(ITEM_NUMBER.match(piece.text, len(piece.space)))
            self._pending = (piece.space if "\n" not in following else following) + rest.lstrip()
        self._trim |= not self.pieces
        self._pending, self._primed = self._pending if self.pieces else self._pending.lstrip(), ""
        self._dropped += 1
        return self._stop(0) if self._dropped >= MOST_DROPPED else ""


def _inside_quotes(text: str) -> bool:
    return bool(text.count('"') % 2 or text.count("`") % 2) or text.count("“") > text.count("”")
