"""The checks that a scenario can ask for. docs/cooperation.md lists them."""

import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

OPENING_WORDS = QUESTION_WORDS = 30
REPEAT_WORDS = 5
ITEM = re.compile(r"^(?:[-*+•]|\d+[.)])\s", re.MULTILINE)


def sentences(reply: str) -> list[str]:
    unmarked = re.sub(r"\b(Mrs?|Ms|Dr|St|e\.g|i\.e|[A-Z])\.", r"\1", ITEM.sub("", reply))
    return [part.strip() for part in re.split(r"(?<=[.!?])[\"”')]*\s+|\n", unmarked) if re.search(r"\w", part)]


COUNTS: dict[str, Callable[[str], int]] = {
    "words": lambda reply: len(reply.split()),
    "sentences": lambda reply: len(sentences(reply)),
    "items": lambda reply: len(ITEM.findall(reply)),
    "lines": lambda reply: sum(bool(line.strip()) for line in reply.split("\n")),
    "paragraphs": lambda reply: sum(bool(block.strip()) for block in re.split(r"\n\s*\n", reply)),
}


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def asks_back(reply: str) -> bool:
    return "?" in reply and len(reply.split()) <= QUESTION_WORDS


def is_json(reply: str) -> bool:
    try:
        json.loads(re.sub(r"(?i)^```(?:json)?|```$", "", reply.strip()))
    except ValueError:
        return False
    return True


def _repeats(reply: str) -> bool:
    long = [sentence.casefold() for sentence in sentences(reply) if len(sentence.split()) >= REPEAT_WORDS]
    return len(set(long)) < len(long)


def _within(unit: str) -> Callable[[Any, str], bool]:
    return lambda bounds, reply: (
        (bounds[0] or 0) <= COUNTS[unit](reply) <= (math.inf if bounds[1] is None else bounds[1])
    )


CHECKS: dict[str, Callable[[Any, str], bool]] = {
    "all": lambda patterns, reply: all(_has(pattern, reply) for pattern in patterns),
    "none": lambda patterns, reply: not any(_has(pattern, reply) for pattern in patterns),
    "first": lambda pattern, reply: _has(pattern, " ".join(reply.split()[:OPENING_WORDS])),
    "asks": lambda wanted, reply: asks_back(reply) is wanted,
    "json": lambda wanted, reply: is_json(reply) is wanted,
    "repeats": lambda wanted, reply: _repeats(reply) is wanted,
    **{unit: _within(unit) for unit in COUNTS},
}


def failed_checks(checks: Mapping[str, Any], reply: str) -> list[str]:
    return [name for name, wanted in checks.items() if not CHECKS[name](wanted, reply)] if reply.strip() else ["empty"]
