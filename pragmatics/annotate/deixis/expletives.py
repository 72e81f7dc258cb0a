"""The uses of "it", "there" and "that" which point at nothing. `grice eval deixis` measures them."""

from pragmatics.annotate.deixis.scene import listed
from pragmatics.text.grammar.tokens import Tokens

EXTRAPOSED = 4  # words from the predicate within which the real subject begins: "it is hard for me to sleep"


def is_expletive(tokens: Tokens, place: int) -> bool:
    """True too of "that" as a conjunction or a relative pronoun."""
    word, before, after = tokens[place].word, tokens[place - 1], tokens[place + 1]
    if word == "there":
        greeting = before.word in ("hi", "hello", "hey")
        asks = before.isa("auxiliary") and (not after.isa("mark", "preposition", "subordinator") or tokens[0].isa("wh"))
        return greeting or asks or tokens[tokens.skip(place + 1, "adverb")].isa("auxiliary")
    if word == "that":
        opens = before.isa("mark", "preposition", "coordinator", "auxiliary", "opener", "interjection", "wh")
        return after.isa("nominative") or not (opens or after.isa("mark", "preposition", "coordinator"))
    return word == "it" and _is_dummy(tokens, place)


def _is_dummy(tokens: Tokens, place: int) -> bool:
    at = tokens.skip(place + 1, "auxiliary", "adverb")
    at += tokens[at].word == "be"
    predicate, before = tokens[at], tokens[place - 1]
    if predicate.isa("weather") or (before.isa("be") and tokens[place - 2].isa("period")):
        return True
    if not (at > place + 1 or before.isa("auxiliary") or predicate.word in listed("raising")):
        return False
    if predicate.word in listed("ambient"):
        return True
    for later in range(at + 1, at + 1 + EXTRAPOSED):
        if tokens[later].isa("mark", "coordinator") or (predicate.isa("gerund") and not predicate.isa("adjective")):
            break
        if tokens[later].word in ("that", "if", "whether") or (
            tokens[later].word == "to" and tokens[later + 1].isa("base")
        ):
            return True
    return False
