"""Analyze the messages that are on screen, in the background. Results are derived, so they stay in memory."""

import threading
from collections.abc import Callable, Sequence
from typing import Protocol
from weakref import WeakKeyDictionary

from chatbot.backends.annotator import Judge
from chatbot.chat.conversation import Conversation
from chatbot.chat.scores import with_grounds
from chatbot.errors import CancelledError, GriceError, explain
from chatbot.messages import Message, utterance_of
from chatbot.progress import Progress, Reporter
from pragmatics import Turn, Utterance
from pragmatics.dialogue import LOOK_BACK


class TurnAnalyzer(Judge, Protocol):
    def close(self) -> None: ...


Opener = Callable[[Reporter], TurnAnalyzer]


class Analyst:
    """`changed` is called, from any thread, when there is a new result, or `state` or `busy` has changed."""

    def __init__(self, open_analyzer: Opener, changed: Callable[[], object]) -> None:
        self._open, self._changed = open_analyzer, changed
        self._analyzer: TurnAnalyzer | None = None
        self._turns: WeakKeyDictionary[Conversation, dict[str, Turn]] = WeakKeyDictionary()
        self._wanted: list[tuple[Conversation, Message]] = []
        self._waking = threading.Condition()
        self._closed = self._analyzing = False
        self._thread = threading.Thread(target=self._work, name="pragmatics", daemon=True)
        self.state = ""  # why there are no results: a download under way, or a failure
        self.failure = False

    def start(self) -> None:
        with self._waking:
            if self._thread.ident is None:
                self._thread.start()

    @property
    def busy(self) -> bool:
        """Whether it has work that waits only for the CPU."""
        return bool(self._thread.ident and not self.state and (self._wanted or self._analyzing))

    def judge(self) -> Judge:
        """The analyzer, for a reply that needs it. A reply waits for it to start, but not for its download."""
        self.start()
        with self._waking:
            self._waking.wait_for(lambda: self._analyzer or self.state or self._closed)
        if self._analyzer is None or self.failure:
            raise GriceError(self.state)
        return self._analyzer

    def turn(self, conversation: Conversation, message: Message) -> Turn | None:
        """None until it has been analyzed as it now stands."""
        turn = self._turns.get(conversation, {}).get(message.id)
        return turn if turn and turn.content == message.said else None

    def want(self, conversation: Conversation, messages: Sequence[Message]) -> None:
        """These instead of any that were wanted before, the last first."""
        with self._waking:
            was_busy = self.busy
            self._wanted = [(conversation, one) for one in messages if one.content and not self.turn(conversation, one)]
            self._waking.notify_all()
            if self.busy != was_busy:
                self._changed()

    def close(self) -> None:
        with self._waking:
            self._closed = True
            self._waking.notify_all()
        if self._analyzer:
            self._analyzer.close()

    def _report(self, progress: Progress) -> None:
        if self._closed:
            raise CancelledError
        self._announce(f"Fetching its models… {progress.done / progress.total:.0%}" if progress.total else self.state)

    def _announce(self, state: str) -> None:
        with self._waking:
            changed, self.state = state != self.state, state
            self._waking.notify_all()
        if changed and not self._closed:
            self._changed()

    def _work(self) -> None:
        try:
            analyzer = self._analyzer = self._open(self._report)
            self._announce("")
            while job := self._next():
                conversation, message = job
                if not self.turn(conversation, message):
                    turn = analyzer.analyze_last(_bearing_on_last(conversation.tree.path(message.id)))
                    self._turns.setdefault(conversation, {})[message.id] = with_grounds(turn, message.grounds)
                self._analyzing = False
                self._changed()
            analyzer.close()
        except Exception as error:
            self.failure = True
            self._announce(f"Turns are not being read. {explain(error)}")

    def _next(self) -> tuple[Conversation, Message] | None:
        with self._waking:
            self._waking.wait_for(lambda: self._closed or self._wanted)
            self._analyzing = not self._closed
            return None if self._closed else self._wanted.pop()


def _bearing_on_last(path: Sequence[Message]) -> list[Utterance]:
    """The turns that the layer looks back on, and the earlier ones that brought files."""
    start = len(path) - 1 - LOOK_BACK
    return [utterance_of(one) for place, one in enumerate(path) if place >= start or one.attachments]
