"""Words, as word vectors and the classic networks count them."""

import unicodedata
from collections.abc import Iterable

import regex

from chatbot.prose import UNSPACED

_LETTER = rf"[\w--[{UNSPACED}]]"
WORD = regex.compile(rf"[{UNSPACED}]|{_LETTER}+(?:(?:['-]|(?<=\d)[.,:](?=\d)){_LETTER}+)*", regex.V1)
TOKEN = regex.compile(rf"{WORD.pattern}|\S", regex.V1)
NEEDLESS_SPACE = regex.compile(rf" (?=[.,!?;:%)\]।。、])|(?<=[(\[„¿¡$#@]) |(?<=[{UNSPACED}]) (?=[{UNSPACED}])")


def plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("’", "'")


def words_of(text: str) -> list[str]:
    """In lower case, without punctuation. A script that has no spaces is read a character at a time."""
    return list(WORD.findall(plain(text).lower()))


def tokens_of(text: str) -> list[str]:
    """The words as they are written, and each other mark."""
    return list(TOKEN.findall(plain(text)))


def text_of(tokens: Iterable[str]) -> str:
    return str(NEEDLESS_SPACE.sub("", " ".join(tokens)))
