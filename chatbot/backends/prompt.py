"""Turn messages into a local model's token ids, whichever engine holds its template and tokenizer."""

import functools
import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace

from chatbot.errors import GriceError
from pragmatics import Role, Utterance


class TemplateError(GriceError):
    """The model's chat template refused these messages."""


def as_dicts(messages: Sequence[Utterance]) -> list[dict[str, str]]:
    return [{"role": message.role.value, "content": message.content} for message in messages]


def without_system_role(messages: Sequence[Utterance]) -> list[Utterance]:
    """Move the system prompt to the top of the first question."""
    if len(messages) < 2 or messages[0].role is not Role.SYSTEM:
        return list(messages)
    system, first, *rest = messages
    return [replace(first, content=f"{system.content}\n\n{first.content}"), *rest]


class PromptEncoder:
    """`render` applies the chat template. `tokenize(text, controls)` reads control tokens only if told to."""

    def __init__(
        self,
        render: Callable[[Sequence[Utterance]], str],
        tokenize: Callable[[str, bool], list[int]],
        opening: Sequence[int] = (),
    ) -> None:
        self._render, self._tokenize, self._opening = render, tokenize, list(opening)
        self._mark = secrets.token_hex(8)
        self._spells_control = functools.lru_cache(512)(lambda text: tokenize(text, True) != tokenize(text, False))
        try:
            self._has_system_role = self._mark in render(
                [Utterance(Role.SYSTEM, self._mark), Utterance(Role.USER, "Hello")]
            )
        except TemplateError:
            self._has_system_role = False

    @functools.cached_property
    def closing(self) -> int:
        """How many tokens the template puts between the last message and its reply."""
        one, other = (reversed(self.encode([Utterance(Role.USER, text)])) for text in "ab")
        return next((place for place, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), 0)

    def encode(self, messages: Sequence[Utterance], started: str = "") -> list[int]:
        """A message that spells a control token, such as <|im_end|>, is still read as text."""
        if not self._has_system_role:
            messages = without_system_role(messages)
        literals: list[str] = []

        def shield(text: str) -> str:
            if not self._spells_control(text):
                return text
            literals.append(text)
            return f"{self._mark}{len(literals) - 1};"

        prompt = self._render([replace(message, content=shield(message.content)) for message in messages]) + shield(
            started
        )
        tokens: list[int] = []
        for place, part in enumerate(re.split(rf"{self._mark}(\d+);", prompt)):
            tokens += self._tokenize(literals[int(part)], False) if place % 2 else self._tokenize(part, True)
        return tokens if tokens[: len(self._opening)] == self._opening else self._opening + tokens
