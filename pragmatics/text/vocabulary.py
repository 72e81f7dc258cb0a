"""Compare texts by their words."""

import re

import Stemmer

from pragmatics.text.data_files import table
from pragmatics.text.grammar.lexicon import lemma
from pragmatics.text.memo import memoized
from pragmatics.text.sentences import words

_SNOWBALL = Stemmer.Stemmer("english", 0)  # with no cache, which would keep the words of deleted chats
_LISTS = table(__file__, "vocabulary")
FUNCTION_WORDS = frozenset(_LISTS["function_words"].split())
SOURCE_WORDS = frozenset(_LISTS["source_words"].split())
STANCE_WORDS = frozenset(_LISTS["stance_words"].split())
FILLER = frozenset(_LISTS["filler"].split())
LEADS_ON = frozenset(_LISTS["leads_on"].split())
NUMBERS: dict[str, int] = _LISTS["numbers"]
UNITS, TENS = (str(_LISTS[key]).split() for key in ("units", "tens"))


@memoized(50_000)
def stem(word: str) -> str:
    """Snowball's, of the lemma, so that "went" meets "goes". "Three" meets "3" too."""
    word = str(NUMBERS.get(word, word))
    if number := re.match(r"\d[\d,]*(?:\.\d+)?", word):
        return number[0].replace(",", "").removesuffix(".00")
    return str(_SNOWBALL.stemWord(lemma(word)))


def content_words(text: str) -> list[str]:
    return [word for word in words(text.replace("’", "'").replace("-", " ")) if word not in FUNCTION_WORDS]


def claimed_words(text: str) -> list[str]:
    return [word for word in content_words(text) if word not in SOURCE_WORDS and word not in STANCE_WORDS]


def stems(text: str) -> set[str]:
    return set(map(stem, content_words(text)))


def share_in(these: set[str], those: set[str]) -> float:
    return len(these & those) / len(these) if these else 1.0
