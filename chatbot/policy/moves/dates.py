"""Answer from the clock and the calendar a question that needs nothing else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from dateutil.relativedelta import relativedelta

from chatbot.messages import MoveName
from chatbot.policy.phrases import listed, reply, section
from chatbot.policy.plan import ReplyPlan, made, settled
from chatbot.policy.rules.counts import Sentences
from chatbot.policy.rules.style import NoLecture
from chatbot.policy.situation import Situation
from pragmatics.annotate.deixis.dates import times
from pragmatics.grounding.arithmetic import in_digits
from pragmatics.text.grammar.tokens import tokenize
from pragmatics.text.sentences import words

MONTHS: list[str] = section("words")["months"].split()
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
FEASTS = {
    "christmas eve": (12, 24),
    "christmas(?: day)?|xmas": (12, 25),
    "new year'?s eve|the end of the year|(?<=left )(?:in |of )?(?:this|the) year": (12, 31),
    "(?:the )?new year(?:'?s)?(?: day)?": (1, 1),
    "valentine'?s(?: day)?": (2, 14),
    "halloween": (10, 31),
}
MONTH = rf"(?P<month>{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)}|sept)\b\.?"
DAY, YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b", r"(?:,? (?:in )?(?P<year>\d{4}|(?:this|next|last) year))?"
WRITTEN = [
    rf"\b{DAY} (?:of )?{MONTH}{YEAR}",
    rf"\b{MONTH} (?:the )?{DAY}{YEAR}",
    r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)\b",
]
SPAN = r"(?P<count>\d{1,5}|an?) (?P<unit>day|week|fortnight|month|year)s?"
OFFSET = re.compile(rf"(?:add )?{SPAN} (?P<way>after|from|to|before|on)(?: the| on)? $")
# The question is then about another day or place than the clock's.
ELSEWHERE = re.compile(
    r"(?i)\b(?:if|suppose|assum\w+|say|pretend|imagine|riddle|(?:today|it)(?: is|'s|s| was) \w+day)\b"
)
TIME_AHEAD = re.compile(r"what time (?:will it be|is it) in (?P<count>\d{1,4}|an?) (?P<unit>hour|minute)s?\W*")
PAST = re.compile(r"\b(?:since|ago|was|been|did|passed)\b")
WHY = "Computed from this computer's clock, without the model."


@dataclass(frozen=True)
class Day:
    start: int
    end: int
    date: date
    name: str = ""  # how the turn put it, unless that was as a date


def start_from_today(situation: Situation) -> ReplyPlan | None:
    """For what the calendar alone does not answer. The model ignores a date in the prompt, but not one it has said."""
    if situation.has_paste or ELSEWHERE.search(situation.text):
        return None
    if ahead := TIME_AHEAD.fullmatch(in_digits(situation.text.lower())):
        then = situation.now + timedelta(
            **{f"{ahead['unit']}s": int(ahead["count"]) if ahead["count"].isdigit() else 1}
        )
        return settled(f"It will be {then:%H:%M} on {spelt(then.date())}.", MoveName.DATE, WHY)
    if zone := _zone_named(situation.text):
        there, place = situation.now.astimezone(ZoneInfo(zone)), zone.rpartition("/")[2].replace("_", " ")
        return settled(f"In {place} it is {there:%H:%M} on {spelt(there.date())}.", MoveName.DATE, WHY)
    if not situation.needs("clock") or _asks_of_an_event(situation):
        return None
    today = spelt(situation.now.date())
    if not re.search(r"(?i)\b(?:time|hours?|o'clock|minutes)\b", situation.text):
        opening = reply("today", today=today)
    else:
        opening = reply("now", time=f"{situation.now:%H:%M}", today=today)
    why = "The answer depends on the clock, so the reply starts from it. What follows is the model's."
    return ReplyPlan(situation.text, opening, rules=(Sentences(most=3), NoLecture()), moves=made(MoveName.DATE, why))


def _asks_of_an_event(situation: Situation) -> bool:
    """ "And the date?" may follow a question about a battle, or be about a file."""
    if re.search(r"(?i)\b(?:today|todays|tomorrow|yesterday|now|current|time|are we|is it\W*$)", situation.text):
        return False
    before = situation.history[-2:]
    if len(before) < 2 or before[-1].made(MoveName.DATE):
        return bool(situation.files)
    dated = re.search(r"(?i)\b(?:when|year|date|day)\b", before[0].content) or re.search(r"\d{4}", before[1].content)
    return bool(situation.files or dated or re.search(r"(?i)^and\b|\bexact|\bon\W*$", situation.text))


def _zone_named(text: str) -> str | None:
    """Of a question about the time now in one city that has a zone named after it."""
    found = re.search(r"(?i)\btime (?:is it |it is )?(?:right now |now )?in ([a-z ]+?)(?: right now| now)?\W*$", text)
    if not found or not set(words(text[: found.start()].replace("’", "'"))) <= listed("filler") | {"current", "local"}:
        return None
    city = found[1].title().replace(" ", "_")
    return min((zone for zone in available_timezones() if zone.endswith(f"/{city}")), default=None)


def tell_date(situation: Situation) -> ReplyPlan | None:
    if situation.has_paste or len(situation.asks) > 1 or len(situation.spoken) > 3 or ELSEWHERE.search(situation.text):
        return None
    ask = next(iter(situation.asks), situation.text)
    text, now = in_digits(ask.lower().replace("’", "'")), situation.now
    try:
        days = _days(text, now)
        rest = text
        for day in reversed(days):
            rest = f"{rest[: day.start]} {rest[day.end :]}"
        if not set(words(rest)) <= listed("filler") | listed("calendar"):
            return None
        # "That" and "it" may be a day of the sentence before, or something else from the chat.
        tense = " since" * bool(PAST.search(text))
        others = [day for one in situation.spoken if one != ask for day in _days(in_digits(one.lower()) + tense, now)]
        points = re.search(r"\b(?:that|was it|will it be|when(?: is|'s|s) it|been)\b", rest) and not days
        counts_from_other = others and any(day.name.startswith("in ") for day in days)
        if (
            (points and len(others) != 1)
            or counts_from_other
            or (not days and not points and _asks_of_an_event(situation))
        ):
            return None
        answer = _answer(" ".join(words(rest)), others if points else days, now)
    except (ValueError, OverflowError):  # no such day
        return None
    return settled(answer[0].upper() + answer[1:], MoveName.DATE, WHY) if answer else None


def spelt(day: date) -> str:
    return f"{_weekday(day)}, {without_weekday(day)}"


def without_weekday(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"


def _weekday(day: date) -> str:
    return WEEKDAYS[day.weekday()].title()


def _answer(asked: str, days: list[Day], now: datetime) -> str | None:
    today = now.date()
    if unit := re.search(r"\bhow (?:many (?:more )?(days|sleeps|weeks)|long|far)\b", asked):
        counts = re.search(r"\b(?:until|till?|untill|to|since|between|ago|been|away|off|left|from)\b", asked)
        return _distance(days, today, unit[1] == "weeks") if counts else None
    if re.search(r"\b(?:days|weeks) (?:between|until|till?|since|left)\b", asked):
        return _distance(days, today, "weeks" in asked)
    if re.search(r"\b(?:many|much|days|weeks|months|years)\b", asked):
        return None
    if re.match(r"is it\b", asked) and len(days) == 2 and days[0].name in WEEKDAYS:
        days = days[::-1]
    if re.match(r"is\b", asked) and days and days[-1].name in WEEKDAYS and len(days) <= 2:
        day = days[0] if len(days) == 2 else Day(0, 0, today, "today")
        return f"{'Yes' if WEEKDAYS[day.date.weekday()] == days[-1].name else 'No'}, {_told(day, today)}"
    if re.search(r"\btime\b", asked):
        is_now = re.search(r"time (?:is it|it is)|the (?:current |date and )?time|current time", asked)
        return f"It is {now:%H:%M} on {spelt(today)}." if is_now and all(day.date == today for day in days) else None
    if re.search(r"\b(?:a|next|last) (?:week|month|year)\b|(?<!the )(?<!what )(?<!which )\bweek\b", asked):
        return None  # a span that was not understood
    if len(days) == 1:
        moved = days[0].name[:1].isdigit()
        wanted = re.search(r"\b(?:day|date|weekday|when|whens|when's|month|year|what's|whats|what is)\b", asked)
        feast = any(re.fullmatch(name, days[0].name) for name in FEASTS) or not days[0].name or days[0].name in WEEKDAYS
        return _told(days[0], today) if moved or (wanted and not (feast and wanted[0].startswith("what"))) else None
    present = re.search(r"\b(?:is it|it is|are we|we're|we are|today's|todays|current|the (?:day and )?date$)", asked)
    if days or not present or not re.search(r"\b(?:day|date|weekday|month|year)\b", asked):
        return None
    return reply("today", today=spelt(today))


def _told(day: Day, today: date) -> str:
    verb = "was" if day.date < today else "is"
    weekday, written = _weekday(day.date), without_weekday(day.date)
    if not day.name:
        return f"{written} {verb} a {weekday}."
    name = re.sub("|".join([*WEEKDAYS, *MONTHS]), lambda word: word[0].title(), day.name.removeprefix("on "))
    name = f"{name.removeprefix('in ')} from now" if name.startswith("in ") else name
    if weekday in name and not name[0].isdigit():
        return f"{name} {verb} {written}."
    return f"{name} {verb} {spelt(day.date)}."


def _distance(days: list[Day], today: date, in_weeks: bool) -> str | None:
    dates = [day.date for day in days if day.name != "today"]
    if not 1 <= len(dates) <= 2:
        return None
    first, last = sorted(dates if len(dates) == 2 else [today, *dates])
    count = (last - first).days
    length = _counted(count, "day")
    if in_weeks:
        length = _counted(count // 7, "week") + f" and {_counted(count % 7, 'day')}" * bool(count % 7)
    return (
        f"{length}, from {'today' if first == today else spelt(first)} to {'today' if last == today else spelt(last)}."
    )


def _counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'s' * (count != 1)}"


def _days(text: str, now: datetime) -> list[Day]:
    """The days that a sentence names, in order."""
    found: list[Day] = []
    for day in _named(text, now):
        if not any(day.start < other.end and other.start < day.end for other in found):
            found.append(day)
    found.sort(key=lambda day: day.start)
    if len(found) == 2 and not found[1].name and found[1].date < found[0].date and not re.search(r"\d{4}", text):
        found[0] = replace(found[0], date=found[0].date - relativedelta(years=1))
    if len(found) == 2 and found[1].name in WEEKDAYS and found[1].date < found[0].date:
        found[1] = replace(found[1], date=found[1].date + timedelta(7))
    if (
        len(found) == 1
        and OFFSET.search(text[: found[0].start])
        and not re.search(r"\d{4}|(?:this|next|last) year", text)
    ):
        # A day that is counted from is the nearest of its name, be it past or to come.
        nearest = min(
            (found[0].date + relativedelta(years=step) for step in (0, -1, 1)), key=lambda day: abs(day - now.date())
        )
        found[0] = replace(found[0], date=nearest)
    return [_moved(day, text) for day in found]


def _moved(day: Day, text: str) -> Day:
    if not (offset := OFFSET.search(text[: day.start] + "on " * day.name.startswith("on "))):
        return day
    count = (int(offset["count"]) if offset["count"].isdigit() else 1) * (-1 if offset["way"] == "before" else 1)
    unit, count = ("week", 2 * count) if offset["unit"] == "fortnight" else (offset["unit"], count)
    way = "before" if count < 0 else "after"
    name = f"{_counted(abs(count), unit)} {way} {day.name.removeprefix('on ') or without_weekday(day.date)}"
    steps: dict[str, Any] = {f"{unit}s": count}
    return Day(offset.start(), day.end, day.date + relativedelta(**steps), name)


def _named(text: str, now: datetime) -> Iterator[Day]:
    today, past = now.date(), bool(PAST.search(text))
    for pattern in WRITTEN:
        for found in re.finditer(pattern, text):
            month = found["month"]
            number = int(month) if month.isdigit() else 1 + [name[:3] for name in MONTHS].index(month[:3])
            yield Day(*found.span(), _in_year(found["year"], number, int(found["day"]), today, past))
    for name, (number, day) in FEASTS.items():
        for found in re.finditer(rf"\b(?P<name>{name})\b{YEAR}", text):
            yield Day(*found.span(), _in_year(found["year"], number, day, today, past), found["name"])
    for found in re.finditer(
        rf"\b(?:in {SPAN}(?:'? time)?(?! from)|{SPAN.replace('?P<', '?P<other_')} (?P<way>ago|from now))", text
    ):
        count, unit = found["count"] or found["other_count"], found["unit"] or found["other_unit"]
        lead = f"{count} {unit} {'before' if found['way'] == 'ago' else 'after'} "
        moved = _moved(Day(len(lead), len(lead), today, "today"), lead)
        if found["way"] or count.isdigit() or not re.search(r"\bhow (?:many|much)\b", text):
            yield Day(*found.span(), moved.date, found[0].removesuffix(" time").rstrip("'"))
    tokens = tokenize(text)
    for place, pointer in times(tokens, now).items():
        if re.fullmatch(r"\d{4}-\d\d-\d\d", pointer.referent or ""):
            name = tokens.words(place, pointer.end)
            start, end = tokens[place].start, tokens[pointer.end - 1].end
            yield Day(start, end, date.fromisoformat(pointer.referent or ""), name)
    for found in re.finditer(rf"\b(?:{'|'.join(WEEKDAYS)})\b", text):
        ahead = (WEEKDAYS.index(found[0]) - today.weekday()) % 7
        yield Day(*found.span(), today + timedelta(ahead - 7 if past else ahead or 7), found[0])


def _in_year(year: str | None, month: int, day: int, today: date, past: bool) -> date:
    """With no year, the next such day, or the last if the sentence looks back."""
    if year:
        shift = {"this": 0, "next": 1, "last": -1}.get(year[:4])
        return date(int(year) if shift is None else today.year + shift, month, day)
    this = (month, day)
    shift = -(this > (today.month, today.day)) if past else this < (today.month, today.day)
    return date(today.year + shift, month, day)
