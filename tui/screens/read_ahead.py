"""When the model reads the chat and the draft ahead of their being sent."""

from collections.abc import Callable

from textual.timer import Timer
from textual.widget import Widget

from chatbot.chat.analyst import Analyst
from chatbot.chat.conversation import Conversation
from chatbot.messages import Draft
from tui.screens.model_state import ModelState

TYPING_PAUSE_S = 0.25
CHARACTERS_PER_TOKEN = 5  # more than nearly any text has


class ReadAhead:
    def __init__(
        self, screen: Widget, model: ModelState, analyst: Analyst, current: Callable[[], tuple[Conversation, Draft]]
    ) -> None:
        self._screen, self._model, self._analyst, self._current = screen, model, analyst, current
        self._pause: Timer | None = None

    def typed(self, draft: Draft) -> None:
        if self._pause:
            self._pause.stop()
        if self._has_long_files(draft):
            return
        # A half-typed word splits into other tokens than the whole one, so reading waits for its end.
        if draft.text[-1:].isalnum():
            self._pause = self._screen.set_timer(TYPING_PAUSE_S, self.now)
        else:
            self.now()

    def now(self) -> None:
        """Reading a long chat takes every core for a minute or more, so the labels on screen go first."""
        conversation, draft = self._current()
        if self._analyst.busy:
            self._model.worker.stop_reading()
        elif self._model.settings.read_ahead:
            readable = Draft(edit_of=draft.edit_of) if self._has_long_files(draft) else draft
            self._model.worker.read_ahead(conversation, readable)

    def _has_long_files(self, draft: Draft) -> bool:
        """Files that the model could not read whole. Only the chat before them is then read ahead."""
        context = self._model.backend.context_size if self._model.backend else 0
        return sum(len(file.text) for file in draft.attachments) > CHARACTERS_PER_TOKEN * context
