"""Put transcripts into a store. Nothing is overwritten, and importing a file twice adds nothing."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from chatbot.messages import Chat, Message, title_for
from chatbot.store.chats import Store
from chatbot.transcripts.transcript import Transcript
from pragmatics import Role
from pragmatics.dialogue import encodable


class Outcome(StrEnum):
    ADDED = "added"
    EXTENDED = "extended"  # an earlier copy was here, and gained the later messages
    KNOWN = "known"


@dataclass(frozen=True)
class Imported:
    chat: Chat
    outcome: Outcome


def import_transcripts(store: Store, transcripts: Iterable[Transcript]) -> list[Imported]:
    results = []
    seen: Counter[str] = Counter()
    for transcript in transcripts:
        if not transcript.messages:
            continue
        chat_id = str(transcript.source_id)
        if not re.fullmatch("[0-9a-f]{12}", chat_id):
            said = _said(transcript.messages)
            chat_id = _derived_id(said if transcript.source_id is None else (transcript.source_id, said[0]))
        seen[chat_id] += 1
        if seen[chat_id] > 1:  # twins within one file are two chats
            chat_id = _derived_id((chat_id, seen[chat_id]))
        # A transaction a chat, so that a long import does not lock out a chat in progress.
        with store.transaction():
            while (outcome := _place(store, transcript, chat_id)) is None:
                chat_id = _derived_id(chat_id)
            results.append(Imported(store.find(chat_id), outcome))
    return results


def _place(store: Store, transcript: Transcript, chat_id: str) -> Outcome | None:
    """Store the transcript under this id, unless a different chat has it."""
    stored = {message.id: message for message in store.messages(chat_id)}
    if not stored:
        add_transcript(store, transcript, chat_id)
        return Outcome.ADDED
    if Counter(_said(transcript.messages)) <= Counter(_said(stored.values())):
        return Outcome.KNOWN
    shared = [message for message in transcript.messages if message.id in stored]
    if not shared or _said(shared) != _said(stored[message.id] for message in shared):
        return None
    store.save_messages(chat_id, [message for message in transcript.messages if message.id not in stored])
    store.set_leaf(replace(transcript.chat, id=chat_id))
    return Outcome.EXTENDED


def add_transcript(store: Store, transcript: Transcript, chat_id: str) -> None:
    first = next((message for message in transcript.messages if message.role is Role.USER), transcript.messages[0])
    chat = replace(transcript.chat, id=chat_id, title=" ".join(transcript.chat.title.split()) or title_for(first))
    with store.transaction():
        store.add_chat(chat)
        store.save_messages(chat.id, transcript.messages)


def _said(messages: Iterable[Message]) -> list[tuple[str, str]]:
    return [(message.role.value, encodable(message.full_text)) for message in messages]


def _derived_id(seed: object) -> str:
    return hashlib.sha256(ascii(seed).encode()).hexdigest()[:12]
