"""Open what a command is given: documents, transcripts and the saved chats."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import IO

import click

from chatbot.files.documents import read_attachment, read_document
from chatbot.messages import Attachment
from chatbot.settings import load_settings
from chatbot.store import Store
from tui.cli.output import notice, progress_bar

STDIN = "standard input"


def name_of(file: str) -> str:
    return STDIN if file == "-" else file


def open_store() -> Store:
    """It is closed when the command ends."""
    return click.get_current_context().with_resource(Store(load_settings().database))


def read_file(file: str) -> Attachment:
    """A document, or the transcript of a recording."""
    return read_attachment(Path(file), _listen)


def read_input(file: str) -> Attachment:
    """Named by its path, since several files may have one name."""
    if file != "-":
        return replace(read_file(file), name=file)
    if sys.stdin.isatty():
        notice("Type or paste the text, then Ctrl+D on a line of its own.")
    return read_document(sys.stdin.buffer, STDIN, _listen)


def _listen(stream: IO[bytes], name: str) -> Attachment:
    from chatbot.speech.listening import listener

    with progress_bar() as report:
        return listener(load_settings(), report)(stream, name)
