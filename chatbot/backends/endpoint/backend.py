"""Stream replies from an endpoint, and see to it that the server reads all of the prompt."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from threading import Event
from typing import Any

import httpx2

from chatbot.backends.endpoint.connection import Connection, RejectedError, broke_off, run
from chatbot.backends.endpoint.deltas import OPENS_THINKING, CallDeltas, LookAhead, read_delta, read_tokens
from chatbot.backends.endpoint.served import find_model, ollama_context
from chatbot.backends.endpoint.tokens import TokenCounter, was_cut
from chatbot.backends.endpoint.wording import Dialect, wordings
from chatbot.backends.protocol import LARGER_CONTEXT, Chunk, Completion, PromptCutError, Reasoning, Request
from chatbot.backends.relay import Relay
from chatbot.errors import CancelledError, GriceError
from chatbot.messages import FinishReason
from chatbot.progress import Progress, Reporter, unreported
from chatbot.settings import Endpoint
from pragmatics import Role, Utterance

CARRYING_ON_TEST = ("Count from 1 to 9, with commas between.", "1, 2, 3, 4", ",")
BROKEN_OFF = ("content_filter", "abort", "error", "insufficient_system_resource")


class EndpointBackend:
    """`context` is used if neither the server nor the endpoint's own setting gives one."""

    takes_tools = True

    def __init__(self, name: str, endpoint: Endpoint, context: int, report: Reporter = unreported) -> None:
        self.name, self.engine = name, "endpoint"
        self._endpoint, self.is_trusted = endpoint, endpoint.share_knowledge
        self._counter, self._dialect = TokenCounter(), Dialect()
        self._takes_prefill: bool | None = None
        self.context_size = endpoint.context or context
        run(self._connect(), lambda: report(Progress("Connecting")))

    async def _connect(self) -> None:
        connection = Connection(self.name, self._endpoint, unreported)
        self._served = await find_model(connection, self.name, self._endpoint.model)
        self._opens_thinking = True if OPENS_THINKING.search(self._served.model) else None
        await self._learn_context(connection)

    async def _learn_context(self, connection: Connection) -> None:
        """The user's setting can only lower the server's."""
        own = self._endpoint.context
        if self._served.by_ollama and (loaded := await ollama_context(connection, self._served.model, own)):
            self._served = replace(self._served, context=loaded)
        if real := self._served.context:
            self.context_size = min(real, own or real)

    @property
    def larger_context(self) -> str:
        """How to get one, for the message about a prompt that does not fit."""
        if self.context_size != self._served.context:
            return LARGER_CONTEXT
        if self._served.by_ollama:
            return "start Ollama with a larger OLLAMA_CONTEXT_LENGTH"
        return "use a model or a server with a larger context"

    def count_tokens(self, messages: Sequence[Utterance], prefill: str = "") -> int:
        return self._counter.count(messages, prefill)

    def takes_prefill(self, cancel: Event) -> bool:
        """Whether the server continues a started reply. Some begin afresh or think first, so it is tried once."""
        if self._takes_prefill is None:
            asked, prefill, following = CARRYING_ON_TEST
            chunks: list[Chunk] = []
            with suppress(RejectedError):
                chunks = list(self.stream(Request([Utterance(Role.USER, asked)], 4, prefill=prefill), cancel))
            text = "".join(chunk for chunk in chunks if isinstance(chunk, str))
            thinks = any(isinstance(chunk, Reasoning) for chunk in chunks)
            self._takes_prefill = None if cancel.is_set() else text.startswith(following) and not thinks
        return bool(self._takes_prefill)

    def stream(self, request: Request, cancel: Event) -> Generator[Chunk, None, None]:
        request = replace(request, max_tokens=min(request.max_tokens, self._served.longest_reply or request.max_tokens))
        relay: Relay[Chunk] = Relay(cancel)
        with suppress(CancelledError):
            yield from relay.run(lambda: run(self._reply(request, relay.emit), relay.stopped))

    async def _reply(self, request: Request, emit: Callable[[Chunk], object]) -> None:
        connection = Connection(self.name, self._endpoint, emit)
        dialect, forms, refusals = self._dialect, list(wordings(request)), []
        while forms:
            body = forms[0] | dialect.parameters(request) | {"model": self._served.model}
            try:
                async with connection.events("chat/completions", body) as (events, heard):
                    self._dialect = dialect
                    await self._check_ollama(connection, request)
                    emit(await self._receive(connection, events, heard, request, emit))
                    return
            except RejectedError as refusal:
                if refusal.status in (0, 402, 403) and "logprobs" not in refusal.body:  # no other wording would help
                    raise
                if (mended := dialect.mended(refusal.body)) == dialect:
                    refusals.append(refusal)
                    forms, mended = forms[1:], self._dialect
                dialect = mended
        raise refusals[0]

    async def _check_ollama(self, connection: Connection, request: Request) -> None:
        """By now it has the model loaded, perhaps afresh and with a smaller context than the prompt was made for."""
        assumed = self.context_size
        await self._learn_context(connection)
        if assumed > self.context_size <= self.count_tokens(request.messages, request.prefill):
            raise self._cut()

    async def _receive(
        self,
        connection: Connection,
        events: httpx2.EventSource,
        heard: Callable[[], None],
        request: Request,
        emit: Callable[[Chunk], object],
    ) -> Completion:
        reason, pieces, calls = None, 0, CallDeltas()
        usage: dict[str, Any] = {}
        ahead = LookAhead(request, emit, False if request.prefill else self._opens_thinking)
        try:
            async for event in events:
                if event.data == "[DONE]":
                    reason = reason or "stop"
                    break
                data: Any = event.json() if event.data.strip() and event.event != "ping" else {}
                if data.get("error"):
                    raise GriceError(f"{self.name} failed: {connection.complaint(data)}. Retry, or check its log.")
                usage = data.get("usage") or usage
                for choice in data.get("choices") or []:
                    reason = choice.get("finish_reason") or reason
                    for token in read_tokens(choice) if request.logprobs else ():
                        emit(token)
                    if request.tools and calls.push(choice.get("delta") or {}):
                        pieces += 1
                        heard()
                    for piece in read_delta(choice.get("delta") or {}):
                        pieces += 1
                        heard()
                        ahead.push(piece)
        finally:
            ahead.end(whole=reason in ("stop", "tool_calls"))
            self._opens_thinking = self._opens_thinking if request.prefill else ahead.expected
        # Servers end a call with "tool_calls", with "stop" or with no reason. One that was cut off does not parse.
        made = () if reason in ("length", "model_length") else calls.whole(self.name)
        return replace(self._completion(request, reason or ("stop" if made else None), usage, pieces), tool_calls=made)

    def _completion(self, request: Request, reason: str | None, usage: dict[str, Any], pieces: int) -> Completion:
        if reason is None:
            raise broke_off(self.name)
        if reason in BROKEN_OFF:
            raise GriceError(f"{self.name} ended the reply early ({reason}). Retry, or ask in other words.")
        if reason == "tool_calls" and not pieces:
            raise GriceError(f"The reply from {self.name} was empty: it called a tool, and has none here. Retry.")
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        if read := usage.get("prompt_tokens"):
            self._check_usage(request, read, cached)
        return Completion(
            FinishReason.LENGTH if reason in ("length", "model_length") else FinishReason.STOP,
            read or self.count_tokens(request.messages, request.prefill),
            usage.get("completion_tokens") or pieces,
            cached,
            (usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0,
        )

    def _check_usage(self, request: Request, read: int, cached: int) -> None:
        if not request.tools:  # which are counted with the messages
            self._counter.learn(request.messages, request.prefill, read)
        if self._served.context and read >= self._served.context - 1:
            raise self._cut()
        # A count may leave out what was cached, and Ollama's does not always say how much that is.
        if not (self._served.by_ollama and self._served.context) and was_cut(request.messages, read + cached):
            self._served, self.context_size = replace(self._served, context=read), min(read, self.context_size)
            raise self._cut()

    def _cut(self) -> PromptCutError:
        return PromptCutError(
            f"{self.name} cut the prompt to its context of {self.context_size:,} tokens, so the model did not read it "
            f"all. Retry with --context {self.context_size}, or {self.larger_context}."
        )

    def warm(self, messages: Sequence[Utterance], cancel: Event) -> None:
        """Nothing is read ahead: a draft leaves this machine only when it is sent."""

    def close(self) -> None:
        """No connection is held between replies."""
