"""A conversation from ChatGPT's data export, with all its branches."""

import time
from collections import defaultdict
from typing import Any

from chatbot.messages import Chat, FinishReason, Message
from chatbot.transcripts.transcript import MalformedError, Transcript, read_content, read_role, read_time
from pragmatics import Role


def from_chatgpt(record: dict[str, Any]) -> Transcript:
    try:
        return _read(record)
    except (AttributeError, TypeError) as error:
        raise MalformedError("a conversation is not laid out as ChatGPT exports them") from error


def _read(record: dict[str, Any]) -> Transcript:
    nodes = record["mapping"]
    created = read_time(record.get("create_time"), time.time())
    children: defaultdict[str | None, list[str]] = defaultdict(list)
    for node_id, node in nodes.items():
        children[node.get("parent") if node.get("parent") in nodes else None].append(node_id)
    messages: list[Message] = []
    skipped = 0
    # Nodes that are left out hand their children to the nearest message above them.
    nearest: dict[str, str | None] = {}
    waiting: list[tuple[str, str | None]] = [(root, None) for root in children[None]]
    for node_id, parent_id in waiting:
        item = nodes[node_id].get("message") or {}
        if message := _message(item, node_id, parent_id, created):
            messages.append(message)
        elif item and item.get("author", {}).get("role") != "system":
            skipped += 1
        nearest[node_id] = node_id if message else parent_id
        waiting += [(child, nearest[node_id]) for child in children[node_id]]
    leaf = nearest.get(record.get("current_node", "")) or (messages[-1].id if messages else None)
    updated = read_time(record.get("update_time"), created)
    chat = Chat(title=str(record.get("title") or ""), leaf_id=leaf, created=created, updated=updated)
    return Transcript(chat, messages, record.get("conversation_id") or record.get("id"), skipped)


def _message(item: dict[str, Any], node_id: str, parent_id: str | None, created: float) -> Message | None:
    """The message as it appeared on screen, or None for tools, reasoning and hidden context."""
    author, content, metadata = (item.get(key) or {} for key in ("author", "content", "metadata"))
    hidden = metadata.get("is_visually_hidden_from_conversation") or item.get("recipient") not in (None, "all")
    if hidden or author.get("role") in (None, "tool"):
        return None
    text = read_content(content.get("parts") or content.get("text") or "")
    if not text.strip():
        return None
    role = read_role(author["role"])
    replied = role is Role.ASSISTANT
    return Message(
        role,
        text,
        parent_id,
        node_id,
        read_time(item.get("create_time"), created),
        model=str(metadata["model_slug"]) if replied and metadata.get("model_slug") else None,
        finish_reason=FinishReason.STOP if replied else None,
    )
