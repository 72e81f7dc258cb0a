"""Run one `Generate` step: stream the model through the gate, and start it again wherever a rule asks for that."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import reduce
from threading import Event

from chatbot.backends.protocol import Chunk, Completion, Reasoning, Request, Token
from chatbot.backends.thinking import generate
from chatbot.backends.tool_calls import listing
from chatbot.backends.window import SHORTEST_REPLY
from chatbot.errors import CancelledError, GriceError
from chatbot.messages import FinishReason, Grounds, Move, MoveName
from chatbot.policy.gate import Gate
from chatbot.policy.reading import TurnReading
from chatbot.policy.steps import Generate, Output, made
from chatbot.progress import Progress

MOST_STARTS = 12  # of one reply, after mending it or to make it longer
NO_PREFILL = "This server does not carry on from a started reply, so the reply can be cut but not led or extended."

Chunks = Generator[Progress | Reasoning | str, None, None]


class Generation:
    """The step's `max_tokens` is for the answer. With thinking, it may take all that the settings give a reply."""

    def __init__(self, turn: TurnReading, step: Generate, cancel: Event) -> None:
        self._turn, self._backend, self._cancel = turn, turn.backend, cancel
        self._off: tuple[Move, ...] = ()
        if step.schema and step.hint and getattr(turn.backend, "takes_schema", False):
            step = replace(step, hidden_prefill="", hint="")
        if (step.hint or step.prefill) and not self._takes_prefill():
            step = replace(step, question=f"{step.question}\n{step.hint}".rstrip("\n"), prefill="", hidden_prefill="")
        self._step = step
        self._tools = [tool.record for tool in step.tools]
        listed = "" if getattr(turn.backend, "takes_tools", False) else listing(self._tools)
        prefill = "" if step.rules or step.tools else step.hidden_prefill
        self.window = turn.window(step.question, step.history, prefill, step.results, listed)
        self._gate = Gate(step.rules, trim=bool(step.hidden_prefill) and not step.prefill)
        self._done = Completion(FinishReason.STOP, self.window.tokens, 0)
        self.shown = self._reasoning = ""
        self._tokens: list[Token] = []
        self._first = 0.0  # when the request's first token came
        for rule in step.rules:
            rule.begin()

    @property
    def output(self) -> Output:
        rules = self._step.rules
        moves = (*self._gate.moves, *(rule.move for rule in rules if rule.move and rule.doubts), *self._off)
        grounds = reduce(Grounds.__or__, (rule.grounds for rule in rules), Grounds())
        doubts = tuple(doubt for rule in rules for doubt in rule.doubts)
        return Output(self.shown, self._done, moves, self._reasoning, grounds, doubts, tuple(self._tokens))

    def _takes_prefill(self) -> bool:
        check = getattr(self._backend, "takes_prefill", None)
        if check and not check(self._cancel):
            self._off = made(MoveName.OFF, NO_PREFILL)
        return not self._off

    def raw(self) -> Chunks:
        """Just what the model writes."""
        yield from self._start(self._step.hidden_prefill, gated=False)

    def filtered(self) -> Chunks:
        prefill, rules = self._step.prefill, self._step.rules
        if prefill.endswith((".", "!", '."')) and not prefill[0].isdigit():  # a sentence, unlike "1.", stands by itself
            yield from self._show(self._gate.push(prefill))
        else:
            self._gate.prime(prefill)
        try:
            for _ in range(MOST_STARTS):
                before, self._gate.mended = len(self._gate.pieces), False
                yield from self._start(_joined(self._step.hidden_prefill, self._gate.text), gated=True)
                if self._done.finish_reason is FinishReason.LENGTH:
                    break
                yield from self._show("" if self._gate.mended else self._gate.end())
                pieces, mended = self._gate.pieces, self._gate.mended
                more = "" if mended else next(filter(None, (rule.more(pieces) for rule in rules)), "")
                if not (mended or (more and (len(pieces) > before or not pieces))) or not self._takes_prefill():
                    break
                if more:
                    self._gate.prime(more)
        except (CancelledError, GriceError):
            yield from self._show("" if any(rule.withholds for rule in rules) else self._gate.flush(), is_last=True)
            raise
        is_cut = self._done.finish_reason is FinishReason.LENGTH
        if not self._gate.mended and (any(rule.withholds for rule in rules) or not is_cut):
            yield from self._show(self._gate.end())
        yield from self._show(self._gate.flush(), is_last=True)
        for rule in rules if self.shown.strip() and not is_cut else ():
            self.shown += (added := rule.closing(self.shown))
            yield from filter(None, [added])

    def _show(self, text: str, is_last: bool = False) -> Chunks:
        for rule in self._step.rules:
            text = rule.annotate(text, is_last)
        self.shown += text
        yield from filter(None, [text])

    def _start(self, prefill: str, gated: bool) -> Chunks:
        """One request, until the model ends or the gate closes."""
        step, backend, done, settings = self._step, self._backend, self._done, self._turn.settings
        size = backend.count_tokens(self.window.messages, prefill) if prefill else self.window.tokens
        room, left = (
            backend.context_size - size,
            (step.max_tokens or 0) + done.reasoning_tokens - done.completion_tokens,
        )
        if min(room, left) < 1 or (done.completion_tokens and room < SHORTEST_REPLY):
            self._done = replace(done, finish_reason=FinishReason.LENGTH)
            return
        temperature = settings.temperature if step.temperature is None else step.temperature
        request = Request(
            self.window.messages,
            min(room, left),
            temperature,
            prefill,
            step.schema,
            self._tools,
            step.logprobs,
            step.must_call,
        )
        with closing(generate(backend, request, self._cancel, settings.max_tokens)) as chunks:
            last = yield from self._pass_on(chunks, size, gated)
        elapsed = time.perf_counter() - self._first if self._first and last.completion_tokens > 1 else 0
        speed = (last.completion_tokens - 1) / elapsed if elapsed else done.tokens_per_s
        self._done = Completion(
            last.finish_reason,
            done.prompt_tokens if done.completion_tokens else last.prompt_tokens or done.prompt_tokens,
            done.completion_tokens + last.completion_tokens,
            done.cached_tokens if done.completion_tokens else last.cached_tokens,
            done.reasoning_tokens + last.reasoning_tokens,
            last.tool_calls,
            tokens_per_s=speed,
        )

    def _pass_on(
        self, chunks: Generator[Chunk, None, None], size: int, gated: bool
    ) -> Generator[Progress | Reasoning | str, None, Completion]:
        tokens = thought = cached = 0
        self._first = 0.0
        for chunk in chunks:
            if isinstance(chunk, Completion):
                return chunk
            if isinstance(chunk, Progress):
                cached = cached or max(0, size - chunk.total) * (chunk.label == "Reading")
                yield chunk
                continue
            if isinstance(chunk, Token):
                self._tokens.append(chunk)
                for rule in self._step.rules:
                    rule.hear(chunk)
                continue
            tokens, self._first = tokens + 1, self._first or time.perf_counter()
            if isinstance(chunk, str):
                yield from self._show(self._gate.push(chunk) if gated else chunk)
            else:
                thought, self._reasoning = tokens if chunk.retracts else thought + 1, self._reasoning + chunk.text
                yield replace(chunk, retracts=len(self.shown) if chunk.retracts else 0)
                if chunk.retracts:  # what the gate had passed turned out to be thinking
                    self._gate, self.shown = Gate(self._step.rules), ""
                    for rule in self._step.rules:
                        rule.begin()
            if self._gate.stopped or self._gate.mended:
                return Completion(FinishReason.STOP, 0, tokens, cached, thought)
        if self._cancel.is_set():
            raise CancelledError
        raise GriceError(f"{self._backend.name} stopped without finishing its reply. Retry.")


def _joined(hidden: str, text: str) -> str:
    return f"{hidden} {text}" if hidden.endswith((":", ",")) and text else hidden + text
