"""What other tools call the parts of a conversation, in JSON and in tables. Earlier names outrank later ones."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

MESSAGES = ("messages", "conversations", "conversation")
ROLE = ("role", "speaker", "from", "author", "sender")
CONTENT = ("content", "text", "message", "utterance", "value", "body")
PROMPT = (
    "prompt",
    "question",
    "user_message",
    "user_input",
    "instruction",
    "query",
    "input",
    "message",
    "user",
    "human",
)
RESPONSE = (
    "response",
    "answer",
    "assistant",
    "assistant_message",
    "bot_response",
    "reply",
    "completion",
    "output",
    "bot",
)
EVIDENCE = ("evidence", "knowledge")
CONVERSATION_ID = tuple(
    noun + ending
    for ending in ("_id", "id", "-id", "")
    for noun in ("conversation", "conv", "chat", "dialogue", "dialog", "session", "thread")
)


def named(fields: Container[str], names: Sequence[str]) -> str | None:
    return next((name for name in names if name in fields), None)


def field(fields: Mapping[str, Any], names: Sequence[str]) -> Any:
    return None if (name := named(fields, names)) is None else fields[name]


def messages_of(record: Mapping[str, Any]) -> Any:
    """The record's own list, or else its prompt, with its system prompt before and its response after."""
    messages = field(record, MESSAGES)
    if messages is None and (prompt := field(record, PROMPT)) is not None:
        # Alpaca's shape gives the text to work on apart from the instruction.
        both = named(record, PROMPT) == "instruction" and record.get("input")
        messages = [{"role": "user", "content": f"{prompt}\n\n{record['input']}" if both else prompt}]
    if not isinstance(messages, list) or not messages:
        return messages
    # Outside ShareGPT's shape, "system" is as often the name of the model that replied.
    system = record.get("system" if "conversations" in record else "system_prompt")
    if isinstance(system, str) and system.strip() and not _says(messages[0], system):
        messages = [{"role": "system", "content": system}, *messages]
    # Beside a list of messages, an "answer" is the reference that a reply would be marked against.
    response = record.get("response") if named(record, MESSAGES) else field(record, RESPONSE)
    if response is not None and not _says(messages[-1], response, "assistant"):
        messages = [*messages, {"role": "assistant", "content": response}]
    return messages


def _says(message: object, content: object, role: str = "system") -> bool:
    return isinstance(message, dict) and (message.get("role"), message.get("content")) == (role, content)
