"""Open what a command is given: documents, transcripts and the saved chats."""

import sys
from pathlib import Path

import click

from chatbot.files.documents import read_attachment, read_document
from chatbot.messages import Attachment
from chatbot.settings import load_settings
from chatbot.store import Store
from tui.cli.output import notice

STDIN = "standard input"


def name_of(file: str) -> str:
    return STDIN if file == "-" else file


def open_store() -> Store:
    """It is closed when the command ends."""
    return click.get_current_context().with_resource(Store(load_settings().database))


def read_input(file: str) -> Attachment:
    """Named by its path, since several files may have one name."""
    if file != "-":
        return Attachment(file, read_attachment(Path(file)).text)
    if sys.stdin.isatty():
        notice("Type or paste the text, then Ctrl+D on a line of its own.")
    return Attachment(STDIN, read_document(sys.stdin.buffer, STDIN))
