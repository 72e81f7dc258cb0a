"""A chat outside the store, and the checks that every format's reader shares."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from chatbot.messages import Chat, Message
from chatbot.transcripts.cast import SENDERS
from pragmatics import Role

GUESSES = 5


class MalformedError(ValueError):
    """What is wrong with one conversation in a file."""


@dataclass(frozen=True)
class Transcript:
    """`messages` holds every branch, parents first. `source_id` is the id as the file gave it."""

    chat: Chat
    messages: list[Message]
    source_id: object = None
    skipped: int = 0  # passages that no speaker said: tools' messages, hidden context, a preface
    place: str = ""
    evidence: str = ""  # what the replies are to be checked against
    notice: str = ""  # a guess that was made in reading it


@dataclass(frozen=True)
class BadRow:
    place: str
    reason: str
    source_id: object = None


def summarize_faults(name: str, faults: Sequence[BadRow]) -> str:
    """One sentence: the first fault in full, and where the next few are."""
    first, *others = faults
    places = ", ".join(fault.place for fault in others[:5]) + (f" and {len(others) - 5:,} more" if others[5:] else "")
    return f"{name}, {first.place}: {first.reason.rstrip('.')}" + (f" (also failed: {places})." if others else ".")


def first_notices(notices: Iterable[str]) -> list[str]:
    """A few, since a file of people's names has another in each conversation."""
    guesses = list(dict.fromkeys(filter(None, notices)))
    return guesses[:GUESSES] + [f"Guessed likewise in {len(guesses) - GUESSES:,} more."] * bool(guesses[GUESSES:])


def read_role(name: object) -> Role:
    role = SENDERS.get(str(name).strip().lower())
    if role is None:
        raise MalformedError(
            f"a message's role is {json.dumps(name, ensure_ascii=False)[:40]}, not user, assistant or system"
        )
    return role


def read_content(content: object) -> str:
    """Text, or a list of parts, in which anything but text leaves its name in brackets."""
    if isinstance(content, str):
        return content
    if isinstance(content, int | float) and not isinstance(content, bool):
        return str(content)
    if not isinstance(content, list):
        raise MalformedError("a message has no text as its content")
    return "\n".join(_read_part(part) for part in content)


def _read_part(part: Any) -> str:
    if not isinstance(part, dict):
        return read_content(part)
    return (
        read_content(part["text"])
        if "text" in part
        else f"[{part.get('type') or part.get('content_type') or 'attachment'}]"
    )
