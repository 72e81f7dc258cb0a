"""Find chats by any piece of their text, whatever its case, accents, punctuation or script."""

import sqlite3
import unicodedata

TRIGRAM = 3
EXCERPT_BEFORE, EXCERPT_LENGTH = 24, 90
ACCENTS = dict.fromkeys([0, *range(0x300, 0x370)])  # NUL would end the text for SQLite


def fold(text: str) -> str:
    return unicodedata.normalize("NFKD", text).casefold().translate(ACCENTS)


def index(connection: sqlite3.Connection, rowid: int, chat_id: str, text: str) -> None:
    connection.execute(
        "INSERT OR REPLACE INTO search (rowid, chat_id, text) VALUES (?, ?, ?)", (rowid, chat_id, fold(text))
    )


def find(connection: sqlite3.Connection, query: str) -> dict[str, int]:
    """The chats that hold every word, each with the rowid of a place that holds the longest."""
    found: dict[str, int] | None = None
    for word in words(query):
        places = _places(connection, word)
        found = places if found is None else {chat: rowid for chat, rowid in found.items() if chat in places}
    return found or {}


def words(query: str) -> list[str]:
    return sorted(fold(query).split(), key=len, reverse=True)


def _places(connection: sqlite3.Connection, word: str) -> dict[str, int]:
    if len(word) >= TRIGRAM:
        condition, value = "text MATCH ?", '"' + word.replace('"', '""') + '"'
    else:
        condition, value = "instr(text, ?)", word
    places = dict(
        connection.execute(f"SELECT chat_id, max(rowid) FROM search WHERE {condition} GROUP BY chat_id", (value,))
    )
    # A reply is indexed when it ends, since indexing it at every token would take quadratic time.
    unfinished = connection.execute(
        "SELECT chat_id, number, content FROM messages WHERE role = 'assistant' AND finish_reason IS NULL"
    )
    return places | {chat: number for chat, number, content in unfinished if word in fold(content)}


def excerpt(text: str, word: str) -> str:
    line = next((line for line in text.splitlines() if word in fold(line)), "")
    line = " ".join(line.split())
    start = max(0, fold(line).find(word) - EXCERPT_BEFORE)
    end = start + EXCERPT_LENGTH
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
