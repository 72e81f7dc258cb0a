"""Play one scenario with the policy on or off."""

import time
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from threading import Event

from chatbot.backends.engines import Engines
from chatbot.backends.protocol import Backend, Chunk, Completion, Reasoning, Request, Token
from chatbot.backends.thinking import EmptyReplyError
from chatbot.backends.window import as_seen, choose_window
from chatbot.errors import MessageTooLongError
from chatbot.messages import Message, ReplyNotes, utterance_of
from chatbot.policy.loop import Options, respond
from chatbot.settings import Settings
from pragmatics import Role
from pragmatics.dialogue import CONTEXT_TURNS
from pragmatics.text.memo import Memo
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
        self.takes_schema = getattr(backend, "takes_schema", False)
        self.prompt_rate = getattr(backend, "prompt_rate", None)
        self._answered: dict[str, list[Chunk]] = {}

    def takes_prefill(self, cancel: Event) -> bool:
        return bool(getattr(self._backend, "takes_prefill", lambda cancel: True)(cancel))

    def stream(self, request: Request, cancel: Event) -> Generator[Chunk, None, None]:
        request = replace(request, logprobs=request.logprobs or self._replay)  # so that both sides' are the same
        known, heard = self._answered.get(repr(request)), []
        with closing(self._backend.stream(request, cancel)) as chunks:
            for chunk in chunks:
                if known and isinstance(chunk, str | Reasoning | Token):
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
    notes: ReplyNotes


def play(scenario: Scenario, settings: Settings, models: Engines) -> Run:
    messages, backend = scenario.transcript.messages, models.backend
    options = Options(
        replace(settings, max_tokens=scenario.max_tokens),
        scenario.transcript.chat.persona,
        scenario.now or datetime.now(),
    )
    # Each side starts as in a chat: with the earlier turns in the engine's cache, and not the question.
    *history, _ = messages
    earlier = [*as_seen(history, settings.plain), Message(Role.USER, ".")]
    backend.warm(choose_window(backend, options.persona, earlier, scenario.max_tokens).messages, Event())
    if not settings.plain:
        models.annotator.prepare([utterance_of(message) for message in history[-CONTEXT_TURNS:]])
    text, notes, speed = "", ReplyNotes(), None
    began, first = time.perf_counter(), 0.0
    # An empty reply, or a file that is too long for the plain model, only fails its checks.
    with suppress(EmptyReplyError, MessageTooLongError), Memo().in_use():
        for event in respond(messages, options, models):
            if isinstance(event, str):
                text, first = text + event, first or time.perf_counter() - began
            elif isinstance(event, Reasoning):
                text = text[: len(text) - event.retracts]
            elif isinstance(event, ReplyNotes):
                notes = event
            elif isinstance(event, Completion):
                speed = event.tokens_per_s
    total = time.perf_counter() - began
    # A citation names a file and a line, either of which could pass for the answer.
    failed = scenario.check(Message(Role.ASSISTANT, text, notes=notes).said)
    return Run(text, failed, [move.name for move in notes.moves], first or total, total, speed, notes)
