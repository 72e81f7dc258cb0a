"""A conversation from Claude's data export."""

from collections.abc import Iterator, Mapping
from typing import Any

from chatbot.files.records import Record
from chatbot.transcripts.exports.branches import Item, branched


def is_chat(fields: Mapping[str, Any]) -> bool:
    return "chat_messages" in fields and ("uuid" in fields or "name" in fields)


def read(record: Record) -> Iterator[Record]:
    fields = record.fields
    messages = {str(one.get("uuid") or number): one for number, one in enumerate(fields["chat_messages"])}
    # Older exports name no parents, and list the messages in order.
    above = dict(zip(messages, [None, *messages], strict=False))
    parents = {name: one.get("parent_message_uuid") or above[name] for name, one in messages.items()}
    items = {name: _item(one) for name, one in messages.items()}
    current = fields.get("current_leaf_message_uuid") or next(reversed(messages), None)
    about = {
        "id": fields.get("uuid"),
        "title": fields.get("name"),
        "created": fields.get("created_at"),
        "updated": fields.get("updated_at"),
    }
    skipped = sum(block.get("type") == "tool_result" for one in messages.values() for block in one.get("content") or [])
    yield Record(about | branched(parents, items, current), record.place, skipped=skipped)


def _item(message: Item) -> Item:
    """Where there are blocks, the message's own `text` is passed over: it has the thinking mixed into it."""
    blocks = message.get("content") or [{"type": "text", "text": message.get("text")}]
    texts = [text for block in blocks if (text := _shown(block))]
    thinking = "\n\n".join(block.get("thinking") or "" for block in blocks if block.get("type") == "thinking")
    attachments = [
        {"name": one.get("file_name"), "text": one["extracted_content"]}
        for one in message.get("attachments") or []
        if one.get("extracted_content")
    ]
    if not texts and not attachments:
        texts = [f"[{one.get('file_name') or 'attachment'}]" for one in message.get("files") or []]
    if not texts and not attachments:
        return {"reasoning": thinking}
    return {
        "role": message["sender"],
        "content": "\n\n".join(texts),
        "reasoning": thinking,
        "attachments": attachments,
        "created": message.get("created_at"),
    }


def _shown(block: Item) -> str:
    """An artifact is written as a call to a tool, but is part of the answer."""
    if block.get("type") == "tool_use" and block.get("name") == "artifacts":
        given = block.get("input") or {}
        text = str(given.get("content") or "").strip("\n")
        return f"````{given.get('language') or ''}\n{text}\n````" if text else ""
    return str(block.get("text") or "").strip() if block.get("type") in ("text", "voice_note") else ""
