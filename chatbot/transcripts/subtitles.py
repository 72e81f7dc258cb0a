"""Who says what in SRT or WebVTT subtitles."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from chatbot.files.records import Record
from chatbot.files.subtitles import OPENING, TIMING, read_cues
from chatbot.transcripts.cast import is_label
from chatbot.transcripts.posts import Post, chat_of

VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]+)>")
MARKUP = re.compile(r"</?(?:[biucv]|font|ruby|rt|lang)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.I)
CHANGE = re.compile(r"(?:>>+|[-–—](?![\d-]))\s*")
NAME = re.compile(r"\[?([^\W\d_][\w.'’ ,()#/|&@-]{0,40}?)\]?\s?[:：](?!//|\d)\s*|\[(speaker[ _]?\w+)\]\s*", re.I)
UNNAMED = ("Speaker 1", "Speaker 2")


def first_cue(text: str) -> re.Match[str] | None:
    return OPENING.match(text) or TIMING.search(text)


def from_subtitles(text: str) -> Iterator[Record]:
    """A line that names no one continues the turn. After a dash, it is by whoever spoke before that."""
    voiced = bool(VOICE.search(text))
    turns: list[tuple[str, list[str]]] = []
    lines = [_read_line(line) for line in _lines(text)]
    labels = Counter(label[0].strip() for _, _, said in lines if (label := NAME.match(said)))
    for name, changed, said in lines:
        if not voiced and (label := NAME.match(said)):
            written = (label[1] or label[2]).strip()
            if _is_name(written, recurs=labels[label[0].strip()] > 1):
                name, said = written, said[label.end() :]
        if not name and (changed or not turns):
            name = turns[-2][0] if turns[1:] else UNNAMED[len(turns)]
        if name and (not turns or name.lower() != turns[-1][0].lower()):
            turns.append((name, []))
        turns[-1][1].append(said)
    if [name for name, _ in turns] in ([], [UNNAMED[0]]):
        yield Record({}, "line 1", 'these subtitles name no speakers. Start each turn with "NAME:" or a dash')
        return
    posts = [Post(name, " ".join(filter(None, said))) for name, said in turns]
    # What comes before the first name, such as "[Music]", is no one's.
    if posts[0].speaker == UNNAMED[0] and all(post.speaker not in UNNAMED for post in posts[1:]) and posts[2:]:
        posts[0] = Post("", "")
    yield chat_of(posts, "line 1")


def _lines(text: str) -> Iterator[str]:
    """A line with two speakers on it is two."""
    opening = first_cue(text)
    for cue in (opening and read_cues(text[opening.start() :])) or []:
        for line in cue.text.split("\n"):
            dashed = r"|(?<=[.!?]) (?=[-–] ?\w)" * line.startswith(("-", "–"))
            yield from filter(str.strip, re.split(rf"(?=<v[\s.]){dashed}", line))


def _read_line(line: str) -> tuple[str, bool, str]:
    """The voice's name, whether a dash marks a new speaker, and the words."""
    said = html.unescape(MARKUP.sub("", line)).strip()
    if change := CHANGE.match(said):
        said = said[change.end() :]
    if voice := VOICE.search(line):
        return html.unescape(voice[1]).strip(), False, said
    return "", bool(change and said), said


def _is_name(text: str, recurs: bool) -> bool:
    """As against the start of a sentence, such as "Here is the thing"."""
    words = text.split()
    capitals = not (words[0][0].islower() or words[-1][0].islower())
    spelt_as_name = capitals or (recurs and len(words) <= 2) or text.lower().startswith("speaker")
    return len(words) <= 4 and spelt_as_name and not is_label(text.lower())
