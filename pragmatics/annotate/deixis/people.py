"""Who "I", "you", "she" and "they" are."""

import re
from collections.abc import Iterator, Sequence

from pragmatics.annotate.deixis.scene import PASTE, SALIENT, Pointer, Scene, listed, name_at
from pragmatics.dialogue import Role
from pragmatics.text.grammar.clauses import clauses
from pragmatics.text.grammar.lexicon import tags
from pragmatics.text.grammar.tokens import Token, Tokens, tokenize
from pragmatics.text.memo import memoized

INTRODUCTION = re.compile(r"(?i)\b(?:(?P<sure>my name(?: is|['’]?s))|call me|i am|i['’]?m) (?=\w)")
GENDERS = {"he": "male", "him": "male", "his": "male", "she": "female", "her": "female"}


def person(scene: Scene, number: int, tokens: Tokens, place: int) -> Pointer | None:
    word = tokens[place].word
    if word in ("i", "me", "my", "mine", "myself"):
        return Pointer(place + 1, _participant(scene, scene.turn.role))
    if word in ("you", "your", "yours", "yourself"):
        to_reply = word == "your" and any(token.word in listed("replies") for token in tokens.between(place, place + 3))
        return None if to_reply else Pointer(place + 1, _participant(scene, scene.hearer))
    if word in ("we", "us", "our"):
        together = tokens[place - 1].word in ("let", "shall")
        return Pointer(place + 1, "the user and the assistant" if together else f"the {scene.turn.role} and others")
    if word in GENDERS or word in ("they", "them", "their"):
        if word not in GENDERS and scene.has_paste:
            return Pointer(place + 1, PASTE)
        for said in scene.before(number, tokens, place, SALIENT if word in GENDERS else 2):
            candidates = list(dict.fromkeys(_people(said, GENDERS[word]) if word in GENDERS else _groups(said)))
            if candidates:
                first = candidates[0]
                return Pointer(
                    place + 1, first if all(other.lower() in first.lower() for other in candidates) else None
                )
        return Pointer(place + 1, None)
    return None


def _participant(scene: Scene, role: Role) -> str:
    name = next(filter(None, map(_given_name, scene.said_by_user)), "") if role is Role.USER else ""
    return f"the {role} ({name})" if name else f"the {role}"


@memoized(256)
def _given_name(text: str) -> str:
    for match in INTRODUCTION.finditer(text):
        # The match is tokenized too, so that the name's capital does not look like a sentence's.
        lead = len(tokenize(match[0]))
        rest = tokenize(text[match.start() : match.end() + 40]).between(lead, lead + 4)
        name = name_at(rest, 0, unknown=bool(match["sure"]))
        if name and not any(token.isa("genitive") for token in rest[:2]):
            if match["sure"] or not tags(rest[0].word) & {"adjective", "gerund", "participle"}:
                return name
        elif match["sure"] and rest and rest[0].isa("noun") and not rest[0].isa("adjective", "participle"):
            return rest[0].text.capitalize()
    return ""


def _people(said: Sequence[Token], gender: str) -> Iterator[str]:
    opposite = listed("female" if gender == "male" else "male")
    place = 0
    while place < len(said):
        token, before = said[place], said[max(place - 1, 0)]
        located = before.word in ("in", "at", "the", "of", "from", "on", "near", "to")
        name = name_at(said, place, unknown=before.word in ("is", "was") and said[0].word == "who")
        if name and not located and not before.isa("relation"):
            yield name
        elif token.isa("relation") and before.isa("possessive") and token.word not in opposite:
            if not token.isa("plural"):
                yield name_at(said, place + 1) or f"{before.word} {token.word}"
        elif token.word in listed(gender) and before.isa("determiner"):
            yield f"the {token.word}"
        place += max(len(name.split()), 1)


def _groups(said: Sequence[Token]) -> list[str]:
    """Plural subjects, or failing those, plurals that are definite or were asked about."""
    tokens = Tokens(said)
    subjects = [
        tokens.text(clause.subject.start, clause.subject.end)
        for clause in clauses(tokens)
        if clause.subject.plural
        and clause.subject.head.isa("noun", "name", "unknown")
        and not clause.subject.head.isa("verbal")
    ]
    return subjects or [
        tokens.text(place - (tokens[place - 1].word not in ("about", "are")), place + 1)
        for place, token in enumerate(said)
        if token.isa("plural")
        and not token.isa("period")
        and (tokens[place - 1].isa("possessive") or tokens[place - 1].word in ("the", "about", "are"))
    ]
