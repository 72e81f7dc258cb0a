"""What other tools call the parts of a conversation, in JSON and in tables. Earlier names outrank later ones."""

import json
import re
from collections.abc import Collection, Container, Mapping, Sequence
from typing import Any

from chatbot.transcripts.cast import PLAIN, SENDERS, TOOLS


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _joined(stems: str, endings: str) -> tuple[str, ...]:
    return tuple(stem + joint + end for end in endings.split() for stem in stems.split() for joint in ("_", "", "-"))


MESSAGES = _names("messages conversations conversation")
OTHER_MESSAGES = _names("turns comments utterances dialog dialogue chat chat_messages transcript")
HISTORY = _names("history chat_history conversation_history")
SPEAKER = (
    "role",
    *_joined("speaker author sender actor", "role type"),
    *_names("speaker from author sender who participant direction"),
    *_joined("speaker from author sender user", "name id email"),
    *_names("user created_by sent_by user_role user_type"),
)
FLAGS = {"is_bot": "assistant", "is_agent": "assistant", "is_user": "user", "is_customer": "user", "inbound": "user"}
CONTENT = (
    *_names("content text message utterance value body parts comment msg"),
    *_joined("message comment", "text body content"),
)
REASONING = _names("reasoning reasoning_content thinking")
# These name a side, so their column may hold what it said, or who it was.
ASKER, ANSWERER = _names("user human customer"), _names("assistant bot agent")
PROMPT = (
    *_names("prompt question user_message user_input instruction query input message"),
    *_joined("user human customer prompt question input", "message text query question prompt"),
    *_names("request request_body"),
    *ASKER,
)
RESPONSE = (
    *_names("response answer assistant assistant_message bot_response reply completion output bot"),
    *_joined("assistant bot agent ai model response answer output", "message text response reply output"),
    *_names("response_body resolution agent"),
)
EVIDENCE = _names("evidence knowledge contexts retrieved_contexts")
_CONVERSATION = "conversation conv chat dialogue dialog session thread ticket case"
CONVERSATION_ID = (
    *_joined(_CONVERSATION, "id"),
    *_names(_CONVERSATION),
    *_joined(_CONVERSATION, "number no # key ref uuid"),
    *_joined("issue incident", "id key number"),
    *_joined("call interaction channel", "id"),
)
TURN = ("turn", *_joined("turn message", "index number no"), "turn_id", "seq", "sequence", "position")
MESSAGE_ID = (*_joined("message comment msg", "id"), "id")
TIME = re.compile(
    r"((message|comment|event)_?)?"
    r"(timestamp|ts|date|time|date[_/]?time|when|sent|created|posted|received)(_?(at|on|date|time))?"
    r"(_\(?(utc|gmt|local|iso|unix|epoch|[cemp][esd]{0,2}t)\)?)?|timestamp_ms"
)
CHANGED = re.compile(r"(last_?)?(updated|modified|logged)(_?(at|on|date|time))?$")  # for want of any other time
BESIDE_A_PROMPT = {"", "id", "prompt", "question", "system_prompt", "context", *CONVERSATION_ID, *EVIDENCE}
REMEDY = "Name the fields role and content, or prompt and response"
LISTED = 12  # fields, in a message


def named(fields: Container[str], names: Sequence[str]) -> str | None:
    return next((name for name in names if name in fields), None)


def field(fields: Mapping[str, Any], names: Sequence[str]) -> Any:
    return None if (name := named(fields, names)) is None else fields[name]


def is_blank(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def filled(fields: Mapping[str, Any], names: Sequence[str]) -> Any:
    """The first of these fields that is filled in, or None."""
    return next((fields[name] for name in names if name in fields and not is_blank(fields[name])), None)


def unquoted(value: Any) -> Any:
    """A list or an object that a table's cell, or a log, holds as JSON. Anything else is given back."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def prompt_field(fields: Container[str]) -> str | None:
    """Beside a response, a plain `text` is what it answers. `user` is the prompt only if nothing else can be."""
    beside = CONTENT if named(fields, (*RESPONSE, "chosen")) else ()
    return named(fields, PROMPT[: -len(ASKER)]) or named(fields, beside) or named(fields, ASKER)


def speaker_of(fields: Mapping[str, Any]) -> str:
    """The role, if any field gives one, and otherwise the name or the id."""
    names = []
    for value in (fields[name] for name in SPEAKER if name in fields):
        given = [value.get(key) for key in ("role", "type", "name", "id")] if isinstance(value, dict) else [value]
        names += [str(one).strip() for one in given if not is_blank(one)]
    if role := next((name for name in names if name.lower() in SENDERS or name.lower() in TOOLS), None):
        return role
    for flag, side in FLAGS.items():
        value = str(fields[flag]).strip().lower() if flag in fields else ""
        if value in ("true", "1", "yes"):
            return side
        if value in ("false", "0", "no") and not (flag == "is_bot" and names):  # people may answer each other
            return "user" if side == "assistant" else "assistant"
    kind = str(fields.get("type")).strip().lower()  # as LangChain writes it
    return kind if kind in PLAIN or kind in TOOLS else next(iter(names), "")


def is_header(headings: Collection[str]) -> bool:
    # With a column of unknown meaning, prompts alone might be exchanges whose replies would be lost.
    prompts = named(headings, ("prompt", "question")) and BESIDE_A_PROMPT.issuperset(headings)
    exchanges = prompt_field(headings) and named(headings, RESPONSE)
    messages = named(headings, (*SPEAKER, *FLAGS)) and named(headings, CONTENT)
    whole = named(headings, ("messages", "conversations")) or (
        sum(map(bool, headings)) > 1 and named(headings, ("conversation", "transcript"))
    )
    return bool(prompts or exchanges or messages or whole)


def list_fields(fields: Collection[str]) -> str:
    names = [name[:40] for name in fields if name]
    return ", ".join(names[:LISTED]) + (f" and {len(names) - LISTED:,} more" if names[LISTED:] else "") or "nothing"
