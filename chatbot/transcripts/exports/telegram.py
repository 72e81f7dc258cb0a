"""Telegram Desktop's result.json, of one chat or of a whole account."""

from collections.abc import Iterator, Mapping
from typing import Any

from chatbot.files.records import Record
from chatbot.transcripts.posts import Post, chat_of
from chatbot.transcripts.times import seconds_of

LISTS = ("chats", "left_chats")
Json = Mapping[str, Any]


def is_chat(fields: Json) -> bool:
    if any(isinstance(chats := fields.get(name), dict) and "list" in chats for name in LISTS):
        return True
    messages = fields.get("messages")
    first = messages[0] if isinstance(messages, list) and messages and isinstance(messages[0], dict) else {}
    sent = not first.keys().isdisjoint(("from", "from_id", "action", "text_entities"))
    return first.get("type") in ("message", "service") and "date" in first and sent


def read(record: Record) -> Iterator[Record]:
    if "messages" in record.fields:
        yield _chat(record.fields, record.place)
    chats = (chat for name in LISTS for chat in record.fields.get(name, {}).get("list", []))
    for number, chat in enumerate(chats, 1):
        yield _chat(chat, f"chat {number}")


def _chat(chat: Json, place: str) -> Record:
    posts = []
    for message in chat.get("messages", []):
        speaker = str(message.get("from") or message.get("from_id") or "Deleted account")
        text = _text(message.get("text") or "") if message.get("type") == "message" else ""
        created = seconds_of(message.get("date_unixtime") or message.get("date"), day_first=True)
        bot = chat.get("type") == "bot_chat" and speaker == chat.get("name")
        posts.append(Post(speaker, text, created, message.get("id"), bot))
    return chat_of(posts, place, chat.get("name"), chat.get("id"))


def _text(text: str | list[Any]) -> str:
    """A text with any formatting is a list of its runs."""
    return text if isinstance(text, str) else "".join(run if isinstance(run, str) else _run(run) for run in text)


def _run(run: Json) -> str:
    if run.get("type") == "pre":
        return f"```{run.get('language') or ''}\n{run['text']}\n```"
    if run.get("type") == "strikethrough":
        return f"~~{run['text']}~~"
    return f"{run['text']} ({run['href']})" if run.get("href") else str(run["text"])
