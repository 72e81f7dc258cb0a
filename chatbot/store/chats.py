"""Save and load chats, messages and drafts."""

import json
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from chatbot.errors import GriceError
from chatbot.messages import MEMORY, Chat, Draft, Message, Persona, Source, title_for
from chatbot.store import search
from chatbot.store.database import Database
from chatbot.store.drafts import Drafts
from chatbot.store.erasing import without_sources
from chatbot.store.rows import MESSAGES, RowReader, legible, to_column
from pragmatics.dialogue import encodable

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
)
LONGEST_MEMORY, MOST_MEMORIES = 500, 1000
SUMMARIES = "SELECT *, (SELECT count(*) FROM messages WHERE chat_id = chats.id) AS size FROM chats"


@dataclass(frozen=True)
class ChatSummary:
    chat: Chat
    message_count: int
    excerpt: str = ""
    message_id: str | None = None  # of a search's best match, on any branch; None if that is the title


@dataclass(frozen=True)
class StoredChat:
    """A chat and all its messages or, if it is `damaged`, what can be read of them, joined into a sound tree."""

    chat: Chat
    messages: list[Message]
    damaged: bool


class Store:
    """The chats in one database. With no path it lives in memory, which is what makes a chat private.

    With `rescue`, it is a read-only copy in memory of what is left in a damaged file.
    """

    def __init__(self, path: Path | None = None, *, rescue: bool = False) -> None:
        self._database = Database(path, rescue)
        self._run = self._database.run
        self._drafts = Drafts(self._database)
        self.path, self.private, self.read_only = path, path is None, self._database.read_only

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def transaction(self) -> AbstractContextManager[object]:
        """Make several writes happen together or not at all."""
        return self._database.writing()

    def check(self) -> None:
        """Raise a `DamagedFileError` now if reading a chat would later."""
        self._database.check()

    def _index(self, rowid: int, chat_id: str, text: str) -> None:
        with self._database.writing() as connection:
            search.index(connection, rowid, chat_id, encodable(text))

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
        return RowReader().chat(rows[0])

    def recent(self, limit: int | None = None) -> list[ChatSummary]:
        rows = self._run(f"{SUMMARIES} ORDER BY updated DESC, number DESC LIMIT ?", limit or -1)
        return [ChatSummary(RowReader().chat(row), row["size"]) for row in rows]

    def search(self, query: str, limit: int | None = None) -> list[ChatSummary]:
        """Chats that hold every word of `query`, the latest first."""
        with self._database.reading() as connection:
            places = search.find(connection, encodable(query))
        rows = self._run(
            f"{SUMMARIES} WHERE id IN (SELECT value FROM json_each(?)) ORDER BY updated DESC, number DESC LIMIT ?",
            *(json.dumps(list(places), default=legible), limit or -1),
        )
        return [
            ChatSummary(RowReader().chat(row), row["size"], *self._hit(places.get(row["id"]), query)) for row in rows
        ]

    def _hit(self, number: int | None, query: str) -> tuple[str, str | None]:
        for row in self._run(f"{MESSAGES} WHERE number = ?", number):
            message = RowReader().message(row)
            return search.excerpt(message.searchable, query), message.id
        return "", None

    def read(self, chat_id: str) -> StoredChat | None:
        """None if there is no such chat, as when another process has deleted it."""
        reader = RowReader()
        for row in self._run("SELECT * FROM chats WHERE id = ?", chat_id):
            chat = reader.chat(row)
            messages = reader.messages(self._run(f"{MESSAGES} WHERE chat_id = ? ORDER BY number", chat_id))
            if all(message.id != chat.leaf_id for message in messages):
                return StoredChat(replace(chat, leaf_id=messages[-1].id if messages else None), messages, True)
            return StoredChat(chat, messages, reader.damaged)
        return None

    def messages(self, chat_id: str) -> list[Message]:
        """Every branch, parents before their children, as far as they can be read."""
        stored = self.read(chat_id)
        return stored.messages if stored else []

    def save_messages(self, chat_id: str, messages: Iterable[Message]) -> None:
        with self.transaction():
            for message in messages:
                columns = {"chat_id": chat_id} | {name: to_column(value) for name, value in vars(message).items()}
                del columns["reasoning"]
                (row,) = self._run(
                    f"INSERT INTO messages ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
                    f" ON CONFLICT DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in CHANGEABLE)}"
                    " RETURNING number",
                    *columns.values(),
                )
                self._run("DELETE FROM reasoning WHERE message = ?", row["number"])
                if message.reasoning:
                    self._run("INSERT INTO reasoning (message, text) VALUES (?, ?)", row["number"], message.reasoning)
                if not message.unfinished:
                    self._index(row["number"], chat_id, message.searchable)

    def save_change(self, chat_id: str, old: Message, new: Message) -> None:
        """Write only what differs, since a reply changes at each token. At its end, it is saved whole."""
        changed = {name: value for name, value in vars(new).items() if value != getattr(old, name)}
        unindexed = {"content", "stats", "notes"} if new.unfinished else {"rating", "act", "intent", "pick", "notes"}
        saved = []
        if changed.keys() == {"reasoning"} and new.reasoning.startswith(old.reasoning):
            saved = self._run(
                "INSERT INTO reasoning (message, text) SELECT number, ? FROM messages WHERE chat_id = ? AND id = ?"
                " RETURNING 1",
                *(new.reasoning[len(old.reasoning) :], chat_id, new.id),
            )
        elif changed and changed.keys() <= unindexed:
            saved = self._run(
                f"UPDATE messages SET {', '.join(f'{name} = ?' for name in changed)} WHERE chat_id = ? AND id = ?"
                " RETURNING 1",
                *(*map(to_column, changed.values()), chat_id, new.id),
            )
        if not saved:
            self.save_messages(chat_id, [new])

    def save_draft(self, chat_id: str, draft: Draft) -> None:
        self._drafts.save(chat_id, draft)

    def draft(self, chat_id: str) -> Draft:
        return self._drafts.load(chat_id)

    def memories(self) -> list[Source]:
        """The oldest first. A memory's `place` is its id."""
        return [_memory(*row) for row in self._run("SELECT id, text FROM memories ORDER BY id")]

    def remember(self, text: str) -> Source:
        if not 0 < len(text := encodable(text).strip()) <= LONGEST_MEMORY:
            raise GriceError(f"A memory has 1 to {LONGEST_MEMORY} characters. Put more in a file for grice knowledge.")
        with self.transaction():
            kept = self.memories()
            if same := [memory for memory in kept if memory.text.casefold() == text.casefold()]:
                return same[0]
            if len(kept) >= MOST_MEMORIES:
                raise GriceError(f"There are {MOST_MEMORIES:,} memories already. Remove some with: grice memory remove")
            return _memory(*self._run("INSERT INTO memories (text) VALUES (?) RETURNING id, text", text)[0])

    def forget(self, *ids: str) -> list[Source]:
        """Remove memories, and every trace of their text from the database's files."""
        kept = {memory.place: memory for memory in self.memories()}
        if unknown := [one for one in ids if one not in kept]:
            raise GriceError(f"No memory has the id {unknown[0]}. See the ids with: grice memory list")
        with self.transaction():
            self._run("DELETE FROM memories WHERE id IN (SELECT value FROM json_each(?))", json.dumps([*map(int, ids)]))
            self._erase(lambda source: source in [kept[one] for one in ids])
        self._database.scrub()
        return [kept[one] for one in dict.fromkeys(ids)]

    def erase(self, is_gone: Callable[[Source], bool]) -> int:
        """Blank the replies that quote these sources. Returns how many messages that changed."""
        with self.transaction():
            count = self._erase(is_gone)
        if count:
            self._database.scrub()
        return count

    def _erase(self, is_gone: Callable[[Source], bool]) -> int:
        count = 0
        for (chat_id,) in self._run("""SELECT DISTINCT chat_id FROM messages WHERE instr(notes, '"origin"')"""):
            stored = self.read(chat_id)
            if stored and (changed := without_sources(stored.messages, is_gone)):
                self.save_messages(chat_id, changed)
                if changed[0].id == stored.messages[0].id and stored.chat.title == title_for(stored.messages[0]):
                    self.rename(chat_id, title_for(changed[0]))
                count += len(changed)
        return count


def _memory(number: int, text: object) -> Source:
    return Source(MEMORY, str(number), legible(text), MEMORY)
