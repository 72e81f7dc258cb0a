"""Who "I", "you" and "she" are."""

from collections.abc import Iterator, Sequence

from pragmatics.annotate.deixis.scene import Pointer, Scene, listed, name_at
from pragmatics.text.grammar.tokens import Token, Tokens

GENDERS = {"he": "male", "him": "male", "his": "male", "she": "female", "her": "female"}


def participant(scene: Scene, tokens: Tokens, place: int) -> Pointer | None:
    word = tokens[place].word
    if word in ("i", "me", "my", "mine", "myself"):
        return Pointer(place + 1, f"the {scene.turn.role}")
    if word in ("you", "your", "yours", "yourself"):
        return Pointer(place + 1, f"the {scene.hearer}")
    if word in ("we", "us", "our"):
        together = tokens[place - 1].word in ("let", "shall")
        return Pointer(place + 1, "the user and the assistant" if together else f"the {scene.turn.role} and others")
    return None


def third_person(scene: Scene, number: int, tokens: Tokens, place: int) -> Pointer | None:
    """The nearest sentence or message that names anyone must name one person alone."""
    if (gender := GENDERS.get(tokens[place].word)) is None:
        return None
    for said in scene.before(number, tokens, place):
        if people := list(_people(said, gender)):
            return Pointer(place + 1, people[0] if all(one.lower() in people[0].lower() for one in people) else None)
    return Pointer(place + 1, None)


def _people(said: Sequence[Token], gender: str) -> Iterator[str]:
    opposite = listed("female" if gender == "male" else "male")
    place = 0
    while place < len(said):
        token, before = said[place], said[max(place - 1, 0)]
        located = before.word in ("in", "at", "the", "a", "an", "of", "from", "on", "near", "to")
        name = name_at(said, place, unknown=before.word in ("is", "was") and said[0].word == "who")
        if name and not (located or name.isupper() or before.isa("relation")):
            yield name
        elif token.isa("relation") and before.isa("possessive") and token.word not in opposite:
            if not token.isa("plural"):
                yield name_at(said, place + 1) or f"{before.word} {token.word}"
        elif token.word in listed(gender) and before.isa("determiner"):
            yield f"the {token.word}"
        place += max(len(name.split()), 1)
