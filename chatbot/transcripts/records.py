"""A chat as one JSON object. `messages` is the branch in view, and `branches` holds the rest."""

import time
from dataclasses import asdict, fields, replace
from typing import Any

from chatbot.conversation import Conversation
from chatbot.messages import (
    Attachment,
    Chat,
    FinishReason,
    Message,
    Persona,
    ReplyNotes,
    ReplyStats,
    Translated,
    new_id,
)
from chatbot.transcripts import shapes
from chatbot.transcripts.cast import TOOLS
from chatbot.transcripts.transcript import MalformedError, Transcript, read_content, read_role, read_time, write_time
from pragmatics import DialogueAct, Intent, Role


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
    details = {key: value for key, value in asdict(message).items() if value}
    return {"role": message.role, "content": message.content} | details | {"created": write_time(message.created)}


def from_record(record: Any) -> Transcript:
    record = _object(record, "a conversation")
    shown, others = shapes.messages_of(record), record.get("branches") or []
    if not isinstance(shown, list) or not shown or not isinstance(others, list):
        raise MalformedError('a conversation needs a list of "messages"')
    created = read_time(record.get("created"), time.time())
    spoken = [item for item in (_object(item, "a message") for item in shown) if not _of_tool(item)]
    if not spoken:
        raise MalformedError("a conversation has only tools' messages")
    messages: dict[str, Message] = {}
    leaf = None
    for item in spoken:
        message = replace(_message(item, created), parent_id=leaf)
        leaf = new_id() if message.id in messages else message.id
        messages[leaf] = replace(message, id=leaf)
    for item in others:
        message = _message(_object(item, "a message"), created)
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
    source_id = shapes.field(record, ("id", "conversation_id"))
    evidence = _evidence(shapes.field(record, shapes.EVIDENCE))
    return Transcript(chat, _in_order(list(messages.values())), source_id, len(shown) - len(spoken), evidence=evidence)


def _evidence(value: object) -> str:
    texts = [] if value is None else value if isinstance(value, list) else [value]
    texts = [text.get("text", text.get("content")) if isinstance(text, dict) else text for text in texts]
    try:
        return "\n\n".join(filter(str.strip, map(read_content, texts)))
    except MalformedError as error:
        raise MalformedError("its evidence is neither text nor a list of texts") from error


def _in_order(messages: list[Message]) -> list[Message]:
    """Parents first, and alternatives in the order they were written."""
    depths: dict[str | None, int] = {None: 0}
    for message in messages:
        depths[message.id] = depths[message.parent_id] + 1
    return sorted(messages, key=lambda message: (depths[message.id], message.created))


def _of_tool(item: dict[str, Any]) -> bool:
    only_calls = (item.get("tool_calls") or item.get("function_call")) and not item.get("content")
    return bool(only_calls) or str(shapes.field(item, shapes.ROLE)).lower() in TOOLS


def _object(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise MalformedError(f"{what} is not a JSON object")
    return {key.strip().lower(): item for key, item in value.items()}


def _text(item: Any, key: str) -> str | None:
    return None if item.get(key) in (None, "") else str(item[key])


def _message(item: dict[str, Any], created: float) -> Message:
    role = read_role(shapes.field(item, shapes.ROLE))
    reason = next((reason for reason in FinishReason if reason == item.get("finish_reason")), FinishReason.STOP)
    attachments = item.get("attachments") or []
    if not isinstance(attachments, list) or not all(isinstance(one, dict) and "text" in one for one in attachments):
        raise MalformedError('a message\'s attachments are not a list of objects with "name" and "text"')
    return Message(
        role,
        read_content(shapes.field(item, shapes.CONTENT)),
        _text(item, "parent_id"),
        _text(item, "id") or new_id(),
        read_time(item.get("created"), created),
        tuple(Attachment(_text(one, "name") or "file", read_content(one["text"])) for one in attachments),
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
        reasoning if isinstance(reasoning := item.get("reasoning"), str) else "",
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
