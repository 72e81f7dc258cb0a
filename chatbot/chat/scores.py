"""Bring what Grice knows of its own reply into the scores, which are otherwise made from the text alone."""

from dataclasses import replace

from chatbot.messages import Basis, Grounds
from pragmatics import Maxim, Turn
from pragmatics.results import UNVERIFIED


def with_grounds(turn: Turn, grounds: Grounds) -> Turn:
    """Quality is the confidence, unless a fault was found. To withhold a poor guess costs Quantity instead."""
    if not turn.maxims or grounds.confidence is None or turn.note:
        return turn
    name = "quantity" if grounds.basis is Basis.NONE else "quality"
    maxim: Maxim = getattr(turn.maxims, name)
    is_own = grounds.basis is not Basis.NONE and not maxim.findings
    score = grounds.confidence if is_own or maxim.score is None else min(maxim.score, grounds.confidence)
    maxims = replace(turn.maxims, **{name: Maxim(score, maxim.findings)})
    before = UNVERIFIED if maxim.score is None else maxim.score
    return replace(turn, maxims=maxims, cooperation=before and min(1, (turn.cooperation or 0) * score / before))
