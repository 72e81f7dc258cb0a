"""Turn an engine that calls back into an iterator."""

import contextvars
import queue
import threading
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Generic, TypeVar

from chatbot.errors import CancelledError
from chatbot.progress import Progress, Reporter

T = TypeVar("T")


class Relay(Generic[T]):
    """The producer's end: it calls `emit`, and returns soon after `stopped` turns true."""

    def __init__(self, cancel: threading.Event) -> None:
        self._cancel = cancel
        self._abandoned = False
        self._items: queue.SimpleQueue[T | Exception | None] = queue.SimpleQueue()

    def stopped(self) -> bool:
        return self._abandoned or self._cancel.is_set()

    def emit(self, item: T) -> bool:
        self._items.put(item)
        return self.stopped()

    def run(self, produce: Callable[[], object]) -> Generator[T, None, None]:
        """Yield what `produce` emits on its own thread. It has ended by the time this does."""

        def work() -> None:
            try:
                produce()
            except Exception as error:
                self._items.put(error)
            finally:
                self._items.put(None)

        thread = threading.Thread(target=contextvars.copy_context().run, args=(work,), name="relay", daemon=True)
        thread.start()
        try:
            while (item := self._items.get()) is not None:
                if isinstance(item, Exception):
                    raise item
                yield item
        finally:
            self._abandoned = True
            thread.join()


def with_progress(work: Callable[[Reporter], T], cancel: threading.Event) -> Generator[Progress, None, T]:
    """Yield what the work reports, if that can be shown, and return its result."""
    relay: Relay[Progress] = Relay(cancel)
    results = []

    def report(progress: Progress) -> None:
        if relay.emit(progress) if progress.total or progress.warning else relay.stopped():
            raise CancelledError

    with closing(relay.run(lambda: results.append(work(report)))) as steps:
        yield from steps
    return results[0]
