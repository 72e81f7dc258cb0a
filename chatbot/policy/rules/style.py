"""Rules on a reply's wording and form."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from chatbot.policy.gate import Mend, Piece, Rule, Verdict
from chatbot.policy.phrases import mentions

OPENERS = ("sure", "certainly", "of course", "okay", "absolutely", "here is", "here are", "here's")
PREAMBLE = re.compile(r"(?i)(?:(?:sure|certainly|of course|okay|absolutely)[,!.]? ?)?(?:here(?: is| are|'s) .*:)?")
LECTURE = re.compile(
    r"(?i):$|\bhere(?: is| are|'s) (?:a|some)\b|\b(?:tips|steps|suggestions)\b|\bas an? (?:\w+ )?AI\b|^however\b"
)


class NoPreamble(Rule):
    """An opening such as "Sure! Here it is:" would count against the length that was asked for."""

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        text = piece.text.strip().lower()
        if before or not any(text[: len(opener)] == opener[: len(text)] for opener in OPENERS):
            return Verdict.PASS
        return Verdict.DROP if piece.whole and PREAMBLE.fullmatch(text) else Verdict.HOLD


class NoLecture(Rule):
    """End before the reply turns to advice that nobody asked for."""

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        if not before:
            return Verdict.PASS
        return Verdict.STOP if piece.opens_line or LECTURE.search(piece.body) else Verdict.HOLD


@dataclass
class UnlessUrgent(Rule):
    """The `limits` are judged on whole sentences, and lapse once the reply sends the user for help."""

    limits: tuple[Rule, ...]

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict | Mend:
        if any(mentions("urgent", one.text) for one in (*before, piece)) or not before:
            return Verdict.PASS
        if not piece.whole:
            return Verdict.HOLD
        verdicts = (limit.review(before, piece) for limit in self.limits)
        return next((verdict for verdict in verdicts if verdict not in (Verdict.PASS, Verdict.HOLD)), Verdict.PASS)


class UntilFence(Rule):
    """For a reply whose prefill opened a block of code."""

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        return Verdict.STOP if before and piece.opens_line and piece.body.startswith("`") else Verdict.PASS


@dataclass
class Restyle(Rule):
    change: Callable[[str], str]

    def restyle(self, text: str) -> str:
        return self.change(text)


@dataclass
class EndWith(Rule):
    phrase: str

    def closing(self, text: str) -> str:
        return "" if text.rstrip(' ."”').casefold().endswith(self.phrase.rstrip(".").casefold()) else f" {self.phrase}"


class CloseQuote(Rule):
    def closing(self, text: str) -> str:
        return "" if text[1:].endswith('"') else '"'
