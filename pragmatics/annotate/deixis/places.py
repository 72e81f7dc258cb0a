"""Where "here", "there" and "nearby" are."""

import re
from collections.abc import Iterable

from pragmatics.annotate.deixis.scene import OPENING, SALIENT, Pointer, Scene, name_at
from pragmatics.dialogue import Role
from pragmatics.text.grammar.tokens import Tokens, tokenize

WHEREABOUTS = re.compile(
    r"(?i)\b(?:(?:i|we)(?:['’]?m|['’]re| am| are|['’]?ve| have)? (?:(?:currently|now|just|here) )?"
    r"(?:(?:living |staying |based |live |arrived )?in|at|visiting|moved to)|here in) (?=\w)"
)
LOCATION = re.compile(r"(?i)(?:^to|\b(?:in|at|near|visit\w*|(?:go|went|trip|fl[iye]|mov|travel)\w* to)) (?=\w)")


def place(scene: Scene, number: int, tokens: Tokens, at: int) -> Pointer | None:
    word, before, after = tokens[at].word, tokens[at - 1], tokens[at + 1]
    if word == "there":
        own = scene.turn.content[: scene.sentences[number].start + tokens[at].start][-OPENING:]
        return Pointer(at + 1, _last_named(LOCATION, [own, *(said.content for said in scene.history[:SALIENT])]))
    presents = before.isa("mark", "opener", "interjection") or after.isa("be") or after.word == "to"
    pair = tokens.words(at, at + 2) in ("near me", "near us", "around here", "this city", "this town", "this area")
    if not (pair or word == "nearby" or (word == "here" and not presents and not scene.has_paste)):
        return None
    by_user = [said.content for said in (scene.turn, *scene.history) if said.role is Role.USER]
    return Pointer(at + 1 + pair, _last_named(WHEREABOUTS, by_user))


def _last_named(cue: re.Pattern[str], texts: Iterable[str]) -> str | None:
    for text in texts:
        for match in reversed(list(cue.finditer(text, 0, OPENING))):
            # The cue is tokenized too, so that the name's capital does not look like a sentence's.
            lead = len(tokenize(match[0]))
            said = tokenize(text[match.start() : match.end() + 40]).between(lead, lead + 5)
            prefix = {"the": "the ", "new": "New "}.get(said[0].word, "") if said else ""
            if name := name_at(said, bool(prefix), unknown=prefix != "the "):
                return prefix + name
    return None
