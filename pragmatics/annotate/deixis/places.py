"""Where "here", "there" and "nearby" are."""

import re
from collections.abc import Sequence

from pragmatics.annotate.deixis.expletives import is_existential
from pragmatics.annotate.deixis.scene import PASTE, Pointer, Scene, name_at
from pragmatics.text.grammar.tokens import Token, Tokens, tokenize
from pragmatics.text.memo import memoized

WHEREABOUTS = re.compile(
    r"(?i)\b(?:(?:i|we)(?:['’]?m|['’]re| am| are|['’]?ve| have)? (?:(?:currently|now|just|here) )?"
    r"(?:(?:living |staying |based |live |arrived )?in|at|visiting|moved to)|here in) (?=\w)"
)
AREAS = ("city", "town", "area", "neighborhood", "neighbourhood", "country", "region")
ADDRESSING = ("talk", "sp", "sa", "wr", "sen", "listen")  # how the verbs begin whose "to" leads to a person


def place(scene: Scene, number: int, tokens: Tokens, at: int) -> Pointer | None:
    word, before, after = tokens[at].word, tokens[at - 1], tokens[at + 1]
    pair = f"{word} {after.word}"
    if pair in ("near me", "near us", "around here", "close by") or (word == "this" and after.word in AREAS):
        return Pointer(at + 2, _whereabouts(scene))
    if word == "nearby":
        return Pointer(at + 1, _whereabouts(scene) or _mentioned(scene, number, tokens, at))
    if word == "here":
        presents = before.isa("mark", "opener", "interjection") or pair == "here to" or tokens[at + 2].word == "there"
        if presents or (after.isa("be") and not before.isa("noun")):
            return None
        in_text = before.word in ("wrong", "mean", "happening", "on", "missing", "error", "bug", "problem", "help")
        return Pointer(at + 1, PASTE if scene.has_paste else None if in_text else _whereabouts(scene))
    if word == "there" and not is_existential(tokens, at):
        return Pointer(at + 1, _mentioned(scene, number, tokens, at))
    return None


def _whereabouts(scene: Scene) -> str | None:
    return next(filter(None, map(_stated, scene.said_by_user)), None)


@memoized(256)
def _stated(text: str) -> str:
    for match in reversed(list(WHEREABOUTS.finditer(text))):
        lead = len(tokenize(match[0]))
        if name := _place_name(tokenize(text[match.start() : match.end() + 40]).between(lead, lead + 5), unknown=True):
            return name
    return ""


def _mentioned(scene: Scene, number: int, tokens: Tokens, at: int) -> str | None:
    for said in scene.before(number, tokens, at):
        heard = Tokens(said)
        names = {
            _place_name(said[start + 1 : start + 6], unknown=token.word != "to" or heard[start - 1].isa("gerund"))
            for start, token in enumerate(said)
            if token.word in ("in", "at", "visit", "visiting", "visited", "near")
            or (token.word == "to" and not heard[start - 1].word.startswith(ADDRESSING))
        } - {""}
        if names:
            return names.pop() if len(names) == 1 else None
    return None


def _place_name(said: Sequence[Token], unknown: bool) -> str:
    if said and said[0].word == "the":
        return f"the {name}" if (name := name_at(said, 1)) else ""
    if len(said) > 1 and said[0].word == "new" and said[1].isa("name", "unknown"):
        return f"New {said[1].text.capitalize()}"
    return name_at(said, 0, unknown)
