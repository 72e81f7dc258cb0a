"""Read the documents that a command is given."""

import sys
from pathlib import Path

from chatbot.documents import read_attachment, read_document
from chatbot.messages import Attachment
from tui.cli.output import notice

STDIN = "standard input"


def read_input(file: str) -> Attachment:
    """Named by its path, since several files may have one name."""
    if file != "-":
        return Attachment(file, read_attachment(Path(file)).text)
    if sys.stdin.isatty():
        notice("Type or paste the text, then Ctrl+D on a line of its own.")
    return Attachment(STDIN, read_document(sys.stdin.buffer, STDIN))
