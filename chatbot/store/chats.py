"""Save and load chats, messages and drafts."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from chatbot.errors import GriceError
from chatbot.messages import Attachment, Chat, Draft, FinishReason, Message, Persona, ReplyNotes, ReplyStats, Translated
from chatbot.store import search
from chatbot.store.database import Database, StoreError
from pragmatics import DialogueAct, Intent, Role
from pragmatics.dialogue import encodable

NEW_CHAT = ""
CHANGEABLE = (
    "content",
    "model",
    "finish_reason",
    "error",
    "stats",
    "rating",
    "act",
    "intent",
    "notes",
    "pick",
    "translation",
    "reasoning",
)
SUMMARIES = "SELECT *, (SELECT count(*) FROM messages WHERE chat_id = chats.id) AS size FROM chats"


@dataclass(frozen=True)
class ChatSummary:
    chat: Chat
    message_count: int
    excerpt: str = ""
    message_id: str | None = None  # of a search's best match, on any branch; None if that is the title


class Store:
    """The chats in one database. With no path it lives in memory, which is what makes a chat private."""

    def __init__(self, path: Path | None = None) -> None:
        self._database = Database(path)
        self.private = path is None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def transaction(self) -> AbstractContextManager[object]:
        """Make several writes happen together or not at all."""
        return self._database.writing()

    def _run(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._database.reading() as connection:
            return connection.execute(sql, [encodable(v) if isinstance(v, str) else v for v in values]).fetchall()

    def _index(self, rowid: int, chat_id: str, text: str) -> None:
        with self._database.writing() as connection:
            search.index(connection, rowid, chat_id, encodable(text))

    @contextmanager
    def _decoding(self, chat_id: str) -> Iterator[None]:
        """SQLite finds damage to its pages, but not to the JSON and the labels that they hold."""
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            what, remedy = f"Chat {chat_id}", f"delete the chat with: grice chats delete {chat_id}"
            if chat_id == NEW_CHAT:
                what, remedy = "The unsent draft", "move it away to start afresh."
            raise StoreError(
                f"{what} is damaged in {self._database.path}. Restore that file from a backup, or {remedy}"
            ) from error

    def add_chat(self, chat: Chat) -> None:
        with self.transaction():
            (row,) = self._run(
                "INSERT INTO chats (id, title, persona, system_prompt, leaf_id, created, updated, language)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
                *(
                    chat.id,
                    chat.title,
                    chat.persona.name,
                    chat.persona.prompt,
                    chat.leaf_id,
                    chat.created,
                    chat.updated,
                    chat.language,
                ),
            )
            self._index(-row["number"], chat.id, chat.title)

    def rename(self, chat_id: str, title: str) -> None:
        with self.transaction():
            for row in self._run("UPDATE chats SET title = ? WHERE id = ? RETURNING number", title, chat_id):
                self._index(-row["number"], chat_id, title)

    def set_persona(self, chat_id: str, persona: Persona) -> None:
        self._run("UPDATE chats SET persona = ?, system_prompt = ? WHERE id = ?", persona.name, persona.prompt, chat_id)

    def set_language(self, chat_id: str, language: str) -> None:
        self._run("UPDATE chats SET language = ? WHERE id = ?", language, chat_id)

    def set_leaf(self, chat: Chat) -> None:
        self._run("UPDATE chats SET leaf_id = ?, updated = ? WHERE id = ?", chat.leaf_id, chat.updated, chat.id)

    def delete(self, *chat_ids: str) -> None:
        """Remove chats, and every trace of their text from the database's files."""
        with self.transaction():
            for chat_id in chat_ids:
                self._run(
                    "DELETE FROM search WHERE rowid IN"
                    " (SELECT number FROM messages WHERE chat_id = ? UNION SELECT -number FROM chats WHERE id = ?)",
                    *(chat_id, chat_id),
                )
                self._run("DELETE FROM drafts WHERE chat_id = ?", chat_id)
                self._run("DELETE FROM chats WHERE id = ?", chat_id)
        self._database.scrub()

    def find(self, reference: str) -> Chat:
        """The chat whose id is, or starts with, `reference`."""
        start = reference.strip().lower()
        rows = self._run("SELECT * FROM chats WHERE id >= ? AND id < ? LIMIT 2", start, start + "~")
        if not rows or not start:
            raise GriceError(f"No chat has the id {reference}. See the ids with: grice chats list")
        if len(rows) > 1:
            raise GriceError(f"Several chats have an id that starts with {reference}. Give more of it.")
        return _chat(rows[0])

    def recent(self, limit: int | None = None) -> list[ChatSummary]:
        rows = self._run(f"{SUMMARIES} ORDER BY updated DESC, number DESC LIMIT ?", limit or -1)
        return [ChatSummary(_chat(row), row["size"]) for row in rows]

    def search(self, query: str, limit: int | None = None) -> list[ChatSummary]:
        """Chats that hold every word of `query`, the latest first."""
        with self._database.reading() as connection:
            places = search.find(connection, encodable(query))
        rows = self._run(
            f"{SUMMARIES} WHERE id IN (SELECT value FROM json_each(?)) ORDER BY updated DESC, number DESC LIMIT ?",
            *(json.dumps(list(places)), limit or -1),
        )
        return [ChatSummary(_chat(row), row["size"], *self._hit(places[row["id"]], query)) for row in rows]

    def _hit(self, number: int, query: str) -> tuple[str, str | None]:
        for row in self._run("SELECT * FROM messages WHERE number = ?", number):
            with self._decoding(row["chat_id"]):
                return search.excerpt(_message(row).searchable, query), row["id"]
        return "", None

    def messages(self, chat_id: str) -> list[Message]:
        """Every branch, parents before their children."""
        rows = self._run("SELECT * FROM messages WHERE chat_id = ? ORDER BY number", chat_id)
        with self._decoding(chat_id):
            return [_message(row) for row in rows]

    def save_messages(self, chat_id: str, messages: Iterable[Message]) -> None:
        with self.transaction():
            for message in messages:
                columns: dict[str, Any] = vars(message) | {
                    "chat_id": chat_id,
                    "attachments": _dump_attachments(message.attachments),
                    "stats": message.stats and json.dumps(asdict(message.stats)),
                    "notes": message.notes and json.dumps(asdict(message.notes)),
                    "translation": message.translation and json.dumps(asdict(message.translation), ensure_ascii=False),
                }
                (row,) = self._run(
                    f"INSERT INTO messages ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
                    f" ON CONFLICT DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in CHANGEABLE)}"
                    " RETURNING number",
                    *columns.values(),
                )
                if not message.unfinished:
                    self._index(row["number"], chat_id, message.searchable)

    def save_draft(self, chat_id: str, draft: Draft) -> None:
        key = (chat_id, draft.edit_of or "")
        if draft == Draft(edit_of=draft.edit_of):
            self._run("DELETE FROM drafts WHERE chat_id = ? AND edit_of = ?", *key)
        else:
            self._run(
                "REPLACE INTO drafts SELECT ?, ?, ?, ? WHERE ? OR EXISTS (SELECT 1 FROM chats WHERE id = ?)",
                *(*key, draft.text, _dump_attachments(draft.attachments), chat_id == NEW_CHAT, chat_id),
            )

    def draft(self, chat_id: str) -> Draft:
        """An edit under way if there is one, and otherwise the next message."""
        for row in self._run("SELECT * FROM drafts WHERE chat_id = ? ORDER BY edit_of DESC LIMIT 1", chat_id):
            with self._decoding(chat_id):
                return Draft(row["text"], _attachments(row), row["edit_of"] or None)
        return Draft()


def _dump_attachments(attachments: Iterable[Attachment]) -> str:
    return json.dumps([asdict(attachment) for attachment in attachments], ensure_ascii=False)


def _attachments(row: sqlite3.Row) -> tuple[Attachment, ...]:
    return tuple(Attachment(**fields) for fields in json.loads(row["attachments"]))


def _chat(row: sqlite3.Row) -> Chat:
    persona = Persona(row["persona"], row["system_prompt"])
    return Chat(row["id"], row["title"], persona, row["leaf_id"], row["created"], row["updated"], row["language"])


def _message(row: sqlite3.Row) -> Message:
    plain = ("content", "parent_id", "id", "created", "edit_of", "model", "error", "rating", "repair_of", "pick")
    return Message(
        role=Role(row["role"]),
        attachments=_attachments(row),
        finish_reason=row["finish_reason"] and FinishReason(row["finish_reason"]),
        act=row["act"] and DialogueAct(row["act"]),
        intent=row["intent"] and Intent(row["intent"]),
        stats=row["stats"] and ReplyStats(**json.loads(row["stats"])),
        notes=row["notes"] and ReplyNotes.read(json.loads(row["notes"])),
        translation=row["translation"] and Translated(**json.loads(row["translation"])),
        reasoning=row["reasoning"],
        **{column: row[column] for column in plain},
    )
