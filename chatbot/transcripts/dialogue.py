"""The messages in a record, whichever shape it has. Analysis, import and training all read them from here."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from chatbot.files.records import fields_of
from chatbot.messages import Attachment
from chatbot.transcripts import shapes
from chatbot.transcripts.cast import TOOLS
from chatbot.transcripts.transcript import MalformedError, read_content, read_role
from pragmatics import Role

MESSAGE_LIST = re.compile(r'(?i)\s*\[\s*\{\s*"(content"|(role|from)"\s*:\s*"(system|user|human|assistant|gpt)")')
TURN_LABEL = re.compile(r"\n\n(Human|Assistant): ")  # the transcripts of Anthropic's preference data
TOOL_KIND = re.compile(r"\w*(tool_use|tool_result|_call|_call_output)")
THINKING_KINDS = ("thinking", "reasoning", "redacted_thinking")
MODEL_NAME = re.compile(r"[\w./:-]*[\w]|[\w./:-]*\d[\w./:-]*( \w+){1,2}|\w+ \d[\w.]*( \w+)?", re.ASCII)


@dataclass(frozen=True)
class Said:
    """`tool` names the field that holds a tool's call or result, which is not in `text`. `fields` has the rest."""

    role: Role
    text: str
    reasoning: str = ""
    tool: str = ""
    fields: Mapping[str, Any] = field(default_factory=dict)

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        """Those that come with their text. Other programs list only their addresses."""
        files = self.fields.get("attachments")
        return tuple(
            Attachment(
                str(one.get("name") or "file"), one["text"], _counts(one.get("pages")), _counts(one.get("times"))
            )
            for one in (files if isinstance(files, list) else [])
            if isinstance(one, dict) and isinstance(one.get("text"), str)
        )


def is_empty_chat(record: Mapping[str, Any]) -> bool:
    """An export's chat in which nothing was said is no fault."""
    return record.get("messages") == [] and "title" in record


def messages_of(record: Mapping[str, Any]) -> list[Said]:
    if is_empty_chat(record):
        return []
    prompt = asked_in(record)
    response = response_of(record)
    repeated = [(one.role, one.text) for one in prompt[-1:]] == [(one.role, one.text) for one in response]
    return prompt if repeated else prompt + response


def asked_in(record: Mapping[str, Any]) -> list[Said]:
    """Its own list of messages, or else its question. Its system prompt and its history come first."""
    listed = [name for name in shapes.MESSAGES if _holds_messages(record.get(name))]
    if listed:
        return with_opening(record, read_messages(record[listed[0]]))
    if (name := shapes.prompt_field(record)) is None:
        fields = shapes.list_fields(record)
        if other := shapes.named(record, shapes.MESSAGES):
            raise MalformedError(f'its "{other}" is not a list of messages (its fields are {fields})')
        raise MalformedError(f"it has no prompt, only {fields}. {shapes.REMEDY}")
    # A set that mixes sources leaves empty the columns that a row does not use.
    if (question := shapes.filled(record, (name, *shapes.PROMPT[: -len(shapes.ASKER)]))) is None:
        raise MalformedError(f"its {name} is empty")
    *earlier, last = read_messages(question, Role.USER)
    # Alpaca, Dolly and sets of questions give the text to work on apart from what is asked.
    given = record.get("input") if not shapes.is_blank(record.get("instruction")) else None
    for extra in (given, _context(record)):
        if isinstance(extra, str) and extra.strip() and not (len(extra.split()) > 3 and extra.strip() in last.text):
            last = replace(last, text=f"{last.text.rstrip()}\n\n{extra}")
    return with_opening(record, [*earlier, last])


def response_of(record: Mapping[str, Any]) -> list[Said]:
    # Beside a list of messages, an "answer" is the reference that a reply would be marked against.
    listed = any(_holds_messages(record.get(name)) for name in shapes.MESSAGES)
    names = ("response", "completion", "output", "reply") if listed else (*shapes.RESPONSE, "target")
    response = shapes.filled(record, names)
    if response is None and (response := shapes.field(record, names)) != "":
        return []
    if isinstance(response, str):  # and only text, even if it looks like a list of messages
        beside = ("weight", "tool_calls", "function_call", *shapes.REASONING)
        return [read_message({name: record.get(name) for name in beside} | {"content": response}, Role.ASSISTANT)]
    return read_messages(response, Role.ASSISTANT)


def with_opening(record: Mapping[str, Any], messages: list[Said]) -> list[Said]:
    """After the record's system prompt and history."""
    system = list(itertools.takewhile(lambda one: one.role is Role.SYSTEM, messages))
    messages = messages[len(system) :]
    if not system and (prompt := _system_prompt(record)):
        system = [Said(Role.SYSTEM, prompt)]
    return [*system, *_history(record), *messages]


def _system_prompt(record: Mapping[str, Any]) -> str:
    prompt = shapes.filled(record, ("system_prompt", "system"))
    # Outside ShareGPT's shape, "system" is as often the name of the model that replied.
    may_be_name = "conversations" not in record and shapes.is_blank(record.get("system_prompt"))
    if isinstance(prompt, str) and may_be_name and MODEL_NAME.fullmatch(prompt[:80]):
        return ""
    return read_content(prompt) if isinstance(prompt, str | list) else ""


def _history(record: Mapping[str, Any]) -> list[Said]:
    history = shapes.unquoted(shapes.filled(record, shapes.HISTORY))
    if history is None and _is_messages(record.get("context")):
        history = record["context"]
    if shapes.is_blank(history):
        return []
    if _holds_messages(history) and (isinstance(history, str) or _is_messages(history)):
        return read_messages(history)
    if isinstance(history, list) and all(isinstance(pair, dict) for pair in history):
        return [said for pair in history for said in messages_of(fields_of(pair))]
    if isinstance(history, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in history):
        sides = (Role.USER, Role.ASSISTANT)
        return [Said(role, read_content(text)) for pair in history for role, text in zip(sides, pair, strict=True)]
    name = shapes.named(record, shapes.HISTORY)
    raise MalformedError(f"its {name} is neither a list of messages nor a list of [question, reply] pairs")


def _context(record: Mapping[str, Any]) -> str:
    context = record.get("context")
    texts: list[Any] = context if isinstance(context, list) else [context]
    return "\n\n".join(texts).strip() if all(isinstance(text, str) for text in texts) else ""


def evidence_of(record: Mapping[str, Any]) -> str:
    if (value := shapes.filled(record, shapes.EVIDENCE)) is None:
        return _context(record)
    texts = value if isinstance(value, list) else [value]
    texts = [text.get("text", text.get("content")) if isinstance(text, dict) else text for text in texts]
    try:
        return "\n\n".join(filter(str.strip, map(read_content, texts)))
    except MalformedError as error:
        raise MalformedError("its evidence is neither text nor a list of texts") from error


def _holds_messages(value: object) -> bool:
    if isinstance(value, str):
        return bool(MESSAGE_LIST.match(value) or TURN_LABEL.match(value))
    return isinstance(value, list) and bool(value)


def _is_messages(value: object) -> bool:
    """As against the parts of one message, or exchanges."""
    items = [fields_of(item) for item in value if isinstance(item, dict)] if isinstance(value, list) else []
    return any((shapes.speaker_of(item) and shapes.named(item, shapes.CONTENT)) or _tool_of(item) for item in items)


def read_messages(value: object, role: Role | None = None) -> list[Said]:
    """From a list of messages, such a list as text, or one message, which `role` said unless it names another."""
    if isinstance(value, str) and MESSAGE_LIST.match(value):
        if isinstance(value := shapes.unquoted(value), str):
            raise MalformedError("its messages are not valid JSON")
    elif isinstance(value, str) and TURN_LABEL.match(value):
        parts = TURN_LABEL.split(value.rstrip().removesuffix("\n\nAssistant:"))[1:]
        return [Said(read_role(name), text.strip()) for name, text in zip(parts[::2], parts[1::2], strict=True)]
    if isinstance(value, list) and (role is None or _is_messages(value)):
        return [read_message(item) for item in value]
    return [read_message(value if isinstance(value, dict) else {"content": value}, role)]


def read_message(item: object, role: Role | None = None) -> Said:
    if not isinstance(item, dict):
        raise MalformedError("a message is not an object with a role and a content")
    fields = fields_of(item)
    speaker, tool = shapes.speaker_of(fields), _tool_of(fields)
    if tool and (not speaker or speaker.lower() in TOOLS):
        return Said(Role.ASSISTANT, "", tool=tool)
    if not speaker and role is None:
        raise MalformedError(f"a message has no role, only {shapes.list_fields(fields)}")
    content = shapes.field(fields, shapes.CONTENT)
    if content is None:
        content = fields.get("refusal") or ("" if tool else None)
    thoughts = [text for name in shapes.REASONING if isinstance(text := fields.get(name), str)][:1]
    if isinstance(content, list):
        kinds = list(map(_kind_of, content))
        parts = list(zip(kinds, content, strict=True))
        tool = tool or next(filter(TOOL_KIND.fullmatch, kinds), "")
        thoughts += [thinking_of(part) for kind, part in parts if kind in THINKING_KINDS]
        content = [part for kind, part in parts if kind not in THINKING_KINDS and not TOOL_KIND.fullmatch(kind)]
    if content is None:
        raise MalformedError(f"a message has no text as its content (its fields are {shapes.list_fields(fields)})")
    reasoning = "\n\n".join(filter(None, thoughts))
    return Said(role if role and not speaker else read_role(speaker), read_content(content), reasoning, tool, fields)


def _kind_of(part: object) -> str:
    """Gemini's parts have a flag instead of a type."""
    return ("thinking" if part.get("thought") is True else str(part.get("type"))) if isinstance(part, dict) else ""


def thinking_of(part: Mapping[str, Any]) -> str:
    return read_content(shapes.filled(part, ("thinking", "text", "content", "summary")) or "")


def _tool_of(fields: Mapping[str, Any]) -> str:
    if (speaker := shapes.speaker_of(fields).lower()) in TOOLS:
        return speaker
    if TOOL_KIND.fullmatch(kind := str(fields.get("type"))) and not speaker:
        return kind
    return next((name for name in ("tool_calls", "function_call") if shapes.unquoted(fields.get(name))), "")


def _counts(value: object) -> tuple[int, ...]:
    """Another program's field of the same name is left out."""
    return tuple(value) if isinstance(value, list) and all(type(one) is int and one >= 0 for one in value) else ()
