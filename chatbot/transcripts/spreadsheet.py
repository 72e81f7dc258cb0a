"""Conversations in a table: a row a message, or a row an exchange."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from chatbot.files.tables import TableRow, heading, read_table
from chatbot.transcripts import shapes
from chatbot.transcripts.cast import ROLES, TOOLS, Cast, cast_of, has_both_sides
from chatbot.transcripts.records import from_record
from chatbot.transcripts.shapes import field, messages_of, named
from chatbot.transcripts.transcript import BadRow, Transcript

TURN = ("turn", "turn_id", "turn_index", "turn_number")
BESIDE_A_PROMPT = {"", "id", "prompt", "question", "system_prompt", *shapes.CONVERSATION_ID, *shapes.EVIDENCE}


def is_table(text: str) -> bool:
    return read_table(text, _is_header) is not None


def _is_header(headings: list[str]) -> bool:
    # With a column of unknown meaning, prompts alone might be exchanges whose replies would be lost.
    prompts = named(headings, ("prompt", "question")) and BESIDE_A_PROMPT.issuperset(headings)
    exchanges = named(headings, shapes.PROMPT) and named(headings, shapes.RESPONSE)
    return bool(_of_messages(headings) or exchanges or prompts)


def _of_messages(headings: Iterable[str]) -> bool:
    return all(named(set(headings), names) for names in (shapes.ROLE, shapes.CONTENT))


def from_table(text: str) -> Iterator[Transcript | BadRow]:
    """In the order of their first lines. A bad row costs its conversation only that row."""
    # Files that were joined end to end repeat their header.
    rows = [row for row in read_table(text, _is_header) or () if row.fault or not _is_header_again(row)]
    found: list[tuple[int, Transcript | BadRow]] = [(row.line, _bad(row, row.fault)) for row in rows if row.fault]
    sound = [row for row in rows if not row.fault]
    by_message = bool(sound) and _of_messages(sound[0].cells)
    known = by_message and has_both_sides([_speaker(row).lower() for row in sound])
    for source_id, group in _conversations(sound, by_message):
        cast = Cast(ROLES) if known or not by_message else cast_of([_speaker(row) for row in group if _speaker(row)])
        messages: list[dict[str, str]] = []
        for row in _in_turn(group):
            if reason := _fault(row, cast, by_message):
                found.append((row.line, _bad(row, reason, source_id)))
            elif not by_message:
                messages += [one for one in messages_of(_exchange(row)) if not messages or one["role"] != "system"]
            elif role := cast.roles.get(_speaker(row).lower()):
                messages.append({"role": role, "content": field(row.cells, shapes.CONTENT).strip()})
        if messages:
            evidence = list(dict.fromkeys((field(row.cells, shapes.EVIDENCE) or "").strip() for row in group))
            record = {"id": source_id, "title": group[0].cells.get("title"), "messages": messages, "evidence": evidence}
            tools = sum(_speaker(row).lower() in TOOLS for row in group)
            transcript = replace(from_record(record), place=f"line {group[0].line}", skipped=tools, notice=cast.notice)
            found.append((group[0].line, transcript))
    return (row for _, row in sorted(found, key=lambda pair: pair[0]))


def _is_header_again(row: TableRow) -> bool:
    return all(heading(cell) == name for name, cell in row.cells.items())


def _conversations(rows: list[TableRow], by_message: bool) -> list[tuple[str | None, list[TableRow]]]:
    column = named(rows[0].cells, (*shapes.CONVERSATION_ID, "id")) if rows else None
    ids = [row.cells[column].strip() if column else "" for row in rows]
    if by_message and column == "id" and len(set(ids)) == len(ids) > 1 and all(ids):
        ids = [""] * len(ids)  # they number the messages
    groups: dict[str | int, list[TableRow]] = {}
    key: str | int = 0
    for source_id, row in zip(ids, rows, strict=True):
        # A spreadsheet's merged cells leave the id on the first of a conversation's rows only.
        key = source_id or (key if by_message else row.line)
        groups.setdefault(key, []).append(row)
    return [(key if isinstance(key, str) else None, group) for key, group in groups.items()]


def _in_turn(rows: list[TableRow]) -> list[TableRow]:
    """By their turn numbers, if each has its own: the sheet may have been sorted by something else."""
    turns = [(field(row.cells, TURN) or "").strip() for row in rows]
    if len(set(turns)) < len(turns) or not all(turn.isdecimal() and len(turn) < 20 for turn in turns):
        return rows
    return sorted(rows, key=lambda row: int(field(row.cells, TURN)))


def _speaker(row: TableRow) -> str:
    return str(field(row.cells, shapes.ROLE) or "").strip()


def _exchange(row: TableRow) -> dict[str, str]:
    return {name: cell.strip() for name, cell in row.cells.items() if name not in shapes.MESSAGES}


def _fault(row: TableRow, cast: Cast, by_message: bool) -> str:
    if not by_message:
        return "" if field(row.cells, shapes.PROMPT).strip() else f"its {named(row.cells, shapes.PROMPT)} is empty"
    speaker = _speaker(row)
    if speaker.lower() in cast.roles or speaker.lower() in TOOLS:
        return ""
    return f'its {named(row.cells, shapes.ROLE)} is "{speaker[:40]}", not user, assistant or system'


def _bad(row: TableRow, reason: str, source_id: str | None = None) -> BadRow:
    return BadRow(f"line {row.line}", reason, source_id)
