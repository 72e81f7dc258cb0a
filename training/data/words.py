"""Words, as word vectors and the classic networks count them."""

import unicodedata
from collections.abc import Iterable

import regex

from pragmatics.text.sentences import UNSPACED

_LETTER = rf"[\w--[{UNSPACED}]]"
WORD = regex.compile(rf"[{UNSPACED}]|{_LETTER}+(?:(?:['-]|(?<=\d)[.,:](?=\d)){_LETTER}+)*", regex.V1)
TOKEN = regex.compile(rf"{WORD.pattern}|(?P<mark>\S)", regex.V1)
GLUE = "\t"  # on the side of a mark that has no space. No token has white space of its own.
NO_SPACE = regex.compile(rf" ?{GLUE}\s*|(?<=[{UNSPACED}]) (?=[{UNSPACED}])")


def plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("’", "'")


def words_of(text: str) -> list[str]:
    """In lower case, without punctuation. A script that has no spaces is read a character at a time."""
    return list(WORD.findall(plain(text).lower()))


def tokens_of(text: str) -> list[str]:
    """The words as they are written, and each other mark."""
    return [token[0] for token in TOKEN.finditer(plain(text))]


def pieces_of(text: str) -> list[str]:
    """The same, but a mark shows which sides of it have no space, so that `text_of` can put them together again."""
    text = f" {plain(text)} "

    def glue(place: int) -> str:
        return "" if text[place].isspace() else GLUE

    found = TOKEN.finditer(text)
    return [glue(one.start() - 1) + one[0] + glue(one.end()) if one["mark"] else one[0] for one in found]


def text_of(pieces: Iterable[str]) -> str:
    return str(NO_SPACE.sub("", " ".join(pieces)))
