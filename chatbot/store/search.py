"""Find chats by any piece of their text, whatever its case, accents, punctuation or script."""

import sqlite3
import unicodedata
from collections import Counter, defaultdict

from chatbot.store.rows import legible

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
    """The chats that hold every word, each with the rowid of its best match: the latest that holds the most terms."""
    words = fold(query).split()
    places = {term: _places(connection, term) for term in _terms(query)}
    chats = set.intersection(*(set(places[word].values()) for word in words)) if words else set()
    scores: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for holding in places.values():
        for rowid, chat in holding.items():
            if chat in chats:
                scores[chat][rowid] += 1
    return {chat: max(zip(score.values(), score, strict=True))[1] for chat, score in scores.items()}


def _terms(query: str) -> list[str]:
    """The whole phrase and then its words, the longest first."""
    words = fold(query).split()
    return list(dict.fromkeys([" ".join(words), *sorted(words, key=len, reverse=True)])) if words else []


def _places(connection: sqlite3.Connection, term: str) -> dict[int, str]:
    """The rowids that hold the term, each with its chat."""
    if len(term) >= TRIGRAM:
        condition, value = "text MATCH ?", '"' + term.replace('"', '""') + '"'
    else:
        condition, value = "instr(text, ?)", term
    places = dict(connection.execute(f"SELECT rowid, chat_id FROM search WHERE {condition}", (value,)))
    # A reply is indexed when it ends, since indexing it at every token would take quadratic time.
    unfinished = connection.execute(
        "SELECT chat_id, number, content FROM messages WHERE role = 'assistant' AND finish_reason IS NULL"
    )
    return places | {number: chat for chat, number, content in unfinished if term in fold(legible(content))}


def excerpt(text: str, query: str) -> str:
    """The words around the longest term of the query that the text holds."""
    lines = ((line, term) for term in _terms(query) for line in text.splitlines() if term in fold(line))
    line, term = next(lines, ("", ""))
    line = " ".join(line.split())
    start = max(0, fold(line).find(term) - EXCERPT_BEFORE)
    end = start + EXCERPT_LENGTH
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
