"""Tell the arguments that the user gave from those that a model made up."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from chatbot.backends.schemas import Schema
from pragmatics.grounding.arithmetic import in_digits
from pragmatics.text.vocabulary import FILLER, stem

LETTERS, NUMBER = re.compile(r"[^\W\d_]+"), re.compile(r"\d+(?:\.\d+)?")
CODE = re.compile(r"[A-Z]{2,5}|[a-z]{2}(?:[-_][A-Z]{2})?")  # a ticker, currency, state or language
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?:\d\d")
OF_TIME = re.compile(r"(?i)\d|day\b|\b(?:tomorrow|tonight|noon|midnight|now|week|month|year|morning|evening)")
# Words that imply a number, with its digits.
IMPLIED = {
    "1": "a an once annual annually yearly single each per one first today tomorrow",
    "2": "twice double both couple pair second square squared binary die dice",
    "3": "third cube cubed triple",
    "4": "quarterly",
    "5": "half",
    "6": "die dice",
    "7": "week",
    "12": "monthly dozen year",
    "3 30": "month",
    "0": "rest zero no none origin",
}


def invented(arguments: Mapping[str, Any], schema: Schema, said: str) -> list[str]:
    """The names of those with no trace in what was `said`. A choice, a flag or a default needs none."""
    properties = schema.get("properties", {})
    spoken = set(LETTERS.findall(said.lower()))
    known = {
        *map(stem, spoken),
        *(digits for key, own in IMPLIED.items() if spoken & set(own.split()) for digits in key.split()),
    }
    known |= {_digits(number) for number in NUMBER.findall(f"{said} {in_digits(said.lower()).replace(',', '')}")}
    return [
        name
        for name, value in arguments.items()
        if isinstance(own := properties.get(name, {}), dict) and not own.keys() & {"enum", "const", "$ref"}
        if value != own.get("default", NotImplemented)
        if not any(_has_trace(leaf, name, said, known) for leaf in _leaves(value))
    ]


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        yield from (leaf for inner in (value.values() if isinstance(value, dict) else value) for leaf in _leaves(inner))
    else:
        yield value


def _digits(number: object) -> str:
    """Its significant digits, which "5%" shares with 0.05, and "2 million" with 2000000."""
    return re.sub(r"\D", "", str(number).partition("e")[0]).strip("0") or "0"


def _has_trace(value: Any, name: str, said: str, known: set[str]) -> bool:
    if value is None or isinstance(value, bool):
        return value is not None
    if not isinstance(value, str):
        return _digits(value) in known
    if CODE.fullmatch(value) or (not value.isascii() and value in said) or (DATE.match(value) and OF_TIME.search(said)):
        return True
    own = {stem(word) for word in LETTERS.findall(value.lower()) if word not in FILLER}
    own -= set(map(stem, re.findall("[a-z]+", name.lower())))  # as in "your_order_id"
    own |= set(map(_digits, NUMBER.findall(value)))
    return (
        3 * len(own & known) >= len(own)
        if own
        else bool(value.strip()) and value.lower() in said.lower() and value.lower() not in name.lower()
    )
