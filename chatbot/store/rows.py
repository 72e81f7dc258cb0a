"""Turn chats and messages into rows, and rows back into as much of them as can be read.

SQLite finds damage to its pages, but not to the text, JSON and labels that they hold.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import is_dataclass, replace
from datetime import UTC, datetime
from typing import Any, TypeVar

from chatbot.messages import (
    Attachment,
    Chat,
    FinishReason,
    Message,
    Persona,
    ReplyNotes,
    ReplyStats,
    Translated,
    as_record,
    new_id,
)
from pragmatics import DialogueAct, Intent, Role

T = TypeVar("T")

MESSAGES = """SELECT *, (
    SELECT coalesce(group_concat(text, ''), '')
    FROM (SELECT text FROM reasoning WHERE message = messages.number ORDER BY number)
) AS reasoning FROM messages"""


def to_column(value: Any) -> object:
    """A field of a message, as it is stored."""
    if isinstance(value, tuple) or is_dataclass(value):
        return json.dumps(value, default=as_record, ensure_ascii=False)
    return value


def legible(value: object) -> str:
    """What is left of a text. One that is not UTF-8 comes from the database as bytes."""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value or "")


class RowReader:
    """Puts a stand-in for each value that cannot be read, and then says that it met damage."""

    def __init__(self) -> None:
        self.damaged = False

    def chat(self, row: sqlite3.Row) -> Chat:
        created = self._read(_time, row["created"], 0.0)
        return Chat(
            self.text(row["id"]),
            self.text(row["title"]),
            Persona(self.text(row["persona"]), self.text(row["system_prompt"])),
            self._optional(_text, row["leaf_id"]),
            created,
            self._read(_time, row["updated"], created),
            self._read(_text, row["language"], ""),
        )

    def message(self, row: sqlite3.Row) -> Message:
        likely_role = Role.ASSISTANT if row["finish_reason"] or row["model"] else Role.USER
        return Message(
            role=self._read(Role, row["role"], likely_role),
            content=self.text(row["content"]),
            parent_id=None if row["parent_id"] is None else self.text(row["parent_id"]),
            id=self.text(row["id"]) or new_id(),
            created=self._read(_time, row["created"], 0.0),
            attachments=self.attachments(row["attachments"]),
            edit_of=self._optional(_text, row["edit_of"]),
            model=self._optional(_text, row["model"]),
            finish_reason=self._optional(FinishReason, row["finish_reason"]),
            error=self._optional(_text, row["error"]),
            stats=self._optional(_stats, row["stats"]),
            rating=self._read(_sign, row["rating"], 0),
            act=self._optional(DialogueAct, row["act"]),
            intent=self._optional(Intent, row["intent"]),
            notes=self._optional(_notes, row["notes"]),
            repair_of=self._optional(_text, row["repair_of"]),
            pick=self._read(_sign, row["pick"], 0),
            translation=self._optional(_translation, row["translation"]),
            reasoning=self.text(row["reasoning"]),
        )

    def messages(self, rows: Iterable[sqlite3.Row]) -> list[Message]:
        """Parents are saved before their children. A message with no such parent follows the one before it."""
        found: dict[str, Message] = {}
        for message in map(self.message, rows):
            if message.parent_id is not None and message.parent_id not in found:
                self.damaged = True
                message = replace(message, parent_id=next(reversed(found), None))
            found.setdefault(message.id, message)
        return list(found.values())

    def attachments(self, value: object) -> tuple[Attachment, ...]:
        files = self._read(_attachments, value, None)
        return (Attachment("damaged attachments", legible(value)),) if files is None else files

    def text(self, value: object) -> str:
        return self._read(_text, value, legible(value))

    def _optional(self, read: Callable[[Any], T], value: object) -> T | None:
        return None if value is None else self._read(read, value, None)

    def _read(self, read: Callable[[Any], T], value: object, otherwise: T) -> T:
        try:
            return read(value)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError):
            self.damaged = True
            return otherwise


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _time(seconds: float) -> float:
    datetime.fromtimestamp(seconds, UTC)
    return seconds


def _sign(value: int) -> int:
    if value not in (-1, 0, 1):
        raise ValueError
    return value


def _attachments(text: str) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(
            _text(file["name"]),
            _text(file["text"]),
            *(tuple(map(int, file.get(key, ()))) for key in ("pages", "times")),
        )
        for file in json.loads(text)
    )


def _stats(text: str) -> ReplyStats:
    figures = json.loads(text)
    if not all(isinstance(figure, int | float | None) for figure in figures.values()):
        raise TypeError
    return ReplyStats(**figures)


def _notes(text: str) -> ReplyNotes:
    return ReplyNotes.read(json.loads(text))


def _translation(text: str) -> Translated:
    saved = Translated(**json.loads(text))
    return Translated(_text(saved.language), _text(saved.text), _text(saved.model), int(saved.doubtful))
