"""Have the model say what a plan asks for, through the gate."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Event

from chatbot.backends.protocol import Backend, Completion, Reasoning, Request
from chatbot.backends.thinking import EmptyReplyError, generate
from chatbot.backends.window import SHORTEST_REPLY, Window, choose_window
from chatbot.errors import CancelledError, GriceError
from chatbot.messages import FinishReason, Message, Move, MoveName, Persona
from chatbot.policy.gate import Gate
from chatbot.policy.plan import ReplyPlan, made
from chatbot.progress import Progress, Reporter
from chatbot.settings import Settings
from pragmatics import Role

MOST_STARTS = 12  # of one reply, after mending it or to make it longer
PROBE_TOKENS = 80
CANNOT_CARRY_ON = "This server does not carry on from a started reply, so the reply can be cut but not led or extended."

Show = Callable[[str | Reasoning], object]


@dataclass(frozen=True)
class Said:
    """`completion` counts the tokens that the model wrote, shown or not. Only a rehearsal keeps its `reasoning`."""

    text: str
    completion: Completion
    moves: tuple[Move, ...] = ()
    reasoning: str = ""


class Speaker:
    """`report` hears of every token, and raises CancelledError to stop."""

    def __init__(self, backend: Backend, settings: Settings, persona: Persona, cancel: Event, report: Reporter) -> None:
        self.backend, self.settings, self.persona = backend, settings, persona
        self._cancel, self.report = cancel, report

    @property
    def carries_on(self) -> bool:
        check: Callable[[Event], bool] | None = getattr(self.backend, "carries_on", None)
        return check is None or check(self._cancel)

    def window(self, history: Sequence[Message], question: str) -> Window:
        path = [*history, Message(Role.USER, question)]
        return choose_window(self.backend, self.persona, path, self.settings.max_tokens)

    def probe(self, history: Sequence[Message], plan: ReplyPlan, temperature: float | None = None) -> str:
        """A short answer for the policy's own use."""
        said = self.rehearse(history, plan, PROBE_TOKENS, temperature)
        if said.completion.reasoning_tokens and not said.text.strip():
            raise EmptyReplyError(self.backend.name, said.completion)
        return said.text.strip()

    def rehearse(self, history: Sequence[Message], plan: ReplyPlan, max_tokens: int, temperature: float | None) -> Said:
        """Say it without showing any of it."""
        pieces: list[str | Reasoning] = []
        said = self.say(history, plan, pieces.append, max_tokens, temperature)
        return replace(said, reasoning="".join(piece.text for piece in pieces if isinstance(piece, Reasoning)))

    def say(
        self,
        history: Sequence[Message],
        plan: ReplyPlan,
        show: Show,
        max_tokens: int,
        temperature: float | None = None,
    ) -> Said:
        """`max_tokens` is for the answer. With its thinking, it may take as many as the settings give a reply."""
        if plan.question is None:
            show(plan.opening)
            return Said(plan.opening, Completion(FinishReason.STOP, 0, 0))
        off: tuple[Move, ...] = ()
        if (plan.cue or plan.opening) and not self.carries_on:
            question = "\n".join(filter(None, [plan.question, plan.hint]))
            plan, off = replace(plan, question=question, cue="", opening=""), made(MoveName.OFF, CANNOT_CARRY_ON)
        window = self.window(history, plan.question or "")
        heat = self.settings.temperature if temperature is None else temperature
        gate = Gate(plan.rules, trim=bool(plan.cue) and not plan.opening)
        gate.prime(plan.opening)
        if plan.opening.endswith(".") and not plan.opening[0].isdigit():  # a sentence, unlike "1.", stands by itself
            show(gate.push(""))
        used, thought, cached, reason = 0, 0, None, FinishReason.STOP
        for _ in range(MOST_STARTS):
            started, before = _joined(plan.cue, gate.text), len(gate.pieces)
            size = self.backend.count_tokens(window.messages, started) if started else window.tokens
            limit = min(max_tokens + thought - used, self.backend.context_size - size)
            if limit < 1 or (used and self.backend.context_size - size < SHORTEST_REPLY):
                reason = FinishReason.LENGTH
                break
            done, gate = self._stream(Request(window.messages, limit, heat, started), gate, plan, show)
            used, thought, reason = used + done.completion_tokens, thought + done.reasoning_tokens, done.finish_reason
            cached = done.cached_tokens if cached is None else cached
            if reason is FinishReason.LENGTH:
                break
            show("" if gate.mended else gate.end())
            more = "" if gate.mended else next(filter(None, (rule.more(gate.pieces) for rule in plan.rules)), "")
            if not (gate.mended or (more and (len(gate.pieces) > before or not gate.pieces))):
                break
            if not self.carries_on:
                off = made(MoveName.OFF, CANNOT_CARRY_ON)
                break
            if more:
                gate.prime(more)
        show(gate.flush() if reason is FinishReason.LENGTH or gate.mended else gate.end())
        text = gate.text
        for rule in plan.rules if reason is FinishReason.STOP and text.strip() else ():
            show(ending := rule.closing(text))
            text += ending
        return Said(text, Completion(reason, window.tokens, used, cached or 0, thought), (*gate.moves, *off))

    def _stream(self, request: Request, gate: Gate, plan: ReplyPlan, show: Show) -> tuple[Completion, Gate]:
        """The gate is a new one if what it had passed turned out to be thinking."""
        tokens = thought = cached = shown = 0
        try:
            with closing(generate(self.backend, request, self._cancel, self.settings.max_tokens)) as chunks:
                for chunk in chunks:
                    if isinstance(chunk, Completion):
                        return chunk, gate
                    if isinstance(chunk, Progress):
                        if chunk.label == "Reading":
                            cached = cached or self.backend.count_tokens(request.messages) - chunk.total
                        self.report(chunk)
                        continue
                    tokens += 1
                    if isinstance(chunk, str):
                        show(passed := gate.push(chunk))
                        shown += len(passed)
                    elif chunk.retracts:
                        show(replace(chunk, retracts=shown))
                        gate, thought = Gate(plan.rules), tokens
                    else:
                        show(chunk)
                        thought += 1
                    self.report(Progress("Writing", tokens))
                    if gate.stopped or gate.mended:
                        return Completion(FinishReason.STOP, 0, tokens, max(0, cached), thought), gate
            if self._cancel.is_set():
                raise CancelledError
            raise GriceError(f"{self.backend.name} stopped without finishing its reply. Retry.")
        except (CancelledError, GriceError):
            show(gate.flush())
            raise


def _joined(cue: str, text: str) -> str:
    return f"{cue} {text}" if cue.endswith((":", ",")) and text else cue + text
