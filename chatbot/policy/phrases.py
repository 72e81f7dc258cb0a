"""The policy's prompts, replies and word lists, from phrases.toml."""

import re
from functools import cache
from typing import Any

from pragmatics.text.data_files import table
from pragmatics.text.vocabulary import FILLER, content_words


def section(name: str) -> Any:
    return table(__file__, "phrases")[name]


def prompt(name: str, **values: object) -> str:
    return str(section("prompts")[name]).format(**values)


def reply(name: str, **values: object) -> str:
    return str(section("replies")[name]).format(**values)


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(section("words")[name].split())


@cache
def _pattern(phrases: str) -> re.Pattern[str]:
    choices = sorted((re.escape(phrase.replace("_", " ")) for phrase in phrases.split()), key=len, reverse=True)
    return re.compile(rf"(?i)\b(?:{'|'.join(choices)})\b")


def find_any(phrases: str, text: str) -> str | None:
    found = _pattern(phrases).search(text.replace("’", "'"))
    return found[0] if found else None


def mentions(name: str, text: str) -> str | None:
    """The first of a list's words that the text has."""
    return find_any(section("words")[name], text)


def live_source(text: str) -> str | None:
    """Where to look, if the text speaks of the weather, prices or news."""
    return next((source for source, words in section("sources").items() if find_any(words, text)), None)


def has_substance(text: str) -> bool:
    """False of "can you help me?" and "any ideas?"."""
    return bool(set(content_words(text)) - FILLER - listed("asking"))
