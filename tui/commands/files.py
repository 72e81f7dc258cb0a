"""Commands that attach files, and how any command reads and completes a path."""

import glob
import os
from collections.abc import Callable
from pathlib import Path

from chatbot.files.documents import RecordingError, read_attachment
from chatbot.messages import Attachment
from chatbot.progress import Reporter
from chatbot.speech.listening import listener
from tui.commands.background import in_background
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


def with_file(screen: ChatScreen, path: str, use: Callable[[Attachment], object]) -> None:
    """A document is used at once, and a recording when it has been written down, if the same chat is still open."""
    chat, settings = screen.conversation, screen.model.settings

    def work(report: Reporter) -> Callable[[], object]:
        file = read_attachment(Path(path), listener(settings, report))
        return lambda: (
            use(file) if screen.conversation is chat else screen.tell(f"{file.name} is ready. Give it again.")
        )

    try:
        use(read_attachment(Path(path)))
    except RecordingError:
        screen.tell(f"Listening to {Path(path).name}…")
        in_background(screen, work)


@command("attach", "Attach a file to your next message", "FILE", suggest=suggest_files)
def attach(call: Call) -> None:
    editor = call.screen.editor
    with_file(
        call.screen, typed_path(call.argument), lambda file: editor.set_attachments((*editor.draft.attachments, file))
    )


@command("detach", "Remove the files from your next message")
def detach(call: Call) -> None:
    call.screen.editor.set_attachments(())
