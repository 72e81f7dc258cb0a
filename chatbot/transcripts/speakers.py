"""Conversations as people paste them: `Speaker: text`, with a rule between one conversation and the next."""

import itertools
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from chatbot.files.records import Record
from chatbot.transcripts.cast import MODELS, ROLES, STAFF, Cast, cast_of, has_both_sides, is_label, side_of, took
from chatbot.transcripts.fences import code_blocks
from pragmatics import Role

COLOUR = re.compile(r"\x1b\[[\d;]*m")  # as in a log taken from a terminal
_TIME = r"(?:[\[(]\d[\d\s:./,TZAPMapm+-]{3,30}[\])]|\d\d?:\d\d(?::\d\d)?)"
_NAME = r"[^\W\d_][\w.'’-]{0,24}(?: [\w.'’-]{1,24}){0,2}"
LABEL = re.compile(
    rf"(?m)^(?:{COLOUR.pattern})* ?(?:{_TIME}[ \t]+)?(?P<bold>\*\*)?(?P<name>{_NAME})(?: {_TIME})?"
    rf"(?:\*\*|{COLOUR.pattern})?"
    r"[ \t\xa0]?[:：](?!//|:)(?(bold)(?:\*\*)?)"
)
RULE = re.compile(r" ?([-=*_—])\1{2,}\s*")
TITLE = re.compile(r"#+ .*|.{0,79}[^.!?:]")
SENTENCE = re.compile(r"[^\W\d_].*[.!?…。！？]\W*|(?:[^\W\d_]+\W+){3}.*")


@dataclass(frozen=True)
class Line:
    """`name` is what stands before a colon, which may be a speaker's name, and `said` is what follows."""

    number: int
    text: str
    name: str = ""
    said: str = ""
    rule: bool = False


def first_speaker(text: str) -> re.Match[str] | None:
    """None unless there is clearly a dialogue. Two unknown names, once each, may be notes above another format."""
    names = [label["name"].lower() for label in LABEL.finditer(text)]
    cast = cast_of(names)
    if not has_both_sides(names, cast.roles) or (cast.notice and sum(name in cast.roles for name in names) <= 2):
        return None
    return next(label for label in LABEL.finditer(text) if label["name"].lower() in cast.roles)


def from_speakers(text: str) -> Iterator[Record]:
    for lines in _conversations(_lines(textwrap.dedent(COLOUR.sub("", text)).split("\n"))):
        if (cast := _cast(lines)).roles:
            yield _record(lines, _with_others(lines, cast))


def _lines(texts: list[str]) -> list[Line]:
    lines = []
    for number, text in enumerate(texts, 1):
        label = LABEL.match(text)
        name, said = (label["name"], text[label.end() :].lstrip()) if label else ("", text)
        lines.append(Line(number, text, name, said, bool(RULE.fullmatch(text))))
    speaking = {place for place, line in enumerate(lines) if line.name}
    for block in code_blocks([line.said for line in lines], speaking):
        for place in block[1:]:
            lines[place] = Line(lines[place].number, lines[place].text)
    return lines


def _cast(lines: list[Line]) -> Cast:
    return cast_of([line.name for line in lines if line.name])


def _conversations(lines: list[Line]) -> Iterator[list[Line]]:
    """A rule inside a reply is Markdown: it ends a conversation only if another starts under it."""
    rules = [place for place, line in enumerate(lines) if line.rule]
    start, last = 0, None
    for rule, end in zip([-1, *rules], [*rules, len(lines)], strict=True):
        part = [line for line in lines[rule + 1 : end] if line.text.strip()]
        cast = _cast(part)
        spoken = [(place, role) for place, line in enumerate(part) if (role := cast.roles.get(line.name.lower()))]
        if not spoken:
            continue
        above, first = spoken[0]
        titled = above <= 3 and all(TITLE.fullmatch(line.text.strip()) for line in part[:above])
        answers = first is Role.ASSISTANT and last is Role.USER
        if last and last is not Role.SYSTEM and titled and not answers:
            yield lines[start:rule]
            start = rule + 1
        last = spoken[-1][1]
    yield lines[start:]


def _with_others(lines: list[Line], cast: Cast) -> Cast:
    """Any further speakers, who answer the user unless their names say otherwise."""
    if not (others := _others(lines, cast)):
        return cast
    roles = {**cast.roles, **{name: side_of(name) or Role.ASSISTANT for name in others}}
    return Cast(roles, took({line.name: roles[line.name.lower()] for line in lines if line.name.lower() in roles}))


def _others(lines: list[Line], cast: Cast) -> set[str]:
    """The names that are neither of the two sides, and yet do not read as labels within a message."""
    turns: defaultdict[str, list[int]] = defaultdict(list)
    speaking: defaultdict[int, set[str]] = defaultdict(set)  # by turn, the names that have a sentence after them
    turn, listing = 0, False
    for line in lines:
        name = line.name.lower()
        if name in cast.roles:
            turn, listing = turn + 1, False
        elif turn and line.name and line.said and not listing and not is_label(name):
            turns[name].append(turn)
            if line.name.istitle() and SENTENCE.fullmatch(line.said):
                speaking[turn].add(name)
        listing = listing or line.said.rstrip().endswith(":")
    # A model's reply has labels of any kind, and whole dialogues. People in a chat seldom write either.
    people = bool(cast.notice) or all(line.name.lower() not in MODELS for line in lines)
    spoken = [line for line in lines if line.text.strip() and not line.rule]
    line_a_turn = all(line.name for line in itertools.dropwhile(lambda line: not line.name, spoken))

    def is_speaker(name: str) -> bool:
        if cast.notice and len(turns[name]) > 1:
            return True
        if name in ROLES:
            return name in STAFF
        sentences = {turn for turn in turns[name] if name in speaking[turn] and (people or len(speaking[turn]) == 1)}
        return bool(sentences) and (bool(side_of(name)) or line_a_turn or (people and len(sentences) > 1))

    return set(filter(is_speaker, turns))


def _record(lines: list[Line], cast: Cast) -> Record:
    starts = [place for place, line in enumerate(lines) if line.name.lower() in cast.roles]
    messages = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        first, *rest = lines[start:end]
        while rest and (rest[-1].rule or not rest[-1].text.strip()):
            rest.pop()
        content = "\n".join([first.said, *(line.text for line in rest)]).lstrip("\n").rstrip()
        messages.append({"role": cast.roles[first.name.lower()], "content": content})
    above = [line for line in lines[: starts[0]] if line.text.strip() and not line.rule]
    title = (above[0].said if above[0].name.lower() == "title" else above[0].text).strip("# \t") if above else ""
    place = f"line {lines[starts[0]].number}"
    return Record({"title": title, "messages": messages}, place, skipped=int(len(above) > 1), notice=cast.notice)
