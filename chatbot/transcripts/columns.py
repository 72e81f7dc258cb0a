"""Tell whether a column called `user` or `agent` holds what was said, or who said it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chatbot.files.records import Record
from chatbot.transcripts import shapes

ID = re.compile(r"(?i)(?=.*[\d_@])[\w@#][\w@.+|:#-]*\w|\d+|true|false|(user|customer|agent|bot|guest) #?\d+", re.ASCII)
NAME = re.compile(r"[\w'’.-]{0,30}\w( [^\Wa-z][\w'’.-]{0,30}){0,2}")
LONG_NAME = re.compile(r"[\w'’.-]{0,30}\w(( [\w'’.&-]{1,30}){0,4} [^\Wa-z][\w'’.-]{0,30})?")  # or a short message
PROSE = re.compile(r"\S+ \S+ \S|\w[?？。]")


def without_ids(rows: Sequence[Record]) -> list[Record]:
    """A column of names or ids gains `_id`, so that it is not taken for a message."""
    names = dict.fromkeys(name for row in rows for name in row.fields)
    ids = [name for name in (*shapes.ASKER, *shapes.ANSWERER) if name in names and _holds_ids(rows, name, list(names))]
    return [_renamed(row, ids) for row in rows] if ids else list(rows)


def _holds_ids(rows: Sequence[Record], column: str, names: Sequence[str]) -> bool:
    """A short message looks like a name, so names count only if the message may be in another column."""
    values = _values(rows, column)
    if all(map(ID.fullmatch, values)):
        return column in shapes.ASKER or not all(map(str.isdecimal, values)) or _has_other_prose(rows, names)
    if column in ("customer", "agent") and all(map(NAME.fullmatch, values)):
        return True
    return all(map(LONG_NAME.fullmatch, values)) and _has_other_prose(rows, names)


def _has_other_prose(rows: Sequence[Record], names: Sequence[str]) -> bool:
    known = {*shapes.PROMPT, *shapes.RESPONSE, *shapes.EVIDENCE, "system", "system_prompt", "context", "title"}
    known -= {"message", "resolution"}
    others = [name for name in names if not (name in known or shapes.TIME.fullmatch(name))]
    return any(PROSE.search(value) for name in others for value in _values(rows, name))


def _values(rows: Sequence[Record], name: str) -> list[str]:
    values = (row.fields.get(name) for row in rows)
    named = (
        "someone_" if isinstance(value, dict) and not shapes.named(value, shapes.CONTENT) else value for value in values
    )
    return [str(value).strip()[:200] for value in named if not shapes.is_blank(value)]


def _renamed(row: Record, ids: Sequence[str]) -> Record:
    fields = {f"{name}_id" if name in ids else name: value for name, value in row.fields.items()}
    asker = shapes.prompt_field(row.fields)
    if asker in ids and not shapes.prompt_field(fields) and not shapes.named(fields, shapes.CONTENT):
        found = shapes.list_fields(row.fields)
        return replace(
            row, fault=f"its {asker} is a name or an id, not a message (its fields are {found}). {shapes.REMEDY}"
        )
    return replace(row, fields=fields)
