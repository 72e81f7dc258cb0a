"""Copy the chats and messages that can still be reached in a database file with damaged pages."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from chatbot.messages import Persona
from chatbot.store import search
from chatbot.store.connections import connect_read_only
from chatbot.store.rows import MESSAGES, RowReader, legible
from chatbot.store.schema import CHAT_TABLES

# A table is taken to have ended after this many unreadable rows, or as many as the file could hold.
LONGEST_GAP, SMALLEST_ROW = 100_000, 50
UNREADABLE = "\ufffd".encode()  # as bytes, which no column holds, so that it is read as damage


def copy_surviving(path: Path, copy: sqlite3.Connection) -> None:
    """`copy` is empty, and of the latest version. Messages whose chat is lost get a new one."""
    gap = min(LONGEST_GAP, path.stat().st_size // SMALLEST_ROW)
    copy.execute("PRAGMA foreign_keys = OFF")
    with closing(connect_read_only(path)) as source:
        source.execute("PRAGMA writable_schema = ON")  # which has SQLite read a file that was cut short
        present = {row["name"] for row in source.execute("SELECT name FROM sqlite_master")}
        for table in filter(present.__contains__, CHAT_TABLES):
            for row in _surviving(source, table, gap):
                row |= {key: legible(row[key]) for key in ("id", "chat_id") if key in row}
                marks = ", ".join("?" * len(row))
                copy.execute(f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])
    copy.execute(
        "INSERT INTO chats (id, title, persona, system_prompt, created, updated)"
        " SELECT chat_id, 'Untitled', ?, '', min(created), max(created) FROM messages"
        " WHERE chat_id NOT IN (SELECT id FROM chats) GROUP BY chat_id",
        (Persona().name,),
    )
    for chat in copy.execute("SELECT * FROM chats"):
        search.index(copy, -chat["number"], chat["id"], legible(chat["title"]))
    for message in copy.execute(MESSAGES):
        search.index(copy, message["number"], message["chat_id"], RowReader().message(message).searchable)


def _surviving(source: sqlite3.Connection, table: str, gap: int) -> Iterator[dict[str, object]]:
    """A scan ends at a damaged page, so it is begun again at each later row."""
    columns = [column["name"] for column in source.execute(f"PRAGMA table_info({table})")]
    number = last_read = 0
    while number - last_read < gap:
        try:
            for row in source.execute(f"SELECT * FROM {table} WHERE number > ? ORDER BY number", (number,)):
                number = last_read = max(number, row["number"])
                yield dict(row)
            return
        except sqlite3.DatabaseError:
            number += 1
            if _value(source, table, "number", number) == number:
                last_read = number
                yield {column: _value(source, table, column, number) for column in columns}


def _value(source: sqlite3.Connection, table: str, column: str, number: int) -> object:
    """A long row spans pages, and may have lost only some of its values."""
    with suppress(sqlite3.DatabaseError):
        for (value,) in source.execute(f"SELECT {column} FROM {table} WHERE number = ?", (number,)):
            return value
    return UNREADABLE
