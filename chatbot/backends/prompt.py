"""Turn messages into a local model's token ids, whichever engine holds its template and tokenizer."""

import functools
import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace

from chatbot.backends.thinking import TAGS
from chatbot.errors import GriceError
from pragmatics import Role, Utterance

REMEMBERED = 4096  # messages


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


def _last_tag(prompt: str) -> str:
    return next((tag for tag in TAGS if prompt.rstrip().endswith(tag)), "")


class PromptEncoder:
    """`render(messages)` applies the chat template. `tokenize(text, controls)` may read control tokens."""

    def __init__(
        self,
        render: Callable[[Sequence[Utterance]], str],
        tokenize: Callable[[str, bool], list[int]],
        opening: Sequence[int] = (),
    ) -> None:
        self._render, self._tokenize, self._opening = render, tokenize, list(opening)
        self._mark = secrets.token_hex(8)
        self._spelling: dict[int, bool] = {}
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

    def _spells_control(self, text: str) -> bool:
        """Remembered by hash, so that a chat's text does not outlive it here."""
        if len(self._spelling) > REMEMBERED:
            self._spelling.clear()
        if (key := hash(text)) not in self._spelling:
            self._spelling[key] = self._tokenize(text, True) != self._tokenize(text, False)
        return self._spelling[key]

    def _rendered(self, messages: Sequence[Utterance]) -> str:
        return self._render(messages if self._has_system_role else without_system_role(messages))

    def open_tag(self, messages: Sequence[Utterance], prefill: str = "") -> str:
        """The tag with which the template begins the model's thinking, if it does. A backend's text opens with it."""
        tag = "" if prefill else _last_tag(self._rendered(messages))
        return tag and f"{tag}\n"

    def encode(self, messages: Sequence[Utterance], prefill: str = "") -> list[int]:
        """A message that spells a control token, such as <|im_end|>, is still read as text."""
        literals: list[str] = []

        def shield(text: str) -> str:
            if not self._spells_control(text):
                return text
            literals.append(text)
            return f"{self._mark}{len(literals) - 1};"

        prompt = self._rendered([replace(message, content=shield(message.content)) for message in messages])
        if prefill and (tag := _last_tag(prompt)):  # what is started is the answer
            prompt += f"\n{TAGS[tag]}\n\n"
        prompt += shield(prefill)
        tokens: list[int] = []
        for place, part in enumerate(re.split(rf"{self._mark}(\d+);", prompt)):
            tokens += self._tokenize(literals[int(part)], False) if place % 2 else self._tokenize(part, True)
        return tokens if tokens[: len(self._opening)] == self._opening else self._opening + tokens
