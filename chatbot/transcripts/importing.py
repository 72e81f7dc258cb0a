"""Put transcripts into a store. Nothing is overwritten, and importing a file twice adds nothing."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from chatbot.messages import Chat, Message, new_id, title_for
from chatbot.store.chats import Store
from chatbot.transcripts.exports.chatgpt import without_marks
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
    spoken = [transcript for transcript in transcripts if transcript.messages]
    ids = list(_chat_ids(spoken))
    taken = set(ids)
    results = []
    for transcript, chat_id in zip(spoken, ids, strict=True):
        # A transaction a chat, so that a long import does not lock out a chat in progress.
        with store.transaction():
            outcome, chat_id = _extend_earlier(store, transcript, chat_id, taken) or _place(store, transcript, chat_id)
            taken.add(chat_id)
            results.append(Imported(store.find(chat_id), outcome))
    return results


def _chat_ids(transcripts: Iterable[Transcript]) -> Iterator[str]:
    """From the file's own id and the first message, or from all that was said. Stored chats depend on this rule."""
    seen: Counter[str] = Counter()
    for transcript in transcripts:
        chat_id = str(transcript.source_id)
        if not re.fullmatch("[0-9a-f]{12}", chat_id):
            said = _said(transcript.messages)
            chat_id = _derived_id(said if transcript.source_id is None else (transcript.source_id, said[0]))
        seen[chat_id] += 1
        yield chat_id if seen[chat_id] == 1 else _derived_id((chat_id, seen[chat_id]))  # twins in a file are two chats


def _extend_earlier(store: Store, transcript: Transcript, chat_id: str, taken: set[str]) -> tuple[Outcome, str] | None:
    """A chat that was read with no id is stored under that of what it held then, which is how it begins now."""
    if transcript.source_id == chat_id or store.messages(chat_id):
        return None
    for earlier in reversed(list(_ids_of_beginnings(transcript.messages))):
        if earlier not in taken and (outcome := _extend(store, transcript, earlier)):
            return outcome, earlier
    return None


def _ids_of_beginnings(messages: Iterable[Message]) -> Iterator[str]:
    """What `_derived_id` gives for the first message, the first two and so on, without hashing each from the start."""
    digest = hashlib.sha256()
    for place, said in enumerate(_said(messages)):
        digest.update(f"{', ' if place else '['}{said!a}".encode())
        closed = digest.copy()
        closed.update(b"]")
        yield closed.hexdigest()[:12]


def _place(store: Store, transcript: Transcript, chat_id: str) -> tuple[Outcome, str]:
    """Under this id, or the next one that no different chat has."""
    while store.messages(chat_id):
        if outcome := _extend(store, transcript, chat_id):
            return outcome, chat_id
        chat_id = _derived_id(chat_id)
    add_transcript(store, transcript, chat_id)
    return Outcome.ADDED, chat_id


def _extend(store: Store, transcript: Transcript, chat_id: str) -> Outcome | None:
    """Add what the stored chat lacks. None if there is no such chat, or it is a different one."""
    if not (stored := {message.id: message for message in store.messages(chat_id)}):
        return None
    if Counter(map(_gist, transcript.messages)) <= Counter(map(_gist, stored.values())):
        return Outcome.KNOWN
    shared = [message for message in transcript.messages if message.id in stored]
    if any(_gist(message) != _gist(stored[message.id]) for message in shared):
        return None
    ids, added = _matched(transcript.messages, stored)
    if not shared and not _carries_on(added, stored):
        return None
    store.save_messages(chat_id, added)
    store.set_leaf(replace(transcript.chat, id=chat_id, leaf_id=ids[transcript.chat.leaf_id]))
    return Outcome.EXTENDED


def _matched(messages: list[Message], stored: dict[str, Message]) -> tuple[dict[str | None, str | None], list[Message]]:
    """Each message's id in the stored chat, and those messages that it lacks at their place."""
    twins = {(message.parent_id, _gist(message)): message.id for message in stored.values()}
    ids: dict[str | None, str | None] = {None: None}
    added = []
    for message in messages:
        parent_id = ids[message.parent_id]
        in_place = message.id in stored and stored[message.id].parent_id == parent_id
        ids[message.id] = message.id if in_place else twins.get((parent_id, _gist(message)))
        if ids[message.id] is None:
            added.append(replace(message, id=new_id() if message.id in stored else message.id, parent_id=parent_id))
            ids[message.id] = added[-1].id
    return ids, added


def _carries_on(added: list[Message], stored: dict[str, Message]) -> bool:
    """Whether these follow on from all that was imported, as against starting alike and going another way."""
    answered_here = {message.parent_id for message in stored.values() if message.stats}
    imported = (one for one in stored.values() if one.full_text and not one.stats and one.id not in answered_here)
    continued = {message.parent_id for message in imported}
    return all(message.parent_id is not None and message.parent_id not in continued for message in added)


def _gist(message: Message) -> tuple[Role, str]:
    """A reply from ChatGPT may have been stored with its marks."""
    return message.role, without_marks(encodable(message.full_text))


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
