"""Drop a sentence that the reply has said already, and stop a loop."""

import itertools
import re
from collections.abc import Sequence

from chatbot.messages import Move, MoveName
from chatbot.policy.gate import Piece, Rule, Verdict
from pragmatics.text.memo import memoized

TELLING_WORDS = 6  # a shorter sentence may well come twice: "Stir well."
LONGEST_RUN = 12  # of sentences that have all come before, where some repetition is in order
CIRCLE = re.compile(r"(\b[^\W\d][^\n]{1,80}?[ ,;]+)\1{6,}[^\n]{0,80}$")
CIRCLE_CHARACTERS = 700


@memoized(1024)
def _key(text: str) -> str:
    """Signs count: "a < b" does not repeat "a > b"."""
    return " ".join(text.casefold().replace("**", "").split()).rstrip(".!?,;")


class Repeats(Rule):
    """`said` are sentences from before this reply.

    With `refrains`, as in a song or a recipe, only a loop is cut. With `distinct`, no item may recur.
    """

    move = Move(MoveName.REPEATS.value, "The model began to repeat itself, and that was left out.")

    def __init__(self, said: Sequence[str] = (), refrains: bool = False, distinct: bool = False) -> None:
        self._said, self._refrains, self._distinct = [_key(sentence) for sentence in said], refrains, distinct

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        if piece.code or piece.body.startswith("|"):
            return Verdict.PASS
        shortest = CIRCLE_CHARACTERS if "[" in piece.text else CIRCLE_CHARACTERS / 10  # an array may well be uniform
        if len(piece.text) > shortest and CIRCLE.search(piece.text[-CIRCLE_CHARACTERS:]):
            return Verdict.STOP
        if piece.opens_line and _run(before) >= LONGEST_RUN:
            return Verdict.STOP
        key, earlier = _key(piece.body), [] if self._refrains else self._rivals(before, piece)
        if piece.whole:
            return Verdict.DROP if key in earlier and not piece.text.endswith(":") else Verdict.PASS
        undecided = (before and piece.may_be_marker) or any(one.startswith(key) for one in earlier)
        return Verdict.HOLD if undecided else Verdict.PASS

    def _rivals(self, before: Sequence[Piece], piece: Piece) -> list[str]:
        """Those of its own paragraph or list. Two letters may share a sentence, and two days of a plan a breakfast."""
        if piece.opens_line and (piece.space.endswith((" ", "\t")) or not piece.marker):
            before = before[-1:]
        elif piece.marker:
            numbered = piece.marker["number"] not in (None, "1")
            start = max((at for at, one in enumerate(before) if _begins_list(one, numbered)), default=0)
            before = [] if _begins_list(piece, numbered) else before[start:]
        else:
            before = before[max((at for at, one in enumerate(before) if one.opens_line), default=0) :]
        keys = [*self._said, *(_key(one.body) for one in before if not one.code)]
        least = 1 if self._distinct and piece.marker else TELLING_WORDS
        return [key for key in keys if key and key.count(" ") + 1 >= least]


def _begins_list(piece: Piece, numbered: bool) -> bool:
    if numbered:
        return bool(piece.marker and piece.marker["number"] == "1")
    return piece.opens_block or piece.text.rstrip("*").endswith(":")


def _run(pieces: Sequence[Piece]) -> int:
    """How many of the last sentences had come before."""
    keys = ["" if piece.code else _key(piece.body) for piece in pieces]
    repeated = (bool(keys[at]) and keys[at] in keys[:at] for at in reversed(range(len(keys))))
    return len(list(itertools.takewhile(bool, repeated)))
