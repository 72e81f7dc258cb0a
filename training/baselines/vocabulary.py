"""Number a network's words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from training.data.words import tokens_of

SPECIAL = ("<pad>", "<unk>", "<s>", "</s>")  # no token is spelt like these
PAD, UNKNOWN, START, END = range(len(SPECIAL))
FEW_TEXTS = 100  # in fewer, most words occur once, and all are kept


class Vocabulary:
    def __init__(self, entries: Iterable[str]) -> None:
        self.entries = list(dict.fromkeys([*SPECIAL, *entries]))
        self._numbers = {entry: number for number, entry in enumerate(self.entries)}

    def __len__(self) -> int:
        return len(self.entries)

    def __contains__(self, entry: str) -> bool:
        return entry in self._numbers

    def numbers(self, tokens: Iterable[str]) -> list[int]:
        return [self._numbers.get(token, UNKNOWN) for token in tokens]

    def extended(self, tokens: Iterable[str], source: Sequence[str]) -> list[int]:
        """The unknown words of `source` are numbered past the vocabulary, so that a pointer can tell them apart."""
        extra = {token: number for number, token in enumerate(self.unknown(source), len(self))}
        return [self._numbers.get(token) or extra.get(token, UNKNOWN) for token in tokens]

    def unknown(self, tokens: Iterable[str]) -> list[str]:
        return [token for token in dict.fromkeys(tokens) if token not in self._numbers]


def commonest(texts: Sequence[Iterable[str]], most: int) -> list[str]:
    """Those that only one text has are left out, to teach a network what an unknown word is like."""
    counts = Counter(token for tokens in texts for token in dict.fromkeys(tokens))
    least = 1 if len(texts) < FEW_TEXTS else 2
    return [token for token, count in counts.most_common(most) if count >= least]


def lowered(text: str) -> list[str]:
    """What a classifier reads."""
    return [SPECIAL[START], *tokens_of(text.lower()), SPECIAL[END]]


def bigrams(tokens: Sequence[str]) -> list[str]:
    return list(map(" ".join, pairwise(tokens)))
