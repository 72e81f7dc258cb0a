"""Put a conversation's rows in the order they were said, however its table was sorted."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from chatbot.files.records import Record
from chatbot.transcripts import shapes
from chatbot.transcripts.cast import SIDES, side_of
from chatbot.transcripts.times import CLOCK, DAY, day_orders, seconds_of
from chatbot.transcripts.transcript import MalformedError
from pragmatics import Role


@dataclass(frozen=True)
class Ordered:
    rows: list[Record]
    times: Sequence[float | None]
    notice: str = ""


class Timeline:
    """What a whole table shows of its times: their columns, whether days come first, and which way it runs."""

    def __init__(self, rows: Sequence[Record]) -> None:
        names = dict.fromkeys(name for row in rows for name in row.fields)
        values = {name: [_text(row, name) for row in rows] for name in names if shapes.TIME.fullmatch(name)}
        values = values or {name: [_text(row, name) for row in rows] for name in names if shapes.CHANGED.match(name)}
        values = {name: texts for name, texts in values.items() if any(texts) and not _are_durations(name, texts)}
        clocks = [name for name, texts in values.items() if all(CLOCK.fullmatch(text) for text in texts if text)]
        # Beside the time of each message there may be that of its ticket, which has fewer values.
        dates = sorted((name for name in values if name not in clocks), key=lambda name: -len(set(values[name])))
        timed = bool(dates) and any(":" in text and not text.endswith(" 00:00:00") for text in values[dates[0]])
        self._columns = dates[:1] if timed else dates[:1] + clocks[:1]
        self._dated = bool(dates)
        self._day_orders = day_orders(values[dates[0]] if dates else [])
        self._seconds: dict[tuple[str, bool], float | None] = {}
        self._falling = _falls([one for one in self._times(rows, self._day_orders[0]) if one is not None])

    def order(self, rows: list[Record]) -> Ordered:
        """By turn numbers if each row has its own, or else by time, and then by the messages' own numbers."""
        readings = [self._times(rows, day_first) for day_first in self._day_orders]
        times = readings[0]
        unread = [text for row, one in zip(rows, times, strict=True) if one is None and (text := self._written(row))]
        notice = ""
        if turns := _numbers(rows, shapes.TURN):
            places = sorted(range(len(rows)), key=turns.__getitem__)
        elif unread:
            places = list(range(len(rows)))
            notice = f"Kept the rows in the file's order, since {self._columns[0]} is not a time in each of them."
        else:
            places, *others = (self._by_time(rows, reading) for reading in readings)
            if others and others[0] != places:
                raise MalformedError(
                    f'its {self._columns[0]} "{self._written(rows[places[0]])}" may have the day or the month first, '
                    "which changes the order of its messages. Write the dates as YYYY-MM-DD"
                )
        known = self._dated and readings[0] == readings[-1]
        return Ordered([rows[place] for place in places], [times[place] if known else None for place in places], notice)

    def _written(self, row: Record) -> str:
        texts = [_text(row, name) for name in self._columns]
        return " ".join([texts[0].removesuffix(" 00:00:00"), texts[1]] if texts[1:] else texts).strip()

    def _times(self, rows: Sequence[Record], day_first: bool) -> list[float | None]:
        keys = [(self._written(row), day_first) for row in rows]
        self._seconds |= {key: seconds_of(*key) if key[0] else None for key in set(keys) if key not in self._seconds}
        return [self._seconds[key] for key in keys]

    def _by_time(self, rows: list[Record], times: list[float | None]) -> list[int]:
        places = list(range(len(rows)))
        known = [one for one in times if one is not None]
        if not known or (not self._dated and max(known) - min(known) > DAY / 2):  # perhaps across midnight
            return places
        # A row with no time stays by the one above it.
        keys = list(itertools.accumulate(times, lambda last, one: last if one is None else one, initial=known[0]))[1:]
        if numbers := _numbers(rows, shapes.MESSAGE_ID):
            return sorted(places, key=lambda place: (keys[place], numbers[place]))
        # Rows of one minute may run either way in a table that has the newest first. Replies follow questions.
        falling = _falls(known) if len(set(known)) > 1 else self._falling
        ties = (places[::-1], places) if falling else (places,)
        orders = (sorted(order, key=lambda place: keys[place] or 0) for order in ties)
        return max(orders, key=lambda order: _answered([rows[place] for place in order]))


def _text(row: Record, name: str) -> str:
    return "" if (value := row.fields.get(name)) is None else str(value).strip()


def _are_durations(name: str, texts: list[str]) -> bool:
    """A column called "time" may say how long each reply took."""
    return name == "time" and all(re.fullmatch(r"\d{0,5}([.,]\d+)? ?(m?s|sec\w*|min\w*)?", text) for text in texts)


def _numbers(rows: list[Record], names: Sequence[str]) -> list[int]:
    """Empty unless each row has a number of its own. A question and its reply may share one."""
    numbers = [
        2 * int(value) + (side_of(shapes.speaker_of(row.fields)) is Role.ASSISTANT)
        for row in rows
        if (value := str(shapes.field(row.fields, names)).strip()).isdecimal() and len(value) < 20
    ]
    return numbers if len(set(numbers)) == len(rows) else []


def _falls(times: Sequence[float]) -> bool:
    return sum((later < earlier) - (later > earlier) for earlier, later in itertools.pairwise(times)) > 0


def _answered(rows: list[Record]) -> int:
    return list(itertools.pairwise(side_of(shapes.speaker_of(row.fields)) for row in rows)).count(SIDES)
