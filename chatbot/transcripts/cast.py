"""Work out which of the names in a transcript is the user, and which the assistant."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pragmatics import Role
from pragmatics.data_files import table

_NAMES = table(__file__, "cast")
PLAIN, VAGUE = ({name: role for role in Role for name in _NAMES[kind][role]} for kind in ("plain", "vague"))
ROLES = PLAIN | VAGUE
TOOLS = frozenset(_NAMES["other"]["tools"])
LABELS = frozenset(_NAMES["other"]["labels"])
SIDES = (Role.USER, Role.ASSISTANT)
CANDIDATES = 8  # the commonest unknown names, of which every pair is tried


@dataclass(frozen=True)
class Cast:
    """`roles` are by name, in lower case. `notice` tells of a guess."""

    roles: Mapping[str, Role]
    notice: str = ""


def has_both_sides(names: Sequence[str], roles: Mapping[str, Role] = ROLES) -> bool:
    return {roles.get(name) for name in names}.issuperset(SIDES)


def is_label(name: str) -> bool:
    return name.partition(" ")[0] in LABELS


def cast_of(written: Sequence[str]) -> Cast:
    """From the names in the order they occur, some of which may be labels inside a message."""
    names = [name.lower() for name in written]
    if has_both_sides(names, PLAIN):
        return Cast(PLAIN)
    system = {name: role for name, role in PLAIN.items() if role is Role.SYSTEM}
    counts = Counter(names)
    if has_both_sides(names):
        chosen = (max((name for name in counts if ROLES.get(name) is side), key=counts.__getitem__) for side in SIDES)
        return Cast(system | {name: ROLES[name] for name in chosen})
    known = next((name for name in names if PLAIN.get(name) in SIDES), None)
    others = [name for name, _ in counts.most_common() if name not in PLAIN and not is_label(name)][:CANDIDATES]
    pairs = [(known, other) for other in others] if known else list(itertools.combinations(others, 2))
    if not pairs:
        return Cast(PLAIN if known else {})
    user, assistant = sorted(max(pairs, key=lambda pair: _exchanges(names, pair)), key=names.index)
    if PLAIN.get(user) is Role.ASSISTANT or PLAIN.get(assistant) is Role.USER:
        user, assistant = assistant, user
    notice = f"Took {written[names.index(user)]} as the user and {written[names.index(assistant)]} as the assistant."
    return Cast(PLAIN | {user: Role.USER, assistant: Role.ASSISTANT}, notice)


def _exchanges(names: Sequence[str], pair: tuple[str, str]) -> int:
    return sum(1 for _ in itertools.groupby(name for name in names if name in pair))
