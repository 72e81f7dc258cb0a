"""Exported chats, for the app and the command line alike. They are safe to print."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from chatbot.chat.conversation import Conversation
from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from chatbot.transcripts.escaping import to_json, visible
from chatbot.transcripts.markdown import NEXT_CHAT, to_markdown
from chatbot.transcripts.records import to_record

FORMATS = ("markdown", "jsonl")
JSON_ENDINGS = ("jsonl", "json", "ndjson")
# An ending that names no format, as in chats.bak or chats.2026-03, is only part of the name.
OTHER_ENDINGS = """
    csv tsv tab psv xls xlsx xlsm xlsb ods numbers parquet arrow feather avro db sqlite sqlite3 sql pkl pickle
    pdf doc docx docm odt rtf pages epub mobi ppt pptx odp xps ps tex latex typ rst adoc asciidoc org ipynb
    html htm xhtml mht mhtml xml yaml yml toml ini eml mbox msg srt vtt
    zip gz tgz bz2 xz zst 7z rar tar png jpg jpeg gif webp svg mp3 wav
"""


def format_for(path: Path | None) -> str:
    """The format that a file's ending names, or else Markdown."""
    ending = path.suffix.lower().removeprefix(".") if path else ""
    if ending in OTHER_ENDINGS.split():
        raise GriceError(
            f"Grice cannot export chats as .{ending}. End the file's name in .md for Markdown or .jsonl for JSON Lines."
        )
    return "jsonl" if ending in JSON_ENDINGS else "markdown"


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
    try:
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.writelines(texts)
    except PermissionError as error:
        raise GriceError(f"Cannot write in {path.resolve().parent}. Choose a file in another folder.") from error
