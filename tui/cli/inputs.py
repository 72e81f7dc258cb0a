"""Read the documents that a command is given."""

import os
import sys

from chatbot.documents import read_document
from chatbot.messages import Attachment
from tui.cli.output import notice

STDIN = "standard input"


def read_input(file: str) -> Attachment:
    """Named by its path, since several files may have one name."""
    if file != "-":
        with open(os.path.expanduser(file), "rb") as stream:
            return Attachment(file, read_document(stream, file))
    if sys.stdin.isatty():
        notice("Type or paste the text, then Ctrl+D on a line of its own.")
    return Attachment(STDIN, read_document(sys.stdin.buffer, STDIN))
