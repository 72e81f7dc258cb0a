"""A chat as Markdown: the branch in view, under a heading for each speaker."""

import re
from collections.abc import Iterator
from dataclasses import replace

from chatbot.conversation import Conversation
from chatbot.transcripts.records import from_record
from chatbot.transcripts.transcript import BadRow, Transcript

NEXT_CHAT = "<!-- next chat -->"
TITLE = re.compile(r"(?m)^# +(.*\S)")
_SPEAKER = r"##[ \t]+(user|assistant|system):?[ \t]*$"
SPEAKER = re.compile("^" + _SPEAKER, re.IGNORECASE | re.MULTILINE)
# A line of a message that would read as structure gains a backslash, and loses it on import.
STRUCTURE = rf"(?=\\*(?:{_SPEAKER}|{NEXT_CHAT}$))"


def to_markdown(conversation: Conversation) -> str:
    chat = conversation.chat
    sections = [("system", chat.persona.prompt)] if chat.persona.prompt else []
    sections += [(message.role, replace(message, content=message.shown).full_text) for message in conversation.messages]
    text = f"# {' '.join(chat.title.split())}\n"
    for role, content in sections:
        escaped = re.sub("(?im)^" + STRUCTURE, r"\\", content)
        text += f"\n## {role.capitalize()}\n\n{escaped}\n"
    return text


def from_markdown(text: str) -> Iterator[Transcript | BadRow]:
    for number, chat in enumerate(re.split(f"(?m)^{NEXT_CHAT}$", text), 1):
        heading, *sections = SPEAKER.split(chat)
        title = TITLE.search(heading)
        messages = [
            {"role": role, "content": re.sub(r"(?im)^\\" + STRUCTURE, "", content.strip("\n"))}
            for role, content in zip(sections[::2], sections[1::2], strict=True)
        ]
        if messages:
            transcript = from_record({"title": title and title[1], "messages": messages})
            preface = TITLE.sub("", heading, 1).strip()
            yield replace(transcript, place=f"chat {number}", skipped=int(bool(preface)))
        elif chat.strip():
            yield BadRow(f"chat {number}", "it has no ## User or ## Assistant heading")
