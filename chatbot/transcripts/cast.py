"""Work out which of the names in a transcript is the user, and which the assistant."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from pragmatics import Role
from pragmatics.text.data_files import table

_NAMES = table(__file__, "cast")
PLAIN, VAGUE, DESK = (
    {name: role for role in Role for name in _NAMES[kind][role]} for kind in ("plain", "vague", "desk")
)
STAFF, MODELS, TOOLS, LABELS = (frozenset(_NAMES["other"][kind]) for kind in ("staff", "models", "tools", "labels"))
ROLES = PLAIN | VAGUE | dict.fromkeys(STAFF, Role.ASSISTANT)
SENDERS = ROLES | DESK
SIDES = (Role.USER, Role.ASSISTANT)
ACCOUNT = re.compile(r"user\W*\w+|deleted user")  # a site calls everyone so, whichever side they are on
SERVICE = re.compile(r"(?:customer|user)[ _-]?(?:support|service|care|success|relations|experience)")
CANDIDATES = 8  # the commonest unknown names, of which every pair is tried
NAMED = 4  # of a side's speakers, in a notice


@dataclass(frozen=True)
class Cast:
    """`roles` are by name, in lower case. `notice` tells of a guess."""

    roles: Mapping[str, Role]
    notice: str = ""


def has_both_sides(names: Sequence[str], roles: Mapping[str, Role] = ROLES) -> bool:
    return {roles.get(name) for name in names}.issuperset(SIDES)


def is_label(name: str) -> bool:
    return name.partition(" ")[0] in LABELS


def side_of(name: str) -> Role | None:
    """Also from a word within the name, as in "Agent 2" and "Ann (customer)"."""
    name = SERVICE.sub("agent", name.lower())
    within = (PLAIN.get(word) for word in re.findall(r"[^\W\d_]+", name))
    return SENDERS.get(name) or next((role for role in within if role in SIDES), None)


def cast_of_speakers(written: Sequence[str], bots: Collection[str] = ()) -> Cast:
    """From names that are all speakers'. If none tells its side, the first is the user, and all others answer."""
    names = {name.lower(): name for name in written}
    sides = {key: Role.ASSISTANT if name in bots else side_of(name) for key, name in names.items()}
    known = {key: role for key, role in sides.items() if role and not ACCOUNT.fullmatch(key)}
    unknown = [key for key in names if key not in known]
    users: list[str] = []
    if Role.USER not in known.values():
        users = unknown if Role.ASSISTANT in known.values() else unknown[:1]
    roles = known | dict.fromkeys(unknown, Role.ASSISTANT) | dict.fromkeys(users, Role.USER)
    return Cast(roles, took({name: roles[key] for key, name in names.items()}) if unknown else "")


def took(roles: Mapping[str, Role]) -> str:
    """The notice of a guess."""
    parts = []
    for side in SIDES:
        if names := [name for name, role in roles.items() if role is side]:
            more = f" and {len(names) - NAMED:,} more" if names[NAMED:] else ""
            parts.append(f"{', '.join(names[:NAMED])}{more} as the {side}")
    return f"Took {' and '.join(parts)}."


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
    notice = took({written[names.index(user)]: Role.USER, written[names.index(assistant)]: Role.ASSISTANT})
    return Cast(PLAIN | {user: Role.USER, assistant: Role.ASSISTANT}, notice)


def _exchanges(names: Sequence[str], pair: tuple[str, str]) -> int:
    return sum(1 for _ in itertools.groupby(name for name in names if name in pair))
