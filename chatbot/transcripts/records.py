"""A chat as one JSON object. `messages` is the branch in view, and `branches` holds the rest."""

import re
import time
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from chatbot.chat.conversation import Conversation
from chatbot.messages import (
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
from chatbot.transcripts import shapes
from chatbot.transcripts.dialogue import Said, evidence_of, messages_of, read_message
from chatbot.transcripts.times import read_time, write_time
from chatbot.transcripts.transcript import MalformedError, Transcript
from pragmatics import DialogueAct, Intent, Role

CREATED = ("created", "created_at", "timestamp")
THINKING = re.compile(r"(?s)\s*<think>(.*?)</think>\s*")


def chat_record(chat: Chat) -> dict[str, Any]:
    return {
        "id": chat.id,
        "title": chat.title,
        "created": write_time(chat.created),
        "updated": write_time(chat.updated),
    }


def to_record(conversation: Conversation) -> dict[str, Any]:
    shown = conversation.messages
    in_view = {message.id for message in shown}
    return chat_record(conversation.chat) | {
        "persona": asdict(conversation.chat.persona),
        **({"chat_language": conversation.chat.language} if conversation.chat.language else {}),
        "messages": [_message_record(message) for message in shown],
        "branches": [_message_record(message) for message in conversation.tree if message.id not in in_view],
    }


def _message_record(message: Message) -> dict[str, Any]:
    details = {key: value for key, value in as_record(message).items() if value}
    return {"role": message.role, "content": message.content} | details | {"created": write_time(message.created)}


def from_record(record: Mapping[str, Any]) -> Transcript:
    shown, others = messages_of(record), record.get("branches")
    created = read_time(shapes.filled(record, CREATED), time.time())
    spoken = [said for said in shown if said.text or not said.tool]
    if shown and not spoken:
        raise MalformedError("a conversation has only tools' messages")
    messages: dict[str, Message] = {}
    leaf = None
    for said in spoken:
        message = replace(_message(said, created), parent_id=leaf)
        leaf = new_id() if message.id in messages else message.id
        messages[leaf] = replace(message, id=leaf)
    for item in others if isinstance(others, list) else []:
        message = _message(read_message(item), created)
        if message.id in messages or (message.parent_id and message.parent_id not in messages):
            raise MalformedError(f"the branch message {message.id} repeats an id or follows no message")
        messages[message.id] = message
    persona = record.get("persona") if isinstance(record.get("persona"), dict) else {}
    chat = Chat(
        title=_text(record, "title") or "",
        persona=Persona(_text(persona, "name") or "default", _text(persona, "prompt") or ""),
        leaf_id=leaf,
        created=created,
        updated=read_time(record.get("updated"), created),
        language=_text(record, "chat_language") or "",
    )
    in_order, skipped = _in_order(list(messages.values())), len(shown) - len(spoken)
    return Transcript(chat, in_order, source_id(record), skipped, evidence=evidence_of(record))


def source_id(record: Mapping[str, Any]) -> object:
    ids = (record.get(name) for name in ("id", "conversation_id", "custom_id", "ticket_id"))
    return next((one for one in ids if one not in (None, "")), None)


def _in_order(messages: list[Message]) -> list[Message]:
    """Parents first, and alternatives in the order they were written."""
    depths: dict[str | None, int] = {None: 0}
    for message in messages:
        depths[message.id] = depths[message.parent_id] + 1
    return sorted(messages, key=lambda message: (depths[message.id], message.created))


def _text(item: Any, key: str) -> str | None:
    return None if item.get(key) in (None, "") else str(item[key])


def _message(said: Said, created: float) -> Message:
    item, role, text, reasoning = said.fields, said.role, said.text, said.reasoning
    # Grice's own records name each message's parent, and have set its thinking apart already.
    if role is Role.ASSISTANT and "parent_id" not in item and (thinking := THINKING.match(text)):
        text, reasoning = text[thinking.end() :], reasoning or thinking[1].strip()
    reason = next((reason for reason in FinishReason if reason == item.get("finish_reason")), FinishReason.STOP)
    return Message(
        role,
        text,
        _text(item, "parent_id"),
        _text(item, "id") or new_id(),
        read_time(shapes.filled(item, CREATED), created),
        said.attachments,
        _text(item, "edit_of"),
        _text(item, "model"),
        None if role is not Role.ASSISTANT or ("stats" in item and "finish_reason" not in item) else reason,
        _text(item, "error"),
        _stats(item.get("stats")),
        int(item["rating"]) if item.get("rating") in (1, -1) else 0,
        next((act for act in DialogueAct if act == item.get("act")), None),
        next((intent for intent in Intent if intent == item.get("intent")), None),
        _notes(item.get("notes")),
        _text(item, "repair_of"),
        int(item["pick"]) if item.get("pick") in (1, -1) else 0,
        _translation(item.get("translation")),
        reasoning,
    )


def _translation(value: Any) -> Translated | None:
    match value:
        case {"language": str(language), "text": str(text), "model": str(model), "doubtful": int(doubtful)}:
            return Translated(language, text, model, doubtful)
    return None


def _notes(value: Any) -> ReplyNotes | None:
    """Another program's field of the same name is left out."""
    try:
        return ReplyNotes.read(value) if "moves" in value else None
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        return None


def _stats(value: Any) -> ReplyStats | None:
    if not isinstance(value, dict):
        return None
    numbers = {}
    for field in fields(ReplyStats):
        number = value.get(field.name)
        if isinstance(number, int if field.type is int else int | float) and 0 <= number < 2**31:
            numbers[field.name] = number
    return ReplyStats(**numbers)
