"""Run a command's slow part off the screen's thread."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from chatbot.errors import CancelledError
from chatbot.progress import Progress, Reporter
from tui.screens.chat import ChatScreen

TOLD_EVERY_S = 3


def in_background(screen: ChatScreen, work: Callable[[Reporter], Callable[[], object]]) -> None:
    """`work` runs in a thread, and returns what is then to be done on the screen."""
    app, told = screen.app, time.monotonic()

    def report(progress: Progress) -> None:
        nonlocal told
        if not app.is_running:
            raise CancelledError
        if progress.warning:
            app.call_from_thread(screen.warn, progress.warning)
        elif progress.total and time.monotonic() - told > TOLD_EVERY_S:
            told, state = time.monotonic(), progress.detail or f"{progress.done / progress.total:.0%}"
            app.call_from_thread(screen.tell, f"{progress.label}: {state}")

    async def run() -> None:
        with screen.reporting(), suppress(CancelledError):
            (await asyncio.to_thread(work, report))()
            screen.conversation.reload()
            screen.redraw(chats=True)

    screen.run_worker(run())
