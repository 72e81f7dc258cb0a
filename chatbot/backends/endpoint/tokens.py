"""Estimate a prompt's tokens for a server whose tokenizer is unknown, and check that against its usage.

The rates were fitted to err on the high side for SmolLM2's and SmolLM3's tokenizers; docs/settings.md has the figures.
"""

import math
import re
from collections.abc import Sequence
from functools import cache

from pragmatics import Utterance

# Byte-level BPE splits a text much like this before it merges. What is left, such as a digit, is a token by itself.
PIECE = re.compile(
    r"(?P<encoded>[A-Za-z0-9]{24,})"
    r"| ?(?P<word>[A-Z]?[a-z]+)"
    r"| ?(?P<capitals>[A-Z]+)"
    r"| ?(?P<signs>[!-/:-@\[-`{-~]+)"
    r"| ?(?P<well_covered>[\u0370-\u04ff\u0900-\u097f]+)"  # Greek, Cyrillic and Devanagari
    r"|(?P<other_script> ?[^\0-\x7f]+)"
    r"|(?P<spaces> +)"
    r"|(?P<single>(?s:.))"
)
BYTES_A_TOKEN = {
    "encoded": 1,
    "word": 2.2,
    "capitals": 1.7,
    "signs": 1.5,
    "well_covered": 1.9,
    "other_script": 1.2,
    "spaces": 8,
    "single": 1,
}
COMMON_WORDS = 10_000  # of English, each of which is one token
MARGIN = 1.05
TOKENS_A_MESSAGE = 6
SMALLEST_CONTEXT = 256


@cache
def _common_words() -> frozenset[str]:
    import wordfreq

    return frozenset(wordfreq.top_n_list("en", COMMON_WORDS, wordlist="small"))


def _tokens_in(piece: re.Match[str]) -> float:
    kind = str(piece.lastgroup)
    if kind == "word" and piece[kind].lower() in _common_words():
        return 1
    return max(1, len(piece[kind].encode(errors="replace")) / BYTES_A_TOKEN[kind])


def estimate_tokens(text: str) -> int:
    return math.ceil(MARGIN * sum(map(_tokens_in, PIECE.finditer(text))))


class TokenCounter:
    def __init__(self) -> None:
        self._scale = 1.0
        self._template = 0  # tokens that the server adds to every prompt, such as a system prompt of its own

    def count(self, messages: Sequence[Utterance], prefill: str) -> int:
        return math.ceil(self._scale * _estimate(messages, prefill)) + self._template

    def learn(self, messages: Sequence[Utterance], prefill: str, reported: int) -> None:
        """A count only ever rises. What a short prompt lacked is the template's, and a long one's the tokenizer's."""
        if reported <= self.count(messages, prefill):
            return
        estimate = _estimate(messages, prefill)
        if estimate < SMALLEST_CONTEXT:
            self._template = reported - estimate
        else:
            self._scale = MARGIN * (reported - self._template) / estimate


def _estimate(messages: Sequence[Utterance], prefill: str) -> int:
    texts = [*(message.content for message in messages), prefill]
    return sum(estimate_tokens(text) + TOKENS_A_MESSAGE for text in texts)


def was_cut(messages: Sequence[Utterance], reported: int) -> bool:
    """Whether a server that counted so few tokens cannot have read all of the prompt."""
    if reported < SMALLEST_CONTEXT:  # no context is so small, so this counts something else
        return False
    text = " ".join(message.content for message in messages)
    fewest = min(len(text.split()), len(text) // 5)
    fills_usual_context = reported.bit_count() == 1 or (reported + 1).bit_count() == 1
    return reported < fewest or (fills_usual_context and estimate_tokens(text) > 1.5 * reported)
