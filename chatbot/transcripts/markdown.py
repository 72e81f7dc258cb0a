"""A chat as Markdown: the branch in view, under a heading for each speaker."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from chatbot.chat.conversation import Conversation
from chatbot.files.records import Record
from chatbot.messages import Message, fenced
from chatbot.transcripts.fences import FENCE, code_blocks

NEXT_CHAT = "<!-- next chat -->"
TITLE = re.compile(r"(?m)^# +(.*\S)")
SPEAKER = re.compile(r"(?aim)^##[ \t]+(user|assistant|system):?[ \t]*$")


def to_markdown(conversation: Conversation) -> str:
    chat = conversation.chat
    sections = [("system", chat.persona.prompt)] if chat.persona.prompt else []
    sections += [(message.role, _text(message)) for message in conversation.messages]
    text = f"# {' '.join(chat.title.split())}\n"
    for role, content in sections:
        text += f"\n## {role.capitalize()}\n\n{_escaped(content)}\n"
    return text


def _text(message: Message) -> str:
    calls = [f"Tool call ({one.outcome or 'done'}):\n" + fenced(f"{one}\n→ {one.result}") for one in message.calls]
    return "\n\n".join([*calls, replace(message, content=message.shown).full_text])


def from_markdown(text: str) -> Iterator[Record]:
    for number, chat in enumerate(re.split(f"(?m)^{NEXT_CHAT}$", text), 1):
        lines = chat.split("\n")
        code = _code(lines)
        roles = {place: found[1] for place, line in enumerate(lines) if (found := SPEAKER.match(line))}
        starts = [place for place in roles if place not in code]
        messages = [
            {"role": roles[start], "content": "\n".join(map(_unescaped, lines[start + 1 : end])).strip("\n")}
            for start, end in itertools.pairwise([*starts, len(lines)])
        ]
        if messages:
            heading = "\n".join(lines[: starts[0]])
            title = TITLE.search(heading)
            preface = TITLE.sub("", heading, 1).strip()
            yield Record(
                {"title": title and title[1], "messages": messages}, f"chat {number}", skipped=int(bool(preface))
            )
        elif chat.strip():
            yield Record({}, f"chat {number}", "it has no ## User or ## Assistant heading")


def _code(lines: list[str]) -> set[int]:
    return {place for block in code_blocks(lines) for place in block}


def _is_structure(line: str) -> bool:
    """Whether it is, behind any backslashes, a speaker's heading, a fence or the end of a chat."""
    bare = line.lstrip("\\")
    return bool(SPEAKER.match(bare) or FENCE.fullmatch(bare) or bare == NEXT_CHAT)


def _escaped(content: str) -> str:
    """A line that would read as structure gains a backslash. Fences that pair up within the message need none."""
    lines = content.split("\n")
    paired = {place for place in _code(lines) if FENCE.fullmatch(lines[place])}
    return "\n".join("\\" * (_is_structure(line) and place not in paired) + line for place, line in enumerate(lines))


def _unescaped(line: str) -> str:
    return line.removeprefix("\\") if _is_structure(line) else line
