"""The uses of "it", "there" and "that" which point at nothing."""

from itertools import pairwise

from pragmatics.annotate.deixis.scene import listed
from pragmatics.text.grammar.lexicon import lemma
from pragmatics.text.grammar.tokens import Tokens


def is_link(tokens: Tokens, place: int) -> bool:
    """Whether "that" joins clauses, as a conjunction or a relative pronoun."""
    before, after = tokens[place - 1], tokens[place + 1]
    if after.isa("mark", "coordinator"):
        return False
    if before.word == "except" or (before.isa("adjective") and after.isa("personal")):
        return True
    if before.isa("mark", "opener", "interjection", "preposition", "auxiliary", "subordinator", "wh"):
        subject = after.isa("personal", "possessive", "determiner") and after.word not in ("a", "an")
        return subject and (before.word in ("so", "now") or (before.isa("be") and tokens[place - 2].isa("noun")))
    verb = (
        before.isa("base", "past", "gerund")
        and not before.isa("nominal")
        and (not before.isa("noun") or tokens[place - 2].isa("mark", "opener", "personal", "auxiliary", "interjection"))
    )
    if before.isa("reporting"):
        return not after.isa("auxiliary", "preposition", "adverb")
    return not verb or after.isa("personal") or after.word in ("there", "the")


def is_dummy(tokens: Tokens, place: int) -> bool:
    before = tokens[place - 1]
    following = tokens.between(place + 1, place + 9)
    following = following[: next((at for at, token in enumerate(following) if token.isa("mark")), len(following))]
    content = [
        token for token in following if not token.isa("auxiliary", "adverb") and token.word not in ("be", "been")
    ]
    content = content[2:] if [token.word for token in content[:2]] == ["going", "to"] else content
    first = content[0] if content else tokens[-1]
    if before.word in listed("idioms") and (not content or first.word == "easy"):
        return True
    asks_the_time = before.isa("be") and tokens[place - 2].isa("period")
    if asks_the_time or tokens.words(place - 2, place + 2) == "how is it going":
        return True
    copular = before.isa("be") or any(token.isa("be") or token.word in ("be", "been") for token in following[:3])
    if first.isa("weather") or (len(content) > 1 and content[1].isa("weather") and content[1].isa("gerund")):
        return True
    if copular and (first.word in listed("ambient") or first.isa("period", "number") or first.word == "like"):
        return True
    if lemma(first.word) == "take" and any(token.word == "long" for token in tokens.between(place - 3, place)):
        return True
    later = [token.word for token in content[1:]]
    if lemma(first.word) in listed("raising"):
        return bool({"that", "like", "on", "out", "as"} & set(later[:1])) or first.word == "depends"
    extraposes = copular or lemma(first.word) in ("take", "cost", "mean", "matter", "feel", "bother")
    clause = any(word in ("that", "if", "whether", "who") for word in later[:4]) or any(
        token.word == "to" and verb.isa("base") for token, verb in pairwise(content[1:])
    )
    return extraposes and clause and not first.isa("gerund") and first.word not in ("supposed", "used", "too", "able")


def is_existential(tokens: Tokens, at: int) -> bool:
    before, after = tokens[at - 1], tokens[tokens.skip(at + 1, "adverb")]
    if (
        before.word in ("hi", "hello", "hey", "out", "and")
        or before.isa("mark", "coordinator")
        or tokens.words(at - 2, at) == "are you"
    ):
        return True
    inverted = before.isa("auxiliary") or (before.word == "not" and tokens[at - 2].isa("auxiliary"))
    counted = any(token.word in ("what", "which", "many", "much") for token in tokens.between(at - 8, at))
    if inverted and (counted or not after.isa("mark", "preposition", "subordinator")):
        return True
    misspelt = before.isa("preposition") and after.isa("noun") and not after.isa("adjective")  # for "their"
    return misspelt or after.isa("auxiliary") or after.word in ("be", "seems", "seem", "used", "exists", "appears")
