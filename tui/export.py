"""Exported chats, for the app and the command line alike. They are safe to print."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from chatbot.conversation import Conversation
from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from chatbot.transcripts.markdown import NEXT_CHAT, to_markdown
from chatbot.transcripts.records import to_record
from tui.wording import to_json, visible

FORMATS = ("markdown", "jsonl")


def format_for(path: Path | None) -> str:
    return "jsonl" if path and path.suffix.lower() in (".jsonl", ".json", ".ndjson") else "markdown"


def export_text(conversations: Iterable[Conversation], format: str) -> Iterator[str]:
    for number, conversation in enumerate(conversations):
        if format == "jsonl":
            yield to_json(to_record(conversation)) + "\n"
        else:
            yield (f"\n{NEXT_CHAT}\n\n" if number else "") + visible(to_markdown(conversation))


def save_export(texts: Iterable[str], path: Path) -> None:
    if path.exists():
        raise GriceError(f"{path} already exists. Choose another name, or delete it first.")
    if not path.parent.is_dir():
        raise GriceError(f"There is no folder {path.parent}. Make it first, or choose another.")
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(texts)
