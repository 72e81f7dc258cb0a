"""Turn "tomorrow" and "two weeks ago" into ISO dates, no finer than the words themselves."""

import re
from datetime import date, datetime, timedelta

from pragmatics.annotate.deixis.scene import Pointer
from pragmatics.text.data_files import table
from pragmatics.text.grammar.tokens import Tokens

COUNT = (
    r"(?!this|next|last)(?P<count>\d{1,4}|an?|a couple of|a few|few|several|[a-z]{3,9})"
    r" (?P<unit>minute|hour|day|week|month|year)s?"
)
PART = r"(?:morning|afternoon|evening|night)"
TIME = re.compile(
    r"(?:(?P<far>(?:the )?day (?:after tomorrow|before yesterday))"
    rf"|(?P<near>today|tonight|tomorrow|yesterday)(?: {PART})?"
    rf"|(?P<ahead>in )?{COUNT}(?P<way> ago| from now| from today)?|(?:right )?now"
    rf"|(?P<shift>this coming|this|next|last|on) (?P<period>{PART}|weekend|week|month|year|[a-z]{{3,6}}day))(?!\S)"
)
DAYS = {"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1}
SHIFTS = {"last": -1, "next": 1}


def times(tokens: Tokens, now: datetime) -> dict[int, Pointer]:
    """By the place of each expression's first token."""
    found = {}
    for place, token in enumerate(tokens):
        if not any(near.isa("time", "period") for near in tokens.between(place, place + 4)) or token.isa("quote"):
            continue
        match = TIME.match(tokens.words(place, place + 7))
        if match and _points(match, tokens, place, end := place + len(match[0].split())):
            try:
                found[place] = Pointer(end, _resolved(match, now))
            except (OverflowError, ValueError):  # outside the years 1 to 9999
                found[place] = Pointer(end, None)
    return found


def _points(match: re.Match[str], tokens: Tokens, place: int, end: int) -> bool:
    before, after = tokens[place - 1], tokens[end]
    if match["count"]:
        counted = _count(match["count"]) is not None or match["count"] in ("a few", "few", "several")
        if not counted or before.isa("number") or before.word == "half":
            return False
        # "In a day" after "hours are" or "built" is a length of time.
        said = tokens.between(place - 12, place)
        lasting = any((token.isa("past") and not token.isa("base")) or token.word in ("many", "much") for token in said)
        ahead = match["ahead"] and not lasting and (match["count"] != "a" or match["unit"] != "day")
        return bool(match["way"] or ahead)
    if match["shift"]:
        named = not match["period"].endswith("day") or match["period"] in _names("weekdays")
        relative = before.word == "the" or before.isa("possessive") or after.word == "of"
        return (
            named
            and not relative
            and (match["shift"] != "on" or (match["period"].endswith("day") and _bare(tokens, end)))
        )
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


def _names(key: str) -> list[str]:
    return str(table(__file__, "words")[key]).split()


def _count(word: str) -> int | None:
    if word in _names("numbers"):
        return _names("numbers").index(word) + 1
    return int(word) if word.isdecimal() else {"a": 1, "an": 1, "a couple of": 2, "twenty": 20, "thirty": 30}.get(word)


def _resolved(match: re.Match[str], now: datetime) -> str | None:
    if match["far"]:
        return _moved(now, "day", 2 if "tomorrow" in match["far"] else -2)
    if match["near"]:
        return _moved(now, "day", DAYS[match["near"]])
    if match["count"]:
        count = _count(match["count"])
        return None if count is None else _moved(now, match["unit"], -count if match["way"] == " ago" else count)
    if not match["shift"]:
        return _moved(now, "minute", 0)
    period, shift, today = match["period"], SHIFTS.get(match["shift"], 0), now.date()
    if period in ("month", "year"):
        return _moved(now, period, shift)
    if period in ("week", "weekend"):
        monday = today + timedelta(7 * shift - today.weekday())
        return f"{monday + timedelta(5 if period == 'weekend' else 0)}/{monday + timedelta(6)}"
    if period in _names("weekdays"):
        return _weekday(today, _names("weekdays").index(period), shift).isoformat()
    return _moved(now, "day", shift)


def _weekday(today: date, weekday: int, shift: int) -> date:
    """Speakers differ over "next Friday". Here it is the first Friday after today."""
    if shift < 0:
        return today - timedelta((today.weekday() - weekday) % 7 or 7)
    return today + timedelta((weekday - today.weekday()) % 7 or 7 * shift)


def _moved(now: datetime, unit: str, count: int) -> str:
    if unit in ("month", "year"):
        year, month = divmod(now.year * 12 + now.month - 1 + count * (12 if unit == "year" else 1), 12)
        return date(year, month + 1, 1).isoformat()[: 4 if unit == "year" else 7]
    moment = now + timedelta(**{f"{unit}s": count})
    return moment.date().isoformat() if unit in ("day", "week") else moment.strftime("%Y-%m-%dT%H:%M")
