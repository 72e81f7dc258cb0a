"""Put transcripts into a store. Nothing is overwritten, and importing a file twice adds nothing."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from chatbot.conversation import Conversation
from chatbot.messages import Chat, Message, title_for
from chatbot.store.chats import Store, whole
from chatbot.transcripts.transcript import Transcript
from pragmatics import Role


@dataclass(frozen=True)
class Imported:
    chat: Chat
    new: bool


def import_transcripts(store: Store, transcripts: Iterable[Transcript]) -> list[Imported]:
    results = []
    seen: Counter[str] = Counter()
    for transcript in transcripts:
        if not transcript.messages:
            continue
        said = _said(transcript.messages)
        chat_id = str(transcript.source_id)
        if not re.fullmatch("[0-9a-f]{12}", chat_id):
            chat_id = _derived_id((transcript.source_id, said))
        seen[chat_id] += 1
        if seen[chat_id] > 1:  # twins within one file are two chats
            chat_id = _derived_id((chat_id, seen[chat_id]))
        # A transaction a chat, so that a long import does not lock out a chat in progress.
        with store.transaction():
            while (stored := store.messages(chat_id)) and not set(said) <= set(_said(stored)):
                chat_id = _derived_id(chat_id)
            chat = store.find(chat_id) if stored else add_transcript(store, transcript, chat_id).chat
        results.append(Imported(chat, new=not stored))
    return results


def add_transcript(store: Store, transcript: Transcript, chat_id: str) -> Conversation:
    first = next((message for message in transcript.messages if message.role is Role.USER), transcript.messages[0])
    chat = replace(transcript.chat, id=chat_id, title=" ".join(transcript.chat.title.split()) or title_for(first))
    with store.transaction():
        store.add_chat(chat)
        store.save_messages(chat.id, transcript.messages)
    return Conversation.open(store, chat.id)


def _said(messages: Sequence[Message]) -> list[tuple[str, str]]:
    return [(message.role.value, whole(message.full_text)) for message in messages]


def _derived_id(seed: object) -> str:
    return hashlib.sha256(ascii(seed).encode()).hexdigest()[:12]
