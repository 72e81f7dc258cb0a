"""Read the days and times that a sentence names: "tomorrow", "two weeks ago", "4 July", "a week on Monday"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from pragmatics.text.grammar.tokens import Tokens, tokenize
from pragmatics.text.vocabulary import NUMBERS

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAYS = {"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1}
SHIFTS = {"last": -1, "next": 1}
COUNTS = NUMBERS | {"a": 1, "an": 1, "a couple of": 2}
FEASTS = {
    "christmas eve": (12, 24),
    "christmas(?: day)?|xmas": (12, 25),
    "new year'?s eve|the end of the year|(?<=left )(?:in |of )?(?:this|the) year": (12, 31),
    "(?:the )?new year(?:'?s)?(?: day)?": (1, 1),
    "valentine'?s(?: day)?": (2, 14),
    "halloween": (10, 31),
}
SPAN = (
    r"(?!this|next|last)(?P<count>\d{1,5}|an?|a couple of|a few|few|several|[a-z]{3,9})"
    r" (?P<unit>minute|hour|day|week|fortnight|month|year)s?"
)
PART = r"(?:morning|afternoon|evening|night)"
RELATIVE = re.compile(
    r"(?:(?P<far>(?:the )?day (?:after tomorrow|before yesterday))"
    rf"|(?P<near>today|tonight|tomorrow|yesterday)(?: {PART})?"
    rf"|(?P<ahead>in )?{SPAN}(?P<way> ago| from now| from today)?|(?:right )?now"
    rf"|(?P<shift>this coming|this|next|last|on) (?P<period>{PART}|weekend|week|month|year|[a-z]{{3,6}}day))(?!\S)"
)
MONTH = rf"(?P<month>{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)}|sept)\b\.?"
DAY, YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b", r"(?:,? (?:in |of )?(?P<year>\d{4}|(?:this|next|last) year))?"
WRITTEN = [
    rf"\b{DAY} (?:of )?{MONTH}{YEAR}",
    rf"\b{MONTH} (?:the )?{DAY}{YEAR}",
    r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)\b",
]
OFFSET = re.compile(rf"(?P<add>add )?\b{SPAN} (?P<way>after|from|before|on|(?(add)to|(?!)))(?: the| on)? $")
DEADLINE = re.compile(
    r"(?i)\b(?:(?:by|before|until|on|for) )?(?:(?:(?:this|next) )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    rf"|today|tonight|tomorrow|(?:this|next) (?:{PART}|weekend|week|month|year)|(?:the )?next meeting"
    r"|(?:the )?end of (?:the |this |next )?\w+"
    rf"|(?:the )?\d\d?(?:st|nd|rd|th)? (?:of )?(?:{'|'.join(MONTHS)})|(?:{'|'.join(MONTHS)}) \d\d?(?:st|nd|rd|th)?)\b"
    rf"(?: {PART})?|\b(?:by|before) (?:noon|the \d\d?(?:st|nd|rd|th)|\d\d?(?::\d\d)? ?[ap]m|{'|'.join(MONTHS)})\b"
)
SWAPPED_DAYS = 60
PAST = re.compile(r"\b(?:since|ago|was|been|did|passed)\b")


class Relative(NamedTuple):
    """`end` is the place after its last token. `referent` is in ISO 8601, and no finer than the words themselves."""

    end: int
    referent: str | None
    moment: datetime | None = None  # only where the words fix the day


@dataclass(frozen=True)
class Day:
    start: int
    end: int
    date: date
    name: str = ""  # how the text put it, unless that was as a date
    is_yearless: bool = False


def relative_times(tokens: Tokens, now: datetime) -> dict[int, Relative]:
    """Those that are counted from now, by the place of their first token."""
    found = {}
    for place, token in enumerate(tokens):
        if not any(near.isa("time", "period") for near in tokens.between(place, place + 4)) or token.isa("quote"):
            continue
        match = RELATIVE.match(tokens.words(place, place + 7))
        if match and _points(match, tokens, place, end := place + len(match[0].split())):
            try:
                found[place] = Relative(end, *_resolved(match, now))
            except (OverflowError, ValueError):  # outside the years 1 to 9999
                found[place] = Relative(end, None)
    return found


def _points(match: re.Match[str], tokens: Tokens, place: int, end: int) -> bool:
    before, after = tokens[place - 1], tokens[end]
    if match["count"]:
        is_count = _count(match) is not None or match["count"] in ("a few", "few", "several")
        if not is_count or before.isa("number") or before.word == "half":
            return False
        # "In a day" after "hours are" or "built" is a length of time.
        said = tokens.between(place - 12, place)
        lasting = any((token.isa("past") and not token.isa("base")) or token.word in ("many", "much") for token in said)
        ahead = match["ahead"] and not lasting and (match["count"] != "a" or match["unit"] != "day")
        return bool(match["way"] or ahead)
    if match["shift"]:
        is_weekday = match["period"] in WEEKDAYS
        if before.word == "the" or before.isa("possessive") or after.word == "of":
            return False
        return is_weekday and _bare(tokens, end) if match["shift"] == "on" else is_weekday or "day" not in match[0]
    if match[0] == "now":
        # Opening a command or a question, it only marks the next step.
        return not (before.isa("mark", "opener", "interjection") and not after.isa("pronoun", "possessive"))
    return True


def _bare(tokens: Tokens, end: int) -> bool:
    dated = any(token.isa("number", "period") for token in tokens.between(end, end + 3))
    habitual_or_past = any(
        (token.isa("past") and not token.isa("base")) or token.word in ("was", "were", "usually")
        for token in tokens.between(end - 14, end + 3 * tokens[end].isa("nominative", "mark"))
    )
    return not habitual_or_past and (not dated or tokens[end].word == "at")


def _count(span: re.Match[str]) -> int | None:
    return int(span["count"]) if span["count"].isdecimal() else COUNTS.get(span["count"])


def _step(unit: str, count: int) -> relativedelta:
    steps: dict[str, Any] = {"weeks": 2 * count} if unit == "fortnight" else {f"{unit}s": count}
    return relativedelta(**steps)


def _resolved(match: re.Match[str], now: datetime) -> tuple[str | None, datetime | None]:
    period, shift = match["period"], SHIFTS.get(match["shift"], 0)
    unit, count = "day", shift
    if match["far"] or match["near"]:
        count = DAYS[match["near"]] if match["near"] else 2 if "tomorrow" in match["far"] else -2
    elif match["count"]:
        if (steps := _count(match)) is None:
            return None, None
        unit, count = match["unit"], -steps if match["way"] == " ago" else steps
    elif period in ("week", "weekend"):
        monday = now.date() + timedelta(7 * shift - now.weekday())
        return f"{monday + timedelta(5 if period == 'weekend' else 0)}/{monday + timedelta(6)}", None
    elif period in WEEKDAYS:
        count = _days_to(period, now, shift)
    elif period in ("month", "year") or not period:
        unit = period or "minute"
    moment = now + _step(unit, count)
    length = {"year": 4, "month": 7, "hour": 16, "minute": 16}.get(unit, 10)
    is_vague = period in ("month", "year") or match[0] in ("now", "right now")
    return moment.isoformat()[:length], None if is_vague else moment


def _days_to(weekday: str, now: datetime, shift: int) -> int:
    """Speakers differ over "next Friday". Here it is the first Friday after today."""
    ahead = (WEEKDAYS.index(weekday) - now.weekday()) % 7
    return ahead - 7 if shift < 0 else ahead or 7 * shift


def days_in(text: str, now: datetime, past: bool = False) -> list[Day]:
    """Of a sentence in lower case, in order. Raises ValueError or OverflowError where there is no such day."""
    found: list[Day] = []
    for day in _named(text, now, past or bool(PAST.search(text))):
        if not any(day.start < other.end and other.start < day.end for other in found):
            found.append(day)
    found.sort(key=lambda day: day.start)
    if len(found) == 2:
        found = _as_range(found[0], found[1], bool(re.search(r"\b(?:from|between) $", text[: found[0].start])))
    elif len(found) == 1 and found[0].is_yearless and OFFSET.search(text[: found[0].start]):
        # A day that is counted from is the nearest of its name, be it past or to come.
        years = (found[0].date + _step("year", step) for step in (0, -1, 1))
        found = [replace(found[0], date=min(years, key=lambda day: abs(day - now.date())))]
    return [_offset(day, text) for day in found]


def _as_range(first: Day, last: Day, opens: bool) -> list[Day]:
    """An end with no year is the nearest such day on its own side of the other. "From" or "between" `opens` a range."""
    if first.is_yearless and (opens or not last.name or last.is_yearless):
        day = first.date.replace(year=last.date.year)
        if 0 < (day - last.date).days < SWAPPED_DAYS:
            raise ValueError("the ends may be in either order")
        first = replace(first, date=day - _step("year", day > last.date))
    elif last.is_yearless:
        day = last.date.replace(year=first.date.year)
        last = replace(last, date=day + _step("year", day < first.date))
    elif last.name in WEEKDAYS and last.date < first.date:
        last = replace(last, date=last.date + timedelta(7))
    return [first, last]


def _offset(day: Day, text: str) -> Day:
    offset = OFFSET.search(text[: day.start] + "on " * day.name.startswith("on "))
    if not offset or (count := _count(offset)) is None or offset["unit"] in ("minute", "hour"):
        return day
    way = "before" if offset["way"] == "before" else "after"
    name = f"{counted(count, offset['unit'])} {way} {day.name.removeprefix('on ') or without_weekday(day.date)}"
    return Day(offset.start(), day.end, day.date + _step(offset["unit"], -count if way == "before" else count), name)


def _named(text: str, now: datetime, past: bool) -> Iterator[Day]:
    def in_year(found: re.Match[str], month: int, day: int, name: str = "") -> Day:
        """With no year, the next such day, or the last if the sentence looks back."""
        year, today = found["year"], (now.month, now.day)
        shift = SHIFTS.get(year[:4], 0) if year else -((month, day) > today) if past else (month, day) < today
        number = int(year) if year and year.isdigit() else now.year + shift
        return Day(*found.span(), date(number, month, day), name, is_yearless=not year)

    for found in (found for pattern in WRITTEN for found in re.finditer(pattern, text)):
        month = found["month"]
        number = int(month) if month.isdigit() else 1 + [name[:3] for name in MONTHS].index(month[:3])
        yield in_year(found, number, int(found["day"]))
    for feast, (number, day) in FEASTS.items():
        for found in re.finditer(rf"\b(?P<name>{feast})\b{YEAR}", text):
            yield in_year(found, number, day, found["name"])
    tokens = tokenize(text)
    for place, (end, _, moment) in relative_times(tokens, now).items():
        if moment:
            yield Day(tokens[place].start, tokens[end - 1].end, moment.date(), tokens.words(place, end))
    for found in re.finditer(rf"\b(?:{'|'.join(WEEKDAYS)})\b", text):
        yield Day(*found.span(), now.date() + timedelta(_days_to(found[0], now, -1 if past else 1)), found[0])


def spelt(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()].title()}, {without_weekday(day)}"


def without_weekday(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"


def counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'s' * (count != 1)}"
