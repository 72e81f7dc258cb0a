"""Read the times that logs and exports give their messages."""

import re
import time
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

DAY = 86_400
NUMBER = re.compile(r"\d{1,19}(?:[.,]\d+)?")
NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])\.?")
CLOCK = re.compile(r"(?i)\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?\s?m\.?)?")
ZONES = dict(EST=-5, EDT=-4, CST=-6, CDT=-5, MST=-7, MDT=-6, PST=-8, PDT=-7, BST=1, CET=1, CEST=2)  # noqa: C408
SPREADSHEET_DAYS = range(25_000, 75_000)  # from 1968 to 2105, counted from the last day but one of 1899
# What other languages write within a date and a time, in the form that is read.
SPELLINGS = [
    (re.compile(pattern), form)
    for pattern, form in [
        (r"(\d{4})\s*[.年년]\s*(\d\d?)\s*[.月월]\s*(\d\d?)[.日일]?", r"\1-\2-\3 "),
        (r"(?:下午|晚上|午後|오후)\s*([\d:]+)", r"\1 PM"),
        (r"(?:上午|凌晨|早上|午前|오전)\s*([\d:]+)", r"\1 AM"),
        (r"(?i)\b([ap])\.\s?m\b\.?", r"\1m"),
        (r"(?i)\b(klo|kl|um|uhr|à|às)\b\.?|،", " "),
        (r"(?<=\d[\s,])\s*(\d\d?)\.(\d\d)\.(\d\d)(?![\d.])", r" \1:\2:\3"),
        (r"(?<=\d[\s,])\s*(\d\d?)(?:\.| ?h ?)(\d\d)(?![\d.])", r" \1:\2"),
        (r" م$", " PM"),
        (r" ص$", " AM"),
    ]
]


def write_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def read_time(value: object, default: float) -> float:
    """A date that cannot be read does not cost the chat its import, and one in the future would keep it the latest."""
    seconds = None if value is None else seconds_of(value, day_first=True)
    return default if seconds is None else min(seconds, time.time())


def day_orders(values: Iterable[object]) -> list[bool]:
    """Whether these dates put the day before the month. Both answers, if they leave that open."""
    dates = [date for value in values if (date := NUMERIC_DATE.search(str(value)))]
    if any(int(date[3]) > 12 for date in dates):
        return [False]
    return [True] if not dates or any(int(date[1]) > 12 or date[2] == "." for date in dates) else [True, False]


def times_of(values: Sequence[str]) -> list[float | None]:
    """Of messages that are in order already, which may show whether days come first. None where nothing shows it."""
    readings = []
    for day_first in day_orders(values):
        seconds = {value: seconds_of(value, day_first) for value in set(values)}
        readings.append([seconds[value] for value in values])
    rising = [times for times in readings if (known := list(filter(None, times))) == sorted(known)] or readings
    return [first if first == last else None for first, last in zip(rising[0], rising[-1], strict=True)]


def seconds_of(value: object, day_first: bool) -> float | None:
    """Since 1970, from a time in any usual spelling. One with no zone is local."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)[:80]).split())
    try:
        moment = _from_number(text) if NUMBER.fullmatch(text) else _from_text(text, day_first)
        return moment.astimezone().timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def _from_number(text: str) -> datetime:
    number = float(text.replace(",", "."))
    if int(number) in SPREADSHEET_DAYS:
        return datetime(1899, 12, 30) + timedelta(days=number)
    if re.fullmatch(r"20\d{6}(\d{6})?", text):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    while number > 1e11:  # milliseconds, or finer
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _from_text(text: str, day_first: bool) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

    def year_first(date: re.Match[str]) -> str:
        day, month = (date[1], date[3]) if day_first else (date[3], date[1])
        return f"{date[4] if len(date[4]) == 4 else '20' + date[4]}-{month}-{day}"

    text = "".join(str(unicodedata.decimal(character, character)) for character in text)
    for pattern, form in SPELLINGS:
        text = pattern.sub(form, text)
    moment: datetime = parser.parse(NUMERIC_DATE.sub(year_first, text), tzinfos=_zone)
    return moment


def _zone(name: str | None, offset: int | None) -> int | None:
    return 3600 * ZONES[name] if offset is None and name in ZONES else offset
