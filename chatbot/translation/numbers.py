"""Carry the numbers of a sentence into its translation with their values, whatever the model made of them."""

import re
import unicodedata
from collections import defaultdict, deque

from chatbot.translation.languages import ENGLISH, TABLE
from chatbot.translation.verbatim import without_verbatim

CONVENTIONS = TABLE["numbers"]
FIGURE = r"(?<!\d)(?:\d{1,3}(?:[ '’\xa0\u202f]\d{3}(?!\d))++|\d++)(?:[.,]\d++)*+"
# With its sign, and whatever makes it a range, a date, a time or a fraction.
NUMBER = re.compile(rf"(?:(?<![^\s(])[-−+](?=[$€£¥₹]?\d)[$€£¥₹]?)?{FIGURE}(?:[-–:/]{FIGURE})*+")
WITH_UNIT = re.compile(rf"(?:\b[A-Z]{{1,2}}(?=\$))?[$€£¥₹]?{NUMBER.pattern}(?: ?[%$€£¥₹]|[a-z]{{1,3}}\b)?")
CLOCK = re.compile(r"(?i)(?<![\d:.])\d{1,2}(?:[:.]\d\d){0,2} ?(?:[ap]m\b|[ap]\.m\b(?:\.(?!$))?)")
THOUSANDS = re.compile(r"[.,'’ \xa0\u202f](?=\d{3}(?!\d))")
LABELLED = re.compile(rf"(?i)\b(?:{CONVENTIONS['labels']}) ?$|§ ?$")
PRICED = re.compile(r"[$€£¥₹] ?$")
MEASURED = re.compile(rf"(?i)[ \xa0-]?(?:[%°$€£¥₹]|{CONVENTIONS['units']})")
CONTEXT = 12  # characters on either side of a number, which say what kind it is


def clock_times(text: str, language: str) -> list[tuple[int, int]]:
    """Those of the 12-hour clock, which a model is apt to leave without their half of the day."""
    return [found.span() for found in CLOCK.finditer(text)] if language == ENGLISH else []


def with_numbers(source: str, translation: str, languages: tuple[str, str]) -> str | None:
    """The translation, with each number written anew from the source's. None if one is missing, repeated or changed."""
    waiting: defaultdict[tuple[str, ...], deque[str]] = defaultdict(deque)
    prose = without_verbatim(source)
    for found in NUMBER.finditer(prose):
        waiting[_digits(found[0])].append(_rewritten(found, languages))
    parts, place = [], 0
    for found in NUMBER.finditer(without_verbatim(translation)):
        if (digits := _digits(found[0])) not in waiting:  # as when a month or a word has become a number
            continue
        if not waiting[digits]:
            return None
        parts += [translation[place : found.start()], waiting[digits].popleft()]
        place = found.end()
    if any(waiting.values()) or (waiting and not _keeps_measures(prose, translation, languages)):
        return None
    return "".join(parts) + translation[place:]


def _digits(number: str) -> tuple[str, ...]:
    """What a number is known by in any language: its sign, and its digits in groups, with thousands run together."""
    return tuple(re.findall(r"^[-+]|\d+", THOUSANDS.sub("", _in_ascii(number).replace("−", "-"))))


def _in_ascii(number: str) -> str:
    return re.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0])), number)


def _rewritten(found: re.Match[str], languages: tuple[str, str]) -> str:
    """ "3.11" may be a version, a section or a time, and as it stands no reader mistakes it. "3.125" they would."""
    before, number = found.string[max(0, found.start() - CONTEXT) : found.start()], _in_ascii(found[0])
    is_amount = PRICED.search(before) or MEASURED.match(found.string, found.end()) or THOUSANDS.search(number)
    if not is_amount or LABELLED.search(before):
        return number
    return re.sub(FIGURE, lambda figure: _localized(figure[0], languages), number)


def _localized(figure: str, languages: tuple[str, str]) -> str:
    """One that is not well formed in its own language is left as it is."""
    (point, group), (new_point, new_group) = map(_separators, languages)
    groups = rf"[1-9]\d{{0,2}}(?:(?:,\d\d)*[{group}'’\xa0\u202f]\d{{3}})+"  # India has pairs of digits too
    if not re.fullmatch(rf"(?:{groups}|[\d ]+)(?:[{point}]\d+)?", figure):
        return figure
    return figure.translate({ord(point): new_point, ord(group): new_group})


def _separators(language: str) -> tuple[str, str]:
    """Of decimals, and of thousands."""
    if language in CONVENTIONS["comma_and_point"].split():
        return ",", "."
    return (",", "\xa0") if language in CONVENTIONS["comma_and_space"].split() else (".", ",")


def _keeps_measures(source: str, translation: str, languages: tuple[str, str]) -> bool:
    """Models turn pounds into euros, and a billion into a "Billion", which in German is a thousand times as much."""
    signs = (sign for sign, names in CONVENTIONS["signs"].items() if sign in source)
    wanted = [f"{re.escape(sign)}|{CONVENTIONS['signs'][sign]}" for sign in signs]
    ours, theirs = (CONVENTIONS["scales"].get(language, []) for language in languages)
    wanted += [new for old, new in zip(ours, theirs, strict=False) if re.search(rf"(?i)\d[ -]?(?:{old})", source)]
    return all(re.search(pattern, translation, re.IGNORECASE) for pattern in wanted)
