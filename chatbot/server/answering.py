"""Answer a request with `respond`, as the chunks of a stream or as one completion."""

import secrets
import time
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any

from chatbot.backends.endpoint.wording import call_record
from chatbot.backends.engines import Engines
from chatbot.backends.protocol import Completion, Reasoning
from chatbot.backends.thinking import EmptyReplyError
from chatbot.backends.window import Window, choose_window
from chatbot.chat.personal import knowledge_tools, saved_memories
from chatbot.chat.toolbox import Toolbox
from chatbot.messages import Approval, FinishReason, Message, Persona, ReplyNotes
from chatbot.policy.loop import Options, respond
from chatbot.progress import unreported
from chatbot.server.requests import ApiError, ChatRequest, conversation_of, offer_of, schema_of
from chatbot.tools import BUILT_IN
from chatbot.transcripts.answering import notes_record, reply_scores
from pragmatics import Role
from pragmatics.dialogue import encodable
from pragmatics.text.memo import Memo

LAYERED = "grice"  # the name of the model with the layer on
Record = dict[str, Any]


class Stops:
    """Passes text on up to the first stop sequence, and holds what may be the start of one."""

    def __init__(self, stops: Sequence[str]) -> None:
        self._stops, self.held, self.found = stops, "", False

    def push(self, piece: str) -> str:
        text = self.held + piece
        ends = [(at + len(stop), at) for stop in self._stops if (at := text.find(stop)) >= 0]
        if ends:
            self.held, self.found = "", True
            return text[: min(ends)[1]]
        starts = range(max(0, len(text) - max(map(len, self._stops), default=0)), len(text))
        at = next((at for at in starts if any(stop.startswith(text[at:]) for stop in self._stops)), len(text))
        self.held = text[at:]
        return text[:at]


@dataclass
class Draft:
    """What has come of a reply so far."""

    content: str = ""
    reasoning: str = ""
    notes: ReplyNotes = field(default_factory=ReplyNotes)
    completion: Completion = Completion(FinishReason.STOP, 0, 0)  # noqa: RUF009

    @property
    def calls(self) -> list[Record]:
        return [call_record(one, f"call_{secrets.token_hex(12)}") for one in self.completion.tool_calls]

    @property
    def finish_reason(self) -> str:
        return "tool_calls" if self.completion.tool_calls else self.completion.finish_reason.value

    @property
    def usage(self) -> Record:
        counts = self.completion
        return {
            "prompt_tokens": counts.prompt_tokens,
            "completion_tokens": counts.completion_tokens,
            "total_tokens": counts.prompt_tokens + counts.completion_tokens,
            "prompt_tokens_details": {"cached_tokens": counts.cached_tokens},
            "completion_tokens_details": {"reasoning_tokens": counts.reasoning_tokens},
        }


class Answerer:
    """`shared` says which of the owner's "memory", "knowledge" and "tools" clients may use."""

    def __init__(self, models: Engines, toolbox: Toolbox, shared: Collection[str] = ()) -> None:
        self.models, self._toolbox, self._shared = models, toolbox, shared

    def read(self, request: ChatRequest) -> tuple[list[Message], Options]:
        """Raises ApiError for a request that is wrong in itself."""
        settings, (messages, results) = self.models.settings, conversation_of(request.messages)
        settings = replace(
            settings,
            plain=settings.plain or request.model != LAYERED,
            max_tokens=request.max_completion_tokens or request.max_tokens or settings.max_tokens,
            temperature=settings.temperature if request.temperature is None else request.temperature,
        )
        begun = messages.pop() if messages[-1].role is Role.ASSISTANT else None
        offer, schema = offer_of(request, results + (begun.calls if begun else ())), schema_of(request)
        persona = Persona() if messages[0].role is Role.SYSTEM else settings.find_persona()
        resume = begun if begun and begun.content else None
        if resume and (results or offer.tools or schema is not None):
            raise ApiError("A last message of the assistant's cannot be continued with tools or a response_format.")
        return messages, Options(settings, persona, resume=resume, offer=offer, schema=schema, whole=True)

    def answer(
        self, request: ChatRequest, messages: list[Message], options: Options, cancel: Event
    ) -> Iterator[Record]:
        head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": request.model}
        draft = Draft()
        deltas = Memo().behind(self._write(request, messages, replace(options, cancel=cancel), draft))
        if request.stream:
            wants_usage = bool(request.stream_options and request.stream_options.include_usage)
            head |= {"object": "chat.completion.chunk"} | ({"usage": None} if wants_usage else {})
            yield from (head | _choice(delta=delta) for delta in _opened(deltas))
            yield from (
                head | _choice(delta={"tool_calls": [{"index": at} | one]}) for at, one in enumerate(draft.calls)
            )
            yield head | _choice(draft.finish_reason, delta={}) | self._extra(messages, options, draft)
            yield from [head | {"choices": [], "usage": draft.usage}] * wants_usage
            return
        list(deltas)
        message: Record = {"role": "assistant", "content": draft.content, "refusal": None}
        message |= {"content": draft.content or None, "tool_calls": draft.calls} if draft.calls else {}
        message |= {"reasoning_content": draft.reasoning} if draft.reasoning else {}
        head |= {"object": "chat.completion", "usage": draft.usage}
        yield head | _choice(draft.finish_reason, message=message) | self._extra(messages, options, draft)

    def _write(
        self, request: ChatRequest, messages: list[Message], options: Options, draft: Draft
    ) -> Generator[Record, None, None]:
        backend, settings = self.models.backend, options.settings
        # A move could answer without the model, but a client must be able to rely on the limit.
        prompt = choose_window(backend, options.persona, messages, settings.max_tokens, whole=True).tokens
        tools = [*BUILT_IN, *(knowledge_tools(settings) if "knowledge" in self._shared else ())]
        stops, pieces = Stops(request.stops if options.schema is None else ()), 0
        events = respond(messages, self._with_owners(request, options), self.models, tools)
        with closing(events), suppress(EmptyReplyError):  # the finish reason tells of that
            for event in events:
                match event:
                    case Window(tokens=prompt):
                        pass
                    case ReplyNotes():
                        draft.notes = event
                    case Completion():
                        draft.completion = event
                    case Approval(call):
                        event.granted = self._toolbox.allows(call.name)
                    case Reasoning(text, retracts):
                        draft.content = draft.content[: len(draft.content) - retracts]
                        draft.reasoning, pieces = draft.reasoning + encodable(text), pieces + 1
                        yield {"reasoning_content": encodable(text)}
                    case str():
                        text, pieces = stops.push(encodable(event)), pieces + 1
                        draft.content += text
                        yield from [{"content": text}] if text else []
                        if stops.found:
                            break
        draft.content += stops.held
        yield from [{"content": stops.held}] if stops.held else []
        if not draft.completion.completion_tokens and draft.content:  # it was stopped, or not the model's
            draft.completion = replace(draft.completion, completion_tokens=pieces)
        draft.completion = replace(draft.completion, prompt_tokens=draft.completion.prompt_tokens or prompt)

    def _with_owners(self, request: ChatRequest, options: Options) -> Options:
        """Nobody is there to approve a call, so only what was allowed is offered. A client's own tools replace them."""
        if options.settings.plain:
            return options
        if "tools" in self._shared and not request.tools and request.tool_choice != "none":
            own = [
                one
                for one in self._toolbox.tools(unreported)
                if not one.needs_approval or self._toolbox.allows(one.name)
            ]
            options = replace(options, offer=replace(options.offer, tools=tuple(own)))
        return replace(options, memories=saved_memories(options.settings) if "memory" in self._shared else ())

    def _extra(self, messages: Sequence[Message], options: Options, draft: Draft) -> Record:
        reply = Message(Role.ASSISTANT, draft.content, notes=draft.notes)
        is_prose = draft.content.strip() and not (options.settings.plain or draft.calls or options.schema is not None)
        scores = reply_scores(self.models.annotator if is_prose else None, [*messages, reply], "", lambda warning: None)
        return {LAYERED: notes_record(reply) | scores}


def _opened(deltas: Iterable[Record]) -> Iterator[Record]:
    """The role comes only with the first text, so that a failure before that can still have its own status."""
    opening = [{"role": "assistant", "content": ""}]
    for delta in deltas:
        yield from (*opening, delta)
        opening = []
    yield from opening


def _choice(finish_reason: str | None = None, **body: Record) -> Record:
    return {"choices": [{"index": 0, **body, "logprobs": None, "finish_reason": finish_reason}]}
