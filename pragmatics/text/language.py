"""Tell English from other languages by how common the words are in each.

Detectors that weigh letters take typos and names for foreign words. Here those are equally rare everywhere.
"""

import functools
import re
import unicodedata

import wordfreq

from pragmatics.text.grammar.lexicon import tags
from pragmatics.text.sentences import Kind, segment

RIVALS = "ca cs da de es fi fil fr hu id is it lt lv nb nl pl pt ro sh sk sl sv tr vi".split()  # noqa: SIM905
# On the Zipf scale, where 3 is once in a million words and 6 once in a thousand.
RARE = 3.5
SURELY_ENGLISH = 5.0  # as a mean
RIVAL_LEAD = 1.8  # in all, and a quarter of that a word
LONGEST_TYPO = 15  # letters
NOT_WORDS = re.compile(r"`[^`\n]{1,300}`|(?<!\S)\S*?(?:://|[_@\\=]|\w\.\w)\S*")
LETTERS = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")


@functools.cache
def _common_words(language: str) -> dict[str, float]:
    # The list's nth entry holds the words that are n hundredths of a power of ten rarer than one in one.
    bands = wordfreq.read_cBpack(wordfreq.available_languages("small")[language])
    return {word: 9 - band / 100 for band, found in enumerate(bands[: round(100 * (9 - RARE))]) for word in found}


def commonness(word: str, language: str = "en") -> float:
    """Rare and unknown words are all a little below RARE."""
    return _common_words(language).get(word.lower(), RARE - 0.5)


def _as_english(word: str) -> float:
    """A common word with two neighbouring letters swapped counts for a little."""
    if (own := commonness(word)) >= RARE or len(word) > LONGEST_TYPO:
        return own
    swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1))
    return RARE + 0.5 if any(commonness(swap) > RARE + 1 for swap in swaps) else own


def is_unknown(word: str) -> bool:
    return commonness(word) < RARE and "unknown" in tags(word.lower())


def english_share(text: str) -> float | None:
    """How much of the prose is English, counted by sentence. None where there is no prose."""
    prose = [NOT_WORDS.sub(" ", part.text) for part in segment(text) if part.kind is not Kind.CODE]
    sizes = [sum(map(str.isalpha, sentence)) for sentence in prose]
    if not any(sizes):
        return None
    return sum(size for size, sentence in zip(sizes, prose, strict=True) if size and is_english(sentence)) / sum(sizes)


def is_english(sentence: str) -> bool:
    """True also where nothing says otherwise."""
    words = LETTERS.findall(sentence.replace("’", "'"))
    latin = [word for word in words if unicodedata.name(word[0], "").startswith("LATIN")]
    if sum(map(len, latin)) < 0.5 * sum(map(len, words)):
        return False
    # Capitals after the first word mark names, which belong to no language.
    plain = [word for place, word in enumerate(latin) if not place or not word.istitle()]
    english = sum(map(_as_english, plain))
    if english >= SURELY_ENGLISH * len(plain):
        return True
    if len(plain) >= 4 and sum(map(is_unknown, plain)) > 0.75 * len(plain):
        return False
    rival = max(sum(commonness(word, language) for word in plain) for language in RIVALS)
    return rival - english < RIVAL_LEAD * max(1, len(plain) / 4)
