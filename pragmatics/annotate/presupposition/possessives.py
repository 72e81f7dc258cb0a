"""Possessives, which take what is owned to exist: "my sister", "Ana's car"."""

from pragmatics.annotate.presupposition.wording import Found, triggers
from pragmatics.text.grammar.phrases import bare_phrase
from pragmatics.text.grammar.tokens import Tokens

OWNERS = {"my": "I have", "our": "we have"}  # "your" is mostly generic, and whose "his" is, is not known


def possessive(tokens: Tokens, place: int) -> Found | None:
    token, before, earlier = tokens[place], tokens[place - 1], tokens[place - 2]
    kin = before.isa("relation") and earlier.isa("possessive")
    if token.isa("genitive") and (kin or (before.isa("name") and not before.isa("period") and not earlier.isa("name"))):
        first, owner = place - 1, f"{tokens.text(place - 1 - (kin or earlier.word == 'the'), place)} has"
    elif token.word in OWNERS:
        first, owner = place, OWNERS[token.word]
    else:
        return None
    if not (phrase := bare_phrase(tokens, place + 1)) or tokens[place + 1].isa("closed", "gerund", "participle"):
        return None
    end = next((at for at in range(place + 2, phrase.end) if tokens[at].isa("genitive")), phrase.end)
    *modifiers, head = words = tokens.between(place + 1, end)
    if not head.isa("noun") or head.isa("period", "gerund") or tokens[end].word == "of":
        return None
    if any(word.word in triggers("unowned") for word in words) or any(word.isa("number") for word in modifiers):
        return None
    owned = tokens.text(place + 1, end)
    vowel = owned[0].lower() in "aeio" or owned.lower().startswith(("um", "unc"))
    article = "" if head.isa("plural", "mass") else "an" if vowel else "a"
    return Found(first, end - 1, "possessive", f"{owner} {article} {owned}")
