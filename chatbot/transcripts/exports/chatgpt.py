"""A conversation from ChatGPT's data export, with all its branches."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from chatbot.files.records import Record
from chatbot.transcripts.exports.branches import Item, branched
from chatbot.transcripts.shapes import unquoted
from chatbot.transcripts.transcript import read_content

# The app draws a link, a name or a widget for each mark. Its kind and its arguments are parted by U+E202.
MARK = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201")
OLDER_CITATION = re.compile(r" ?【[^【】†]{1,40}†[^【】]{0,200}】")
STRAY = re.compile("[\ue200-\ue206]")


def is_chat(fields: Mapping[str, Any]) -> bool:
    return "mapping" in fields and "messages" not in fields


def read(record: Record) -> Iterator[Record]:
    fields, nodes = record.fields, record.fields["mapping"]
    messages = {name: node["message"] for name, node in nodes.items() if node.get("message")}
    items = {name: _item(message) for name, message in messages.items()}
    chat = branched({name: node.get("parent") for name, node in nodes.items()}, items, fields.get("current_node"))
    about = {
        "id": fields.get("conversation_id") or fields.get("id"),
        "title": fields.get("title"),
        "created": fields.get("create_time"),
        "updated": fields.get("update_time"),
    }
    skipped = sum(not items[name] and _role(message) != "system" for name, message in messages.items())
    yield Record(about | chat, record.place, skipped=skipped)


def _role(message: Item) -> str | None:
    return (message.get("author") or {}).get("role")


def _item(message: Item) -> Item:
    """The message as it appeared on screen. Empty for tools and hidden context."""
    content, metadata = (message.get(key) or {} for key in ("content", "metadata"))
    if content.get("content_type") == "thoughts":
        thoughts = (thought.get("content") or thought.get("summary") for thought in content["thoughts"])
        return {"reasoning": "\n\n".join(filter(None, thoughts))}
    hidden = metadata.get("is_visually_hidden_from_conversation") or message.get("recipient") not in (None, "all")
    if hidden or (role := _role(message)) in (None, "tool"):
        return {}
    text = read_content(content.get("parts") or content.get("text") or "")
    if role == "assistant":
        text = without_marks(text)
    if not text.strip():
        return {}
    model = metadata.get("model_slug") if role == "assistant" else None
    return {"role": role, "content": text, "created": message.get("create_time"), "model": model}


def without_marks(text: str) -> str:
    """A name or a link keeps its words. Citations, pictures and widgets go."""
    plain = STRAY.sub("", MARK.sub(_words, OLDER_CITATION.sub("", text)))
    return text if plain == text else plain.strip()


def _words(mark: re.Match[str]) -> str:
    kind, *arguments = mark[2].split("\ue202")
    match kind, [unquoted(argument) for argument in arguments]:
        case _, [[_, str(name), *_], *_] if "entity" in kind or kind == "product":
            return mark[1] + name
        case "url" | "link", [str(label), str(address), *_] if address.startswith("http"):
            return f"{mark[1]}[{label}]({address})"
        case "url" | "link" | "link_title" | "video", [str(label), _, *_]:
            return mark[1] + label
    # The space stays where a word follows at once.
    return mark[1] if mark.string[mark.end() : mark.end() + 1].isalnum() else ""
