"""Find text in one chat, as the search of all chats does: in any case, and with or without accents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from chatbot.messages import Message
from chatbot.store.search import fold

SEAM = "\x01"  # in text laid out in lines: where a line was broken, within a word or at a space
MARKUP = "[*_`~]{0,3}"  # Markdown that may stand at a word's edge, and is not drawn


@dataclass(frozen=True)
class Hit:
    message_id: str
    number: int = 0  # among the matches in the message's text, or in its reasoning
    in_reasoning: bool = False


@dataclass(frozen=True)
class Query:
    pattern: re.Pattern[str]

    @classmethod
    def phrase(cls, text: str) -> Self:
        return cls(re.compile(_pattern(text)))

    @classmethod
    def within(cls, message: Message, text: str) -> Self:
        """The phrase if the message has it, or else any of its words."""
        phrase = cls.phrase(text)
        return phrase if phrase.count(message.shown) else cls(re.compile("|".join(map(_pattern, text.split()))))

    def count(self, text: str) -> int:
        return len(self.pattern.findall(fold(text)))

    def spans(self, text: str) -> list[tuple[int, int]]:
        found = [match.span() for match in self.pattern.finditer(fold(text))]
        if text.isascii() or not found:
            return found
        lengths = {character: len(fold(character)) for character in set(text)}
        places = [place for place, character in enumerate(text) for _ in range(lengths[character])] + [len(text)]
        return [(places[start], max(places[end - 1] + 1, places[end])) for start, end in found]

    def hits(self, messages: Sequence[Message]) -> list[Hit]:
        """From the top of the chat down."""
        return [
            Hit(message.id, number, in_reasoning)
            for message in messages
            for in_reasoning, text in ((True, message.reasoning), (False, message.shown))
            for number in range(self.count(text))
        ]


def _pattern(text: str) -> str:
    parts = re.findall(r"\w+|\s+|\S", fold(text).strip())
    patterns = [rf"[\s{SEAM}]++" if part.isspace() else f"{SEAM}*+".join(map(re.escape, part)) for part in parts]
    return f"{SEAM}*{MARKUP}".join(patterns) or "(?!)"  # a blank matches nowhere
