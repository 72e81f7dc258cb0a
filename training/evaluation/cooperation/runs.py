"""Play one scenario with the policy on or off."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Event

from chatbot import Assistant, Conversation, Draft, Finished, GriceError, Store
from chatbot.backends.annotator import Annotator
from chatbot.backends.protocol import Backend, Chunk, Completion, Reasoning, Request
from chatbot.messages import FinishReason
from chatbot.settings import Settings
from chatbot.transcripts.importing import add_transcript
from training.evaluation.cooperation.scenarios import Scenario


class Replaying:
    """A greedy request that was answered before runs only to its first token, which is timed, and is then replayed.

    That halves a run, and keeps rounding in the engine's cache from telling apart two replies to one request.
    """

    def __init__(self, backend: Backend, context: int | None, replay: bool) -> None:
        self._backend, self._replay = backend, replay
        self.name, self.engine = backend.name, backend.engine
        self.context_size = min(context or backend.context_size, backend.context_size)
        self.count_tokens, self.warm = backend.count_tokens, backend.warm
        self._answered: dict[str, list[Chunk]] = {}

    def takes_prefill(self, cancel: Event) -> bool:
        return bool(getattr(self._backend, "takes_prefill", lambda cancel: True)(cancel))

    def stream(self, request: Request, cancel: Event) -> Generator[Chunk, None, None]:
        known, heard = self._answered.get(repr(request)), []
        with closing(self._backend.stream(request, cancel)) as chunks:
            for chunk in chunks:
                if known and isinstance(chunk, str | Reasoning):
                    break
                heard.append(chunk)
                if self._replay and not request.temperature and isinstance(chunk, Completion):
                    self._answered[repr(request)] = heard
                if not known:
                    yield chunk
        yield from known or ()

    def close(self) -> None:
        """The backend is its owner's to close."""


@dataclass(frozen=True)
class Run:
    reply: str
    failed: list[str]
    moves: list[str]
    first_token_s: float
    total_s: float
    tokens_per_s: float | None


def play(scenario: Scenario, backend: Backend, settings: Settings, reader: Annotator) -> Run:
    settings = replace(settings, max_tokens=scenario.max_tokens)
    with Store() as store:
        add_transcript(store, scenario.transcript, scenario.transcript.chat.id)
        conversation = Conversation.open(store, scenario.transcript.chat.id)
        question = conversation.messages[-1]
        reply = conversation.retry(question)
        if scenario.now:
            conversation.tree.put(replace(reply, created=scenario.now.timestamp()))
        assistant = Assistant(backend, settings, reader)
        # Each side starts as in a chat: with the earlier turns in the engine's cache, and not the question.
        assistant.read_ahead(conversation, Draft(".", edit_of=question.id), Event())
        began = time.perf_counter()
        *_, finished = assistant.write(conversation, reply.id)
        total = time.perf_counter() - began
    assert isinstance(finished, Finished)
    reply, stats = finished.reply, finished.reply.stats
    if reply.finish_reason is FinishReason.ERROR and not finished.empty:  # an empty reply only fails its checks
        raise GriceError(f"Scenario {scenario.id} failed: {reply.error}")
    moves = [move.name for move in reply.notes.moves] if reply.notes else []
    first, speed = (stats.first_token_s, stats.tokens_per_s) if stats else (None, None)
    # A citation names a file and a line, either of which could pass for the answer.
    return Run(reply.content, scenario.check(reply.said), moves, first or total, total, speed)
