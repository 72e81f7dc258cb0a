"""Tell the time elsewhere, and take a time from one zone to another."""

import re
from datetime import datetime
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from chatbot.tools.tool import ToolContext
from pragmatics.text.data_files import table
from pragmatics.text.dates import counted, spelt

PLACE = r"(?:the )?(?P<{}>[a-z][a-z ]{{1,25}}?)(?: time)?"
HERE, THERE = PLACE.format("here"), PLACE.format("there")
TIME = r"(?P<time>noon|midnight|\d{1,2}(?::\d\d)? ?[ap]\.?m\.?|\d{1,2}:\d\d)"
ASKING = r"(?:(?:please|can you|tell me|do you know|convert|what(?:'?s| is)|what time(?: is)?|the|current|local) )*"
NOW = r"(?: right now| now)?"
GIVEN = rf"(?:it(?:'?s| is)|(?:my|our|the) [a-z]+ (?:is|starts|begins) at|at) {TIME} (?:in )?{HERE}"
WANTED = rf"(?:what time|what|when)(?:'?s| is| will| would) (?:it|that|the time)(?: be)? in {THERE}"
WORDINGS = (
    re.compile(rf"{ASKING}(?:time(?: is it| it is)?|it|it is){NOW} in {THERE}{NOW}"),
    re.compile(rf"{ASKING}{TIME} (?:in )?{HERE} (?:in|to) {THERE}"),
    re.compile(rf"(?:if |when )?{GIVEN}(?:[,.;]| -)? (?:so )?{WANTED}"),
    re.compile(rf"{WANTED},? (?:if|when) {GIVEN}"),
    re.compile(rf"{ASKING}time difference between {HERE} and {THERE}"),
)


def time_zones(context: ToolContext, question: str) -> str | None:
    """Give the time in a city or a country, convert a time of today between two, or say how far apart they are."""
    text = " ".join(question.lower().replace("’", "'").rstrip("?.! ").split())
    found = next(filter(None, (wording.fullmatch(text) for wording in WORDINGS)), None)
    parts = found.groupdict() if found else {}
    if not parts or not all(parts[side] in _zones() for side in parts.keys() - {"time"}):
        return None
    there, here = (ZoneInfo(_zones()[parts.get(side, "utc")]) for side in ("there", "here"))
    moment = context.now.astimezone(here)
    if "here" not in parts:
        then = moment.astimezone(there)
        return f"In {_place(parts['there'])} it is {then:%H:%M} on {spelt(then.date())} ({there.key})."
    if "time" not in parts:
        minutes = (moment.astimezone(there).replace(tzinfo=None) - moment.replace(tzinfo=None)).total_seconds() // 60
        hours, rest = divmod(abs(int(minutes)), 60)
        gap = counted(hours, "hour") + f" and {counted(rest, 'minute')}" * bool(rest)
        how = f"is {gap} {'ahead of' if minutes > 0 else 'behind'}" if minutes else "has the same time as"
        return f"Today {there.key} {how} {here.key}.".replace("_", " ")
    if not (given := _at(moment, parts["time"])):
        return None
    return f"{_told(given)} is {_told(given.astimezone(there))}."


def _place(name: str) -> str:
    return name.upper() if len(name) <= 3 or (name.endswith(("est", "edt")) and len(name) == 4) else name.title()


def _told(moment: datetime) -> str:
    return f"{moment:%H:%M} on {spelt(moment.date())} in {str(moment.tzinfo).replace('_', ' ')}"


def _at(day: datetime, time: str) -> datetime | None:
    """None for a time that no clock shows, or that a change of the clocks skips or repeats."""
    time = {"noon": "12pm", "midnight": "12am"}.get(time, time)
    hour, minute = [*map(int, re.findall(r"\d+", time)), 0][:2]
    if half := re.search("[ap]", time):
        hour = hour % 12 + 12 * (half[0] == "p") if 1 <= hour <= 12 else 24
    if hour > 23 or minute > 59:
        return None
    moment = day.replace(hour=hour, minute=minute, fold=0)
    return moment if moment.utcoffset() == moment.replace(fold=1).utcoffset() else None


@cache
def _zones() -> dict[str, str]:
    """By the name of a city, or of a country that has one zone."""
    countries, places = (
        [line.split("\t") for line in (files("tzdata.zoneinfo") / name).read_text("utf-8").splitlines() if "\t" in line]
        for name in ("iso3166.tab", "zone.tab")
    )
    places = [place for place in places if not place[0].startswith("#")]
    # Provincial towns and research stations share their names with better-known places.
    zones = {zone.split("/")[1]: zone for _, _, zone, *_ in places if zone.count("/") == 1 and "Antarctica" not in zone}
    for code, name, *_ in countries:
        own = [zone for country, _, zone, *_ in places if country == code]
        zones |= {name: own[0]} if len(own) == 1 and name != "Georgia" else {}  # which is also a state
    zones |= {name: zone for zone, names in table(__file__, "words")["zones"].items() for name in names.split()}
    return {name.lower().replace("_", " "): zone for name, zone in zones.items()}
