"""Take what a memory or a source said out of a chat's messages."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from chatbot.messages import MEMORY, Message, ReplyNotes, Source

REMOVED = "[removed]"


def without_sources(messages: Sequence[Message], is_gone: Callable[[Source], bool]) -> list[Message]:
    """The messages that change. A reply that cites one goes whole, and a memory's words go wherever they stand."""
    citing = {one.id: [source for source in one.grounds.sources if is_gone(source)] for one in messages}
    texts = {source.text for sources in citing.values() for source in sources if source.origin == MEMORY}
    changed = []
    for message in messages:
        content = REMOVED if citing[message.id] else message.content
        for text in texts:
            content = content.replace(text, REMOVED)
        if content != message.content or citing[message.id]:
            notes = message.notes and ReplyNotes(by_model=message.notes.by_model)
            changed.append(replace(message, content=content, notes=notes, translation=None, reasoning=""))
    return changed
