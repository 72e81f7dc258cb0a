"""Put text, sizes and times into a form that is safe and pleasant to show in a terminal."""

import time
from collections.abc import Mapping
from datetime import datetime

from chatbot.transcripts.escaping import CONTROL, to_json, visible

__all__ = ["CONTROL", "age", "counted", "duration", "file_size", "held", "one_line", "to_json", "visible"]


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def file_size(size: int) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"


def age(moment: float) -> str:
    minutes = (time.time() - moment) / 60
    if minutes < 1:
        return "just now"
    for unit, length, limit in (("min", 1, 60), ("hour", 60, 24), ("day", 1440, 7)):
        if (number := int(minutes / length)) < limit:
            return f"{number} min ago" if unit == "min" else f"{counted(number, unit)} ago"
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d}"


def held(files: int, skipped: Mapping[str, int]) -> str:
    """What an added source holds."""
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in sorted(skipped.items()))
    return counted(files, "file") + f"; skipped {reasons}" * bool(reasons)
