"""Take what a memory or a source said out of a chat's messages."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from chatbot.messages import MEMORY, Grounds, Message, ReplyNotes, Source
from pragmatics import Role
from pragmatics.text.sentences import WORD

REMOVED = "[removed]"
RARE = 4.5  # on the Zipf scale: about once in 30,000 words


def telling_words(memory: Source) -> set[str]:
    """Its names, numbers and rare words, by which a reply shows that it drew on it."""
    from pragmatics.text.language import commonness

    found = WORD.findall(re.sub(r"['’]s\b", "", memory.text))
    is_name = {word for word in found[1:] if word[0].isupper() and len(word) > 2 and "'" not in word}
    return {word.lower() for word in found if len(word) > 2 and (word in is_name or commonness(word) < RARE)}


def without_sources(messages: Sequence[Message], is_gone: Callable[[Source], bool]) -> list[Message]:
    """The messages that change. A reply that cites a file goes whole.

    A memory's text goes wherever it stands in the chat, and its telling words from the replies that cite it.
    """
    citing = {one.id: [source for source in one.grounds.sources if is_gone(source)] for one in messages}
    texts = {source.text for sources in citing.values() for source in sources if source.origin == MEMORY}
    changed = []
    for message in messages:
        cited = citing[message.id]
        parts = texts.union(*(telling_words(source) for source in cited if source.origin == MEMORY))
        content = _blanked(message.content, parts)
        # The user's own words, in another language, cannot be matched part by part.
        english = message.said if message.role is Role.USER and message.translation else ""
        is_translated = _blanked(english, parts) != english
        if cited or is_translated or content != message.content:
            content = REMOVED if is_translated or any(source.origin != MEMORY for source in cited) else content
            others = tuple(source for source in message.grounds.sources if source not in cited and content != REMOVED)
            notes = message.notes and ReplyNotes(by_model=message.notes.by_model, grounds=Grounds(sources=others))
            changed.append(replace(message, content=content, notes=notes, translation=None, reasoning=""))
    return changed


def _blanked(text: str, parts: set[str]) -> str:
    pattern = "|".join(map(re.escape, sorted(parts, key=len, reverse=True)))
    return re.sub(rf"(?i)(?<!\w)(?:{pattern})(?!\w)", REMOVED, text) if parts else text
