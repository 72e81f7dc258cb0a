"""Commands that attach files, and how any command reads and completes a path."""

import glob
import os
from pathlib import Path

from chatbot.files.documents import read_attachment
from tui.commands.registry import Call, command
from tui.render.wording import CONTROL
from tui.screens.chat import ChatScreen
from tui.widgets.suggestions import Suggestion

MOST_FILES = 200


def suggest_files(screen: ChatScreen, typed: str) -> list[Suggestion]:
    paths = sorted(glob.glob(glob.escape(os.path.expanduser(typed)) + "*"))[:MOST_FILES]
    names = [path + os.sep * os.path.isdir(path) for path in paths if not CONTROL.search(path)]
    return [Suggestion(name, name, complete=not name.endswith(os.sep)) for name in names]


def typed_path(typed: str) -> str:
    """A file dragged onto a terminal arrives quoted, or with its spaces escaped."""
    return typed if os.path.exists(typed) else typed.strip("'\"").replace("\\ ", " ")


@command("attach", "Attach a file to your next message", "FILE", suggest=suggest_files)
def attach(call: Call) -> None:
    editor = call.screen.editor
    editor.set_attachments((*editor.draft.attachments, read_attachment(Path(typed_path(call.argument)))))


@command("detach", "Remove the files from your next message")
def detach(call: Call) -> None:
    call.screen.editor.set_attachments(())
