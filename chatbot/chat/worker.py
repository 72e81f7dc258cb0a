"""One thread for all heavy work, since two engines at once on a few cores slow each other many times over.

It loads the model first, then writes replies in the order asked, and reads ahead when there is nothing else.
"""

import threading
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from chatbot.backends.annotator import Annotator
from chatbot.backends.protocol import Backend
from chatbot.chat.assistant import Asked, Assistant, Finished, Reading, ReplyEvent, finish
from chatbot.chat.conversation import Conversation
from chatbot.chat.toolbox import Toolbox
from chatbot.errors import CancelledError, explain
from chatbot.messages import Draft, FinishReason, Message
from chatbot.progress import Progress, Reporter
from chatbot.settings import Settings

CLOSE_TIMEOUT_S = 3


@dataclass(frozen=True)
class Loading:
    model: str
    progress: Progress


@dataclass(frozen=True)
class Loaded:
    backend: Backend
    settings: Settings


@dataclass(frozen=True)
class LoadFailed:
    """`backend` is the earlier model, if that is still in use."""

    error: str
    backend: Backend | None


@dataclass(frozen=True)
class Verified:
    """The reply's notes hold the result, unless there is an `error` or it was stopped."""

    reply: Message
    error: str = ""


WorkerEvent = ReplyEvent | Loading | Loaded | LoadFailed | Verified
Preparer = Callable[[Settings, Reporter], Callable[[], Backend]]


@dataclass(eq=False)
class _Job:
    run: Callable[[threading.Event], None]
    conversation: Conversation | None = None
    reply_id: str | None = None
    writes: bool = True
    cancel: threading.Event = field(default_factory=threading.Event)


class ModelWorker:
    """`listen` is called with each event, mostly from the worker's thread."""

    def __init__(
        self,
        settings: Settings,
        prepare: Preparer,
        listen: Callable[[WorkerEvent], object],
        reader: Annotator | None = None,
    ) -> None:
        self._reader, self.toolbox = reader, Toolbox(settings)
        self._asked: Asked | None = None
        self._settings, self._prepare, self._listen = settings, prepare, listen
        self._assistant: Assistant | None = None
        self._changed = threading.Condition()
        self._load: _Job | None = None
        self._replies: deque[_Job] = deque()
        self._reading: _Job | None = None
        self._running: _Job | None = None
        self._closed = False
        self._failure = ""
        self._thread = threading.Thread(target=self._work, name="model", daemon=True)
        self._thread.start()

    def load(self, settings: Settings) -> None:
        """Change model, once the reply under way (if any) has ended."""
        with self._changed:
            for job in filter(None, (self._load, self._reading)):
                job.cancel.set()
            self._load = _Job(partial(self._try_loading, settings))
            self._changed.notify()

    def write(self, conversation: Conversation, reply_id: str) -> None:
        with self._changed:
            self._drop_reading()
            self._replies.append(_Job(partial(self._write, conversation, reply_id), conversation, reply_id))
            self._changed.notify()

    def verify(self, conversation: Conversation, reply_id: str) -> None:
        with self._changed:
            self._drop_reading()
            self._replies.append(_Job(partial(self._verify, conversation, reply_id), conversation, reply_id, False))
            self._changed.notify()

    def read_ahead(self, conversation: Conversation, draft: Draft) -> None:
        """Only the latest draft is read."""
        with self._changed:
            self._drop_reading()
            self._reading = _Job(partial(self._read_ahead, conversation, draft))
            self._changed.notify()

    def stop_reading(self) -> None:
        with self._changed:
            self._drop_reading()

    def _drop_reading(self) -> None:
        if self._reading:
            self._reading.cancel.set()
        self._reading = None

    def pending(self, conversation: Conversation | None = None) -> list[str]:
        """The ids of the replies being written or waiting, in one conversation or in all."""
        with self._changed:
            return [job.reply_id for job in self._replies if job.reply_id and conversation in (None, job.conversation)]

    def stop(self, reply_ids: Collection[str]) -> None:
        with self._changed:
            self._stop([job for job in self._replies if job.reply_id in reply_ids])

    def stop_next(self, conversation: Conversation) -> bool:
        """Stop this conversation's next reply, or else any other's. Returns whether there was one."""
        with self._changed:
            jobs = [job for job in self._replies if not job.cancel.is_set()]
            self._stop(sorted(jobs, key=lambda job: job.conversation is not conversation)[:1])
        return bool(jobs)

    def stop_loading(self) -> None:
        with self._changed:
            if self._load:
                self._load.cancel.set()

    def _stop(self, jobs: list[_Job]) -> None:
        for job in jobs:
            job.cancel.set()
            self._changed.notify()
            if job is not self._running and job.conversation and job.reply_id:
                self._replies.remove(job)
                if job.writes:
                    self._listen(finish(job.conversation, job.reply_id, FinishReason.CANCELLED))
                else:
                    self._listen(Verified(job.conversation.tree[job.reply_id]))

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._stop(list(self._replies))
            if self._running:
                self._running.cancel.set()
            self._changed.notify()
        self._thread.join(CLOSE_TIMEOUT_S)
        self.toolbox.close()

    def _next(self) -> _Job | None:
        return self._load or next(iter(self._replies), None) or self._reading

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._next())
                job = self._running = None if self._closed else self._next()
            if job is None:
                break
            job.run(job.cancel)
            with self._changed:
                self._load = None if self._load is job else self._load
                self._reading = None if self._reading is job else self._reading
        self._unload()

    def _unload(self) -> None:
        if self._assistant:
            self._assistant.close()
            self._assistant.backend.close()
        self._assistant = None

    def _try_loading(self, settings: Settings, cancel: threading.Event) -> None:
        def report(progress: Progress) -> None:
            if cancel.is_set():
                raise CancelledError
            self._listen(Loading(settings.model, progress))

        try:
            load = self._prepare(settings, report)
            self._unload()
            self._assistant = Assistant(load(), settings, self._reader, self.toolbox)
        except Exception as error:
            self._failure = explain(error)
            kept = self._assistant.backend if self._assistant else None
            self._listen(LoadFailed("" if cancel.is_set() else self._failure, kept))
        else:
            self._settings = settings
            self._listen(Loaded(self._assistant.backend, settings))

    def _write(self, conversation: Conversation, reply_id: str, cancel: threading.Event) -> None:
        if self._assistant is None:  # the network or the server may be back by now
            self._try_loading(self._settings, cancel)
        if self._assistant is not None:
            for event in self._assistant.write(conversation, reply_id, cancel):
                if isinstance(event, Asked):
                    self._wait_for(event, cancel)
                elif not isinstance(event, Finished):
                    self._listen(event)
        elif cancel.is_set():
            finish(conversation, reply_id, FinishReason.CANCELLED)
        else:
            finish(conversation, reply_id, FinishReason.ERROR, self._failure)
        with self._changed:  # whoever hears that it has finished must not find it pending
            self._replies.popleft()
        self._listen(Finished(conversation.tree[reply_id]))

    def _wait_for(self, asked: Asked, cancel: threading.Event) -> None:
        with self._changed:
            self._asked = asked
            self._listen(asked)
            self._changed.wait_for(lambda: self._asked is not asked or cancel.is_set())

    def answered(self, asked: Asked) -> None:
        """The user has settled its approval."""
        with self._changed:
            self._asked = None if self._asked is asked else self._asked
            self._changed.notify()

    def _verify(self, conversation: Conversation, reply_id: str, cancel: threading.Event) -> None:
        reply, error = conversation.tree[reply_id], self._failure if self._assistant is None else ""

        def report(progress: Progress) -> None:
            self._listen(Reading(reply, progress))

        try:
            if self._assistant:
                self._assistant.verify(conversation, reply_id, cancel, report)
        except Exception as failure:
            error = "" if cancel.is_set() else explain(failure)
        with self._changed:
            self._replies.popleft()
        self._listen(Verified(conversation.tree[reply_id], error))

    def _read_ahead(self, conversation: Conversation, draft: Draft, cancel: threading.Event) -> None:
        # Whatever goes wrong here goes wrong again on sending, and is reported then.
        with suppress(Exception):
            if self._assistant and not cancel.is_set():
                self._assistant.read_ahead(conversation, draft, cancel)
