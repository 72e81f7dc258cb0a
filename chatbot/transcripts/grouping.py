"""Gather rows into conversations, where a row is one message or one exchange."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from chatbot.files.records import Record, record_of
from chatbot.files.tables import INDENT
from chatbot.transcripts import shapes
from chatbot.transcripts.cast import SENDERS, TOOLS, cast_of_speakers, has_both_sides
from chatbot.transcripts.columns import without_ids
from chatbot.transcripts.dialogue import evidence_of, messages_of
from chatbot.transcripts.ordering import Timeline
from chatbot.transcripts.posts import span_of
from chatbot.transcripts.speakers import first_speaker, from_speakers
from chatbot.transcripts.transcript import MalformedError
from pragmatics import Role

WHOLE = ("chosen", "summary", "summaries", "highlights", "translation", *shapes.HISTORY)  # a row with one stands alone
KEPT = ("weight", "tool_calls", "function_call", *shapes.REASONING)  # of a message's row, beside who said what


def gather(records: Sequence[Record]) -> list[Record]:
    """A record a conversation, in the order of their first rows. A bad row costs its conversation only that row."""
    found: dict[str, list[Record]] = {record.place: [] for record in records}
    flat = []
    for record in map(_unpadded, records):
        if record.fault:
            found[record.place].append(record)
        elif whole := _whole(record):
            found[record.place] += whole
        else:
            flat.append(record)
    for record in _from_rows(without_ids(flat)):
        found[record.place].append(record)
    return [record for group in found.values() for record in group]


def _unpadded(record: Record) -> Record:
    """Space around a table's cell is padding, unless it indents the text."""

    def text_of(cell: Any) -> Any:
        indented = not isinstance(cell, str) or (
            cell.startswith((INDENT, "\t", "\n\n")) and cell.strip() and cell[-1] != " "
        )
        return cell if indented else cell.strip()

    return (
        replace(record, fields={name: text_of(cell) for name, cell in record.fields.items()})
        if record.tabular
        else record
    )


def _whole(record: Record) -> list[Record]:
    """What a record holds, if it has all its conversation in one field."""
    fields = record.fields
    alone = not shapes.prompt_field(fields) and not shapes.named(fields, WHOLE)
    for name in (*shapes.MESSAGES, *(shapes.OTHER_MESSAGES if alone else ())):
        value = shapes.unquoted(fields.get(name))
        if isinstance(value, list) and (name in shapes.MESSAGES or (value and isinstance(value[0], dict))):
            return [_with_roles(record, name if name in shapes.MESSAGES else "messages", value)]
        if isinstance(value, str) and alone and first_speaker(value):
            return [_filled_in(record, "messages", one) for one in from_speakers(value)]
    return []


def _with_roles(record: Record, name: str, items: list[Any]) -> Record:
    """A list whose messages give names for roles, or are exchanges, is read as a table's rows are."""
    rows = (record_of(item, record.place) for item in items)
    if not items or any("role" in row.fields or "value" in row.fields or row.fault for row in rows):
        return replace(record, fields={**record.fields, name: items})
    return _from_items(record, name, without_ids([record_of(item, record.place) for item in items]))


def _from_items(record: Record, name: str, rows: list[Record]) -> Record:
    if fault := next((row.fault for row in rows if row.fault), ""):
        return replace(record, fault=fault)
    *faults, joined = _join(rows, None, Timeline(rows), _of_messages(rows), False)
    return _filled_in(record, name, faults[0] if faults else joined)


def _filled_in(record: Record, name: str, inner: Record) -> Record:
    fields = {**record.fields, name: inner.fields.get("messages")}
    return replace(record, fields=fields, fault=inner.fault, skipped=inner.skipped, notice=inner.notice)


def _from_rows(rows: list[Record]) -> Iterator[Record]:
    yield from (row for row in rows if row.fault)
    rows = [row for row in rows if not row.fault]
    if by_message := _of_messages(rows):
        yield from (row for row in rows if not _is_message(row))
        rows = list(filter(_is_message, rows))
    groups = _groups(rows, by_message)
    timeline = Timeline(rows if by_message or len(groups) < len(rows) else [])
    sided = has_both_sides([shapes.speaker_of(row.fields).lower() for row in rows if by_message], SENDERS)
    for source_id, group in groups:
        if by_message or len(group) > 1 or (group[0].tabular and source_id is not None):
            yield from _join(group, source_id, timeline, by_message, sided)
        else:
            yield from group


def _is_message(row: Record) -> bool:
    return bool(shapes.named(row.fields, (*shapes.CONTENT, "tool_calls")))


def _of_messages(rows: Sequence[Record]) -> bool:
    """Whether a row is one message. With a reply or a summary beside it, only the roles can show that."""
    names = {name for row in rows for name in row.fields}
    if not shapes.named(names, shapes.CONTENT):
        return False
    speakers = {shapes.speaker_of(row.fields).lower() for row in rows}
    if has_both_sides(list(speakers), SENDERS):
        return True
    alone = shapes.named(names, WHOLE) and not shapes.named(names, shapes.CONVERSATION_ID)
    exchanges = shapes.named(names, (*shapes.RESPONSE, "target", "prompt", "question", "instruction"))
    return any(speakers) and not alone and not exchanges


def _groups(rows: list[Record], by_message: bool) -> list[tuple[object, list[Record]]]:
    column = _id_column(rows, by_message)
    threads = _threads(rows) if by_message and not column else []
    groups: defaultdict[tuple[object, int], list[Record]] = defaultdict(list)
    key: tuple[object, int] = (None, 0)
    for number, row in enumerate(rows):
        source_id = row.fields.get(column) if column else threads[number] if threads else None
        if not shapes.is_blank(source_id):
            key = (source_id if type(source_id) is int else str(source_id).strip(), 0)
        elif not by_message:  # merged cells leave the id on the first of a conversation's messages only
            key = (None, number)
        groups[key].append(row)
    return [(source_id, group) for (source_id, _), group in groups.items()]


def _threads(rows: list[Record]) -> list[str]:
    """Where each message names the one that it answers, as tweets do: the first of each one's thread."""
    link = next((name for row in rows[:1] for name in row.fields if name.startswith("in_response_to")), "")
    ids = [str(shapes.filled(row.fields, [link.removeprefix("in_response_to_"), *shapes.MESSAGE_ID])) for row in rows]
    if not link or len(set(ids)) < len(ids):
        return []
    parents = {one: str(row.fields.get(link) or "").removesuffix(".0") for one, row in zip(ids, rows, strict=True)}
    first: dict[str, str] = {}
    for one in ids:
        chain: dict[str, None] = {}
        while one not in first and one not in chain and parents.get(one):
            chain[one], one = None, parents[one]
        first |= dict.fromkeys([*chain, one], first.get(one, one))
    return [first[one] for one in ids]


def _id_column(rows: list[Record], by_message: bool) -> str | None:
    names = {name for row in rows for name in row.fields}
    tabular = any(row.tabular for row in rows)
    if not by_message:
        prompt = shapes.prompt_field(names)
        exchanges = prompt and (tabular or shapes.named(names, shapes.RESPONSE))
        if (
            not exchanges
            or shapes.named(names, WHOLE)
            or any(isinstance(row.fields.get(prompt or ""), list) for row in rows)
        ):
            return None
    if column := next((name for name in shapes.CONVERSATION_ID if name in names and _has_ids(rows, name)), None):
        return column
    numbers_messages = by_message and len({str(row.fields.get("id")) for row in rows}) == len(rows) > 1
    if "id" in names and (by_message or tabular) and not numbers_messages:
        return "id"
    return None


def _has_ids(rows: list[Record], name: str) -> bool:
    values = [row.fields.get(name) for row in rows]
    return not all(map(shapes.is_blank, values)) and all("\n" not in str(value).strip() for value in values)


def _join(rows: list[Record], source_id: object, timeline: Timeline, by_message: bool, sided: bool) -> list[Record]:
    """The bad rows, and then the conversation of the rest. `sided` is whether the table names both sides by role."""
    try:
        ordered = timeline.order(rows)
        evidence = list(dict.fromkeys(evidence_of(row.fields).strip() for row in ordered.rows))
    except MalformedError as error:
        return [Record({"id": source_id}, rows[0].place, str(error))]
    notice = ""
    if by_message:
        speakers = [shapes.speaker_of(row.fields) for row in ordered.rows if not _stray(row, sided)]
        cast = cast_of_speakers([name for name in speakers if name.lower() not in TOOLS])
        roles, notice = cast.roles, cast.notice
    messages: list[Mapping[str, Any]] = []
    faults = []
    for row, created in zip(ordered.rows, ordered.times, strict=True):
        try:
            said = _message(row, roles, sided) if by_message else _exchange(row, opens=not messages)
        except MalformedError as error:
            faults.append(Record({"id": source_id}, row.place, str(error)))
        else:
            messages += [{**one, "created": created} for one in said]
    if not messages and faults:
        return faults
    fields = {"id": source_id, "title": rows[0].fields.get("title"), "messages": messages, "evidence": evidence}
    fields |= span_of(ordered.times) | {"tools": shapes.filled(rows[0].fields, ["tools"])}
    skipped = max(0, len(rows) - len(faults) - len(messages))
    return [*faults, Record(fields, rows[0].place, skipped=skipped, notice=f"{notice} {ordered.notice}".strip())]


def _stray(row: Record, sided: bool) -> bool:
    """It has no speaker, or a role of its own in a table where the others have the usual ones."""
    speaker = shapes.speaker_of(row.fields).lower()
    return not speaker or (sided and "role" in row.fields and speaker not in SENDERS and speaker not in TOOLS)


def _message(row: Record, roles: Mapping[str, Role], sided: bool) -> list[Mapping[str, Any]]:
    speaker, content = shapes.speaker_of(row.fields), shapes.field(row.fields, shapes.CONTENT)
    if _stray(row, sided):
        column = shapes.named(row.fields, shapes.SPEAKER) or "role"
        raise MalformedError(f'its {column} is "{speaker[:40]}", not user, assistant or system')
    if shapes.is_blank(content) and speaker.lower() in roles and speaker.lower() not in SENDERS:
        return []  # a messenger's photo or sticker
    message = {"role": roles.get(speaker.lower(), speaker), "content": content}
    # A table's ids and models may be anything, while a message in JSON has the fields of one in a list.
    others = {name: row.fields.get(name) for name in KEPT} if row.tabular or "role" not in row.fields else row.fields
    return [{**others, **message}]


def _exchange(row: Record, opens: bool) -> list[Mapping[str, Any]]:
    said = [one for one in messages_of(row.fields) if opens or one.role is not Role.SYSTEM]
    return [{**one.fields, "role": one.role, "content": one.text} for one in said]
