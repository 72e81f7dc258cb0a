"""The one path from a conversation to a reply. It knows no store, thread or terminal."""

import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from threading import Event as Flag
from typing import Any

from chatbot.backends.engines import Engines
from chatbot.backends.protocol import Completion, PromptCutError, Reasoning, Token
from chatbot.backends.relay import with_progress
from chatbot.backends.schemas import Schema
from chatbot.backends.thinking import EmptyReplyError
from chatbot.backends.window import Window
from chatbot.errors import CancelledError, GriceError
from chatbot.messages import Approval, Basis, FinishReason, Grounds, Message, Persona, ReplyNotes, Source, ToolCall
from chatbot.policy.calling import run_call
from chatbot.policy.confidence import uncalibrated
from chatbot.policy.generation import Generation
from chatbot.policy.offer import Offer
from chatbot.policy.planner import plan_reply
from chatbot.policy.reading import TurnReading, read_turn
from chatbot.policy.repair import plan_repair
from chatbot.policy.rules.grounded import Grounded
from chatbot.policy.steps import Answer, Call, Generate, Output, Plan, Say, Step, T
from chatbot.policy.verify import plan_check
from chatbot.progress import Progress, Reporter
from chatbot.settings import Settings
from chatbot.store.erasing import telling_words
from chatbot.tools import BUILT_IN
from chatbot.tools.checking import check
from chatbot.tools.tool import Tool, ToolContext
from pragmatics.text.sentences import words

MOST_STEPS = 400  # far more than the longest plan: 16 samples for each of 4 questions, with their scores
LEAST_RESULT = 200  # characters
UNLISTED = ("check", "entail", "score", "rerank", "extract_answers", "rate_tools")  # of no use to a reader of the reply

Event = Progress | Approval | Window | ReplyNotes | Reasoning | str | Completion


@dataclass(frozen=True)
class Options:
    """`resume` is a reply to carry on with, and `repair` one to write a better version of.

    The reply is valid against any `schema`. A conversation that is to be read `whole` is refused if it does not fit.
    """

    settings: Settings
    persona: Persona = Persona()  # noqa: RUF009
    now: datetime = field(default_factory=datetime.now)
    cancel: Flag = field(default_factory=Flag)
    resume: Message | None = None
    repair: Message | None = None
    memories: tuple[Source, ...] = ()
    offer: Offer = Offer()  # noqa: RUF009
    schema: Schema | None = None
    whole: bool = False


def respond(
    messages: Sequence[Message], options: Options, models: Engines, tools: Sequence[Tool] = BUILT_IN
) -> Generator[Event, None, None]:
    """The reply to the last message: its prompt's window, its text, its notes as they change, and last a Completion.

    That holds any calls which the caller is to run.
    Raises GriceError for a failure, and CancelledError once `options.cancel` is set.
    """
    turn = read_turn(messages, options.settings, options.persona, options.now, models)
    turn = replace(turn, tools=frozenset(tool.name for tool in tools), memories=options.memories)
    turn = replace(turn, offer=options.offer, schema=options.schema, is_whole=options.whole)
    reply = Reply(turn, options, models, tools)
    if options.resume or (options.settings.plain and not options.offer and options.schema is None):
        yield from reply.unsteered()
    else:
        yield Progress("Planning")
        yield from reply.follow(plan_repair(turn, options.repair) if options.repair else plan_reply(turn))
    yield reply.completion
    if not (reply.has_answer or reply.completion.tool_calls):
        raise EmptyReplyError(turn.backend.name, reply.completion)


def verify(messages: Sequence[Message], options: Options, models: Engines) -> Generator[Event, None, None]:
    """Progress, and then the notes of the last message, with the claims that the model does not hold to."""
    *asked, reply = messages
    turn = read_turn(asked, options.settings, options.persona, options.now, models)
    move, marks = yield from Reply(turn, options, models).follow(plan_check(turn, reply))
    notes = reply.notes or ReplyNotes(by_model=True)
    yield replace(notes, moves=(*(one for one in notes.moves if one.name != move.name), move), marks=marks)


class Reply:
    """Runs steps, and keeps count of what they have added."""

    def __init__(self, turn: TurnReading, options: Options, models: Engines, tools: Sequence[Tool] = BUILT_IN) -> None:
        self._turn, self._options, self._tools = turn, options, {tool.name: tool for tool in tools}
        self._context = ToolContext(turn.history, turn.files, turn.now, models)
        self._notes = ReplyNotes(tool_calls=options.offer.results)
        self.completion = self._drafted = Completion(FinishReason.STOP, 0, 0)
        self._tokens: tuple[Token, ...] = ()  # of the last draft
        self._calls = list(options.offer.results)
        self.has_answer = False

    def follow(self, plan: Plan[T]) -> Generator[Event, None, T]:
        """Decide, act, and hand the result back, until the plan ends."""
        resume = partial(plan.send, None)
        for _ in range(MOST_STEPS):
            if self._options.cancel.is_set():
                raise CancelledError
            try:
                step = resume()
            except StopIteration as ended:
                return ended.value  # type: ignore[no-any-return]
            try:
                resume = partial(plan.send, (yield from self._run(step)))
            except GriceError as error:
                resume = partial(plan.throw, error)
        raise GriceError(f"The reply took more than {MOST_STEPS} steps. Ask for less at once.")

    def _run(self, step: Step) -> Generator[Event, None, Any]:
        match step:
            case Call(by_model=True):
                return (yield from self._use(step))
            case Call():
                return (yield from with_progress(partial(self._call, step), self._options.cancel))
            case Generate(is_draft=True):
                return (yield from self._draft(step))
        yield from self._note(step)
        output = yield from (self._say(step) if isinstance(step, Say) else self._generate(step))
        self._count(output)
        self._drafted = Output("").completion
        yield from self._change(
            moves=self._notes.moves + output.moves,
            grounds=self._grounds(step, output),
            doubts=self._notes.doubts + output.doubts,
        )
        if isinstance(step, Say) and step.footnote:
            yield from self._change(footnotes=(*self._notes.footnotes, f"\n\n{step.footnote}"))
            yield self._notes.footnotes[-1]
        return output

    def _call(self, step: Call, report: Reporter) -> Any:
        context = replace(self._context, models=self._context.models.reporting(report))
        function = self._tools[step.tool].function
        result = function and function(context, **step.arguments)
        if result and step.tool not in UNLISTED:
            plain = {name: value for name, value in step.arguments.items() if isinstance(value, str | int)}
            self._calls += [] if ToolCall(step.tool, plain) in self._calls else [ToolCall(step.tool, plain)]
        return result

    def _use(self, step: Call) -> Generator[Event, None, ToolCall]:
        """A result gets half of the room that the earlier ones have left, so that all of them fit."""
        tool = next((one for one in self._options.offer.tools if one.name == step.tool), None)
        room = max(LEAST_RESULT, (2 * self._turn.room - sum(len(one.result or "") for one in self._calls)) // 2)
        done = yield from run_call(ToolCall(step.tool, step.arguments), tool, self._context, room, self._options.cancel)
        if done.result is None:
            self._count(Output("", self._drafted))
            self._drafted = Output("").completion
            self.completion = replace(self.completion, tool_calls=(*self.completion.tool_calls, done))
        else:
            self._calls.append(done)
            yield from self._change(tool_calls=tuple(self._calls))
        return done

    def _grounds(self, step: Answer, output: Output) -> Grounds:
        """What a move put together from the model's drafts is as sure as the model was of the last."""
        added = output.grounds if output.grounds.basis else step.grounds
        if isinstance(step, Say) and added == Grounds(Basis.MODEL):
            added = uncalibrated(self._turn.text, self._tokens)
        said = set(words(re.sub(r"['’]s\b", "", output.text))) - set(words(self._turn.text))
        drawn_on = (one for one in self._turn.reminders if said & telling_words(one)) if self._notes.by_model else ()
        return self._notes.grounds | added | Grounds(sources=tuple(drawn_on))

    def _generation(self, step: Generate) -> Generation:
        if step.passages:
            checked = partial(check, self._context, passages=list(step.passages))
            step = replace(step, rules=(*step.rules, Grounded(checked)))
        left = self._options.settings.max_tokens + self.completion.reasoning_tokens - self.completion.completion_tokens
        return Generation(self._turn, replace(step, max_tokens=step.max_tokens or max(1, left)), self._options.cancel)

    def _draft(self, step: Generate) -> Generator[Event, None, Output]:
        yield from filter(None, [step.progress])
        generation = self._generation(step)
        with closing(generation.filtered()) as chunks:
            yield from (chunk for chunk in chunks if isinstance(chunk, Progress))
        if generation.output.completion.reasoning_tokens and not generation.shown.strip() and not step.progress:
            raise EmptyReplyError(self._turn.backend.name, generation.output.completion)
        self._drafted = replace(generation.output.completion, finish_reason=FinishReason.STOP)
        self._tokens = generation.output.tokens
        return generation.output

    def _generate(self, step: Generate, may_retry: bool = True) -> Generator[Event, None, Output]:
        """A server's real context may show only once it is asked. Then it is asked again, with a prompt that fits."""
        generation, gap = self._generation(step), "\n\n" * self.has_answer
        yield from [] if gap else [generation.window]
        try:
            with closing(generation.filtered() if self._is_steered else generation.raw()) as chunks:
                for chunk in chunks:
                    yield gap + chunk if isinstance(chunk, str) else chunk
                    gap = "" if isinstance(chunk, str) else gap
        except PromptCutError:
            if generation.shown or not may_retry:
                raise
            return (yield from self._generate(step, may_retry=False))
        return generation.output

    def _say(self, step: Say) -> Generator[Event, None, Output]:
        """A text that was made from drafts has the token counts of the last."""
        output = replace(step.draft or Output("", self._drafted), text=step.text)
        if step.text and not self.has_answer:  # a turn that the model does not read need not fit its context
            yield self._turn.window(step.question if step.draft else "")
        yield from [Reasoning(output.reasoning)] if output.reasoning else []
        yield from ["\n\n" * self.has_answer + step.text] if step.text else []
        return output

    @property
    def _is_steered(self) -> bool:
        return not (self._options.settings.plain or self._options.resume)

    def unsteered(self) -> Generator[Event, None, None]:
        if begun := self._options.resume:
            self._turn.check_shareable(begun)
        asked = (begun and begun.notes and begun.notes.asked) or self._turn.question.full_text
        output = yield from self._generate(
            Generate(asked, hidden_prefill=begun.content if begun else "", results=begun.calls if begun else ())
        )
        self._count(output)
        only_thought = output.completion.finish_reason is FinishReason.LENGTH and output.completion.reasoning_tokens
        self.has_answer |= bool(begun and begun.said.strip() and not only_thought)

    def _count(self, output: Output) -> None:
        """The prompt is that of the first step, and the finish reason that of the last which wrote or failed to."""
        before, added = self.completion, output.completion
        self.completion = Completion(
            added.finish_reason if output.text or added.prompt_tokens else before.finish_reason,
            before.prompt_tokens or added.prompt_tokens,
            before.completion_tokens + added.completion_tokens,
            before.cached_tokens or added.cached_tokens,
            before.reasoning_tokens + added.reasoning_tokens,
            before.tool_calls,
            tokens_per_s=added.tokens_per_s or before.tokens_per_s,
        )
        self.has_answer |= bool(output.text.strip())

    def _note(self, step: Answer) -> Generator[ReplyNotes, None, None]:
        """`asked` is for carrying on with the reply, so it is kept only while one question makes all of that."""
        is_new = step.question not in ("", self._turn.question.full_text) and not self.has_answer
        yield from self._change(
            moves=self._notes.moves + step.moves,
            asked=step.question if is_new else "" if step.question else self._notes.asked,
            grounds=self._notes.grounds | Grounds(sources=step.grounds.sources),  # before any of their text is saved
            tool_calls=tuple(self._calls) if step.moves else self._notes.tool_calls,
            by_model=self._notes.by_model or isinstance(step, Generate) or bool(step.draft),
        )

    def _change(self, **changes: Any) -> Generator[ReplyNotes, None, None]:
        notes = replace(self._notes, **changes)
        if (notes := replace(notes, moves=tuple(dict.fromkeys(notes.moves)))) != self._notes:
            self._notes = notes
            yield notes
