"""Run a command's slow part off the screen's thread."""

import asyncio
from collections.abc import Callable

from chatbot.errors import CancelledError
from chatbot.progress import Progress, Reporter
from tui.screens.chat import ChatScreen

TOLD_EVERY = 500  # files or passages


def in_background(screen: ChatScreen, work: Callable[[Reporter], Callable[[], object]]) -> None:
    """`work` runs in a thread, and returns what is then to be done on the screen."""
    app = screen.app

    def report(progress: Progress) -> None:
        if not app.is_running:
            raise CancelledError
        if progress.detail and progress.done and not progress.done % TOLD_EVERY:
            app.call_from_thread(screen.tell, f"{progress.label}: {progress.detail}")

    async def run() -> None:
        with screen.reporting():
            (await asyncio.to_thread(work, report))()
            screen.conversation.reload()
            screen.redraw(chats=True)

    screen.run_worker(run())
