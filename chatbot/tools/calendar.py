"""Answer from the clock and the calendar, or not at all."""

import re
from datetime import date, datetime, timedelta

from chatbot.tools.tool import ToolContext
from pragmatics.grounding.arithmetic import in_digits
from pragmatics.text.data_files import word_list
from pragmatics.text.dates import FEASTS, MONTHS, PAST, WEEKDAYS, Day, counted, days_in, spelt, without_weekday
from pragmatics.text.sentences import words
from pragmatics.text.vocabulary import FILLER

CALENDAR = FILLER | word_list(__file__, "words", "calendar")
TIME_AHEAD = re.compile(r"what time (?:will it be|is it) in (?P<count>\d{1,4}|an?) (?P<unit>hour|minute)s?\W*")
# Beside the question, these may change what it means: "don't count weekends", "I'm in Tokyo".
QUALIFIES = re.compile(r"\d|\b(?:day|week|month|year|count|includ|inclus|exclu|after|before|zone|(?:in|from) \w+\W*$)")
POINTS_BACK = re.compile(r"\b(?:that|was it|will it be|when(?: is|'s|s) it|been)\b")
SPLICE = re.compile(r"(.+?)[,;:\s–—-]+(?:so )?((?:what|which|when)\b[^,;]*)")  # "it's due in a week, what day is that"


def calendar(context: ToolContext, question: str, given: str = "") -> str | None:
    """Tell the date, the time, a day of the week or the days between two dates. `given` is what was said beside it.

    Gives nothing unless the answer accounts for every number and date in both.
    """
    text, given = (in_digits(one.lower().replace("’", "'")) for one in (question, given))
    now = context.now
    try:
        if (joined := SPLICE.fullmatch(text)) and POINTS_BACK.search(joined[2]) and days_in(joined[1], now):
            text, given = joined[2], f"{given} {joined[1]}"
        days, others = days_in(text, now), days_in(given, now, bool(PAST.search(text)))
        rest = _without(days, text)
        points = not days and bool(POINTS_BACK.search(rest))
        if len(others) != points or QUALIFIES.search(_without(others, given)):
            return None
        if (clock := _clock(text, now)) or not set(words(rest)) <= CALENDAR:
            return clock
        if any(re.search("hour|minute", day.name) for day in days):
            return None
        answer = _answer(" ".join(words(rest)), others if points else days, now)
    except (ValueError, OverflowError):  # no such day
        return None
    return answer and answer[0].upper() + answer[1:]


def _without(days: list[Day], text: str) -> str:
    for day in reversed(days):
        text = f"{text[: day.start]} {text[day.end :]}"
    return text


def _clock(text: str, now: datetime) -> str | None:
    """The time some hours on."""
    if ahead := TIME_AHEAD.fullmatch(text):
        then = now + timedelta(**{f"{ahead['unit']}s": int(ahead["count"]) if ahead["count"].isdigit() else 1})
        return f"It will be {then:%H:%M} on {spelt(then.date())}."
    return None


def _answer(asked: str, days: list[Day], now: datetime) -> str | None:
    today = now.date()
    if re.search(r"\b(?:months|years|of (?:the )?year)\b|\bsince\b.*\b(?:until|till)\b", asked):
        return None
    if re.search(r"\bhow (?:many (?:more )?(?:days|sleeps|weeks)|long|far)\b", asked):
        counts = re.search(r"\b(?:until|till?|untill|to|since|between|ago|been|away|off|left|from)\b", asked)
        return _distance(days, today, "weeks" in asked) if counts else None
    if re.search(r"\b(?:days|weeks) (?:between|until|till?|since|left)\b", asked):
        return _distance(days, today, "weeks" in asked)
    if re.search(r"\b(?:many|much|days|weeks)\b", asked):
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
    return f"Today is {spelt(today)}."


def _told(day: Day, today: date) -> str:
    verb = "was" if day.date < today else "is"
    weekday, written = WEEKDAYS[day.date.weekday()].title(), without_weekday(day.date)
    if not day.name:
        return f"{written} {verb} a {weekday}."
    name = re.sub("|".join([*WEEKDAYS, *MONTHS]), lambda word: word[0].title(), day.name.removeprefix("on "))
    name = f"{name.removeprefix('in ')} from now" if name.startswith("in ") else name
    if weekday in name and not name[0].isdigit():
        return f"{name} {verb} {written}."
    return f"{name} {verb} {spelt(day.date)}."


def _distance(days: list[Day], today: date, in_weeks: bool) -> str | None:
    dates = [day.date for day in days if day.name != "today"]
    if not 1 <= len(dates) <= 2 or dates == [today]:
        return None
    first, last = sorted(dates if len(dates) == 2 else [today, *dates])
    count = (last - first).days
    length = counted(count, "day")
    if in_weeks:
        length = counted(count // 7, "week") + f" and {counted(count % 7, 'day')}" * bool(count % 7)
    return (
        f"{length}, from {'today' if first == today else spelt(first)} to {'today' if last == today else spelt(last)}."
    )
