"""What the screen knows of the model and its work, kept from the worker's events."""

from collections.abc import Callable

from chatbot.backends.annotator import Annotator
from chatbot.backends.protocol import Backend
from chatbot.chat.assistant import Asked, Began, Called, Finished, Reading, Wrote
from chatbot.chat.worker import Loaded, LoadFailed, Loading, ModelWorker, Preparer, Verified, WorkerEvent
from chatbot.progress import Progress
from chatbot.settings import Settings

# Shorter prompts are read before a figure could be.
LONG_READ = 48


class ModelState:
    def __init__(
        self, settings: Settings, prepare: Preparer, listen: Callable[[WorkerEvent], object], reader: Annotator
    ) -> None:
        self.settings = settings
        self.worker = ModelWorker(settings, prepare, listen, reader)
        self.backend: Backend | None = None
        self.loading: Loading | None = Loading(settings.model, Progress("Loading"))
        self.adapted: Settings | None = None  # as they were when an adapter was last on
        self._activities: dict[str, str] = {}

    @property
    def name(self) -> str:
        return self.loading.model if self.loading else self.backend.name if self.backend else self.settings.model

    @property
    def step(self) -> str | None:
        return self.loading.progress.label if self.loading else None

    def activities(self) -> dict[str, str]:
        """What each pending reply is doing, by its id."""
        waiting = "waiting for the model…" if self.loading else "queued"
        return {reply_id: self._activities.get(reply_id, waiting) for reply_id in self.worker.pending()}

    def note(self, event: WorkerEvent) -> None:
        match event:
            case Loading():
                self.loading = event
            case Loaded():
                self.loading, self.backend, self.settings = None, event.backend, event.settings
            case LoadFailed():
                self.loading, self.backend = None, event.backend
            case Reading(reply, Progress("Sampling", done, total)):
                self._activities[reply.id] = f"writing sample {done + 1} of {total}…"
            case Reading(reply, Progress("Planning")):
                self._activities[reply.id] = "reading…"
            case Reading(reply, Progress("Reading", done, total)):
                if total > LONG_READ:
                    self._activities[reply.id] = f"reading {done:,} of {total:,} tokens…"
            case Reading(reply, Progress(label, done, total)):
                share = f" {done / total:.0%}" if done and total else ""
                self._activities[reply.id] = f"{label.split()[0].lower()}…{share}"
            case Asked(reply):
                self._activities[reply.id] = "waiting for your approval…"
            case Began(reply) | Called(reply):
                self._activities[reply.id] = "reading…"
            case Wrote(reply):
                self._activities[reply.id] = "writing…"
            case Finished(reply) | Verified(reply):
                self._activities.pop(reply.id, None)
