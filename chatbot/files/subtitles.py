"""Find the cues of SRT and WebVTT subtitles, each with its place in the file.

A subtitle library would do for reading them, but writes back no cue number, setting, note or style as it was.
"""

import re
from dataclasses import dataclass
from itertools import zip_longest

TIME = r"\d+(?::\d{1,2}){1,2}(?:[.,]\d{1,3})?"
TIMING = re.compile(rf"(?m)^[ \t]*({TIME}) *--> *({TIME}).*")
OPENING = re.compile(rf"\s*+(?:(?P<vtt>WEBVTT)\b|(?:.*\n\s*+)?{TIME} *--> *{TIME})")
NEXT_NUMBER = re.compile(r"\n[ \t]*\d+[ \t]*\n\n?\Z")


@dataclass(frozen=True)
class Cue:
    """`start` and `end` are in seconds. `text` has its tags and line breaks, and begins at `offset` in the file."""

    start: float
    end: float
    text: str
    offset: int


def read_cues(text: str) -> list[Cue] | None:
    """None for a text that is not subtitles."""
    if not (opening := OPENING.match(text)):
        return None
    cues, timings = [], list(TIMING.finditer(text))
    for timing, following in zip_longest(timings, timings[1:]):
        body = text[timing.end() : following.start() if following else len(text)]
        if opening["vtt"]:  # where notes, styles and the next cue's name follow an empty line
            body = re.split(r"\n\n|(?<=\S)[ \t]*+\n[ \t]+\n", body, maxsplit=1)[0]
        if following:
            body = NEXT_NUMBER.sub("", body)
        offset = timing.end() + len(body) - len(body.lstrip())
        cues.append(Cue(_seconds(timing[1]), _seconds(timing[2]), body.strip(), offset))
    return cues


def _seconds(time: str) -> float:
    parts = time.replace(",", ".").split(":")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(parts)))
