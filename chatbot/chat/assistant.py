"""`respond` with saving around it: from a saved question to a saved reply, as the events that front ends consume."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING

from chatbot.backends.annotator import Annotator, LayerError
from chatbot.backends.protocol import Backend, Completion, Reasoning, is_trusted
from chatbot.backends.relay import with_progress
from chatbot.backends.schemas import Schema
from chatbot.backends.thinking import EmptyReplyError
from chatbot.backends.window import Window, as_seen, choose_window
from chatbot.chat.conversation import Conversation
from chatbot.chat.toolbox import Toolbox
from chatbot.errors import CancelledError, GriceError, MessageTooLongError, explain
from chatbot.messages import (
    Approval,
    Draft,
    FinishReason,
    Message,
    Move,
    MoveName,
    ReplyNotes,
    ReplyStats,
    Source,
    utterance_of,
)
from chatbot.progress import Progress, Reporter
from chatbot.settings import Settings
from chatbot.store.database import StoreError
from pragmatics import Role
from pragmatics.dialogue import CONTEXT_TURNS, encodable

# The policy is imported when it is first used: the app's first screen does not wait for NumPy.
if TYPE_CHECKING:
    from chatbot.backends.engines import Engines
    from chatbot.policy.loop import Options
    from chatbot.policy.offer import Offer
    from chatbot.tools.tool import Tool

BURST_S = 0.2  # text that was held comes all at once, which is no measure of speed


@dataclass(frozen=True)
class Began:
    """The prompt is chosen: the reply's stats say how long it is and what was left out."""

    reply: Message


@dataclass(frozen=True)
class Reading:
    reply: Message
    progress: Progress


@dataclass(frozen=True)
class Thought:
    """`text` was added to the reply's reasoning, and is already saved.

    Rarely it was first written as the answer, on a server that marks only the end of thinking, and is gone from there.
    """

    reply: Message
    text: str


@dataclass(frozen=True)
class Wrote:
    """`text` was added to the reply, and is already saved."""

    reply: Message
    text: str


@dataclass(frozen=True)
class Asked:
    """A call waits for the user. It is refused unless `approval.granted` is set before the next event is taken."""

    reply: Message
    approval: Approval


@dataclass(frozen=True)
class Called:
    """The reply's `calls` have grown."""

    reply: Message


@dataclass(frozen=True)
class Finished:
    """Always the last event. A failure is here too, as the reply's `error`; `empty` if that was a lack of answer."""

    reply: Message
    empty: bool = False


ReplyEvent = Began | Reading | Thought | Wrote | Asked | Called | Finished


class Assistant:
    """Unless the settings are `plain`, replies follow the policy in `chatbot.policy`. Each fits any `schema`."""

    def __init__(
        self,
        backend: Backend,
        settings: Settings,
        reader: Annotator | None = None,
        toolbox: Toolbox | None = None,
        schema: Schema | None = None,
    ) -> None:
        self.backend, self.settings, self.reader, self.schema = backend, settings, reader or Annotator(), schema
        self.toolbox, self._owns_toolbox = toolbox or Toolbox(settings), toolbox is None

    @cached_property
    def _models(self) -> "Engines":
        """Those for summaries and translations stay loaded from turn to turn."""
        from chatbot.backends.engines import Engines

        return Engines(self.settings, annotator=self.reader, backend=self.backend)

    def close(self) -> None:
        """Give back the memory of those models. The backend is its owner's to close."""
        self._models.close()
        if self._owns_toolbox:
            self.toolbox.close()

    def prepare(self, history: Sequence[Message] = ()) -> None:
        """Load what the policy needs for every turn. A failure is noted on the replies that it affects."""
        import chatbot.policy.loop  # noqa: F401

        if not self.settings.plain:
            with suppress(LayerError):
                self.reader.prepare([utterance_of(message) for message in history[-CONTEXT_TURNS:]])

    def read_ahead(self, conversation: Conversation, draft: Draft, cancel: Event) -> None:
        """Have the model read the chat and the unsent draft, so that little is left to read on sending."""
        question = conversation.compose(draft)
        history = conversation.tree.path(question.parent_id)
        if question.role is Role.USER and not conversation.chat.language:  # or the model reads other words
            from chatbot.policy.reminders import bearing_on, reminded

            path = [*as_seen(history, self.settings.plain), question]
            memories = bearing_on(question.content.strip(), self._memories(conversation), self.reader)
            persona = reminded(conversation.chat.persona, memories)
            window = choose_window(self.backend, persona, path, self.settings.max_tokens)
            self.backend.warm(window.messages, cancel)
        self.prepare(history)

    def _memories(self, conversation: Conversation) -> tuple[Source, ...]:
        from chatbot.chat.personal import memories_for

        return () if self.settings.plain else memories_for(conversation, self.settings)

    def write(
        self, conversation: Conversation, reply_id: str, cancel: Event | None = None
    ) -> Generator[ReplyEvent, None, None]:
        """Fill an empty reply, or carry on with one that was cut."""
        reason, error, empty = FinishReason.CANCELLED, None, False
        try:
            cancel, reply = cancel or Event(), conversation.tree[reply_id]
            language = yield from self._translate_question(conversation, reply, cancel)
            reason = yield from self._record(conversation, reply_id, cancel)
            yield from self._translate_reply(conversation, conversation.tree[reply_id], language, cancel)
        except CancelledError:
            pass
        except Exception as failure:
            refused = isinstance(failure, MessageTooLongError) and not conversation.tree[reply_id].content
            reason, error = FinishReason.TOO_LONG if refused else FinishReason.ERROR, explain(failure)
            empty = isinstance(failure, EmptyReplyError)
        finally:
            # Also reached when the caller abandons the stream, as on Ctrl+C.
            finished = finish(conversation, reply_id, reason, error)
            self._models.rest()
        yield replace(finished, empty=empty)

    def _translate_question(
        self, conversation: Conversation, reply: Message, cancel: Event
    ) -> Generator[Reading, None, str]:
        """Returns the language that the reply is to be put into: the chat's, or that of a detour through English."""
        from chatbot.chat.bilingual import detour_for

        chat, question = conversation.chat, conversation.tree[str(reply.parent_id)]
        language = chat.language
        if self.schema is not None:
            return ""
        if not (language or self.settings.plain):
            language = detour_for(question, chat.persona.prompt, self.backend.name)
        try:
            if not question.translation:
                yield from self._translate(conversation, question.id, reply, language, cancel)
        except GriceError:
            if chat.language:
                raise
            return ""  # nobody asked for the detour, so the model answers as well as it can
        return language

    def _translate_reply(
        self, conversation: Conversation, reply: Message, language: str, cancel: Event
    ) -> Generator[Reading, None, None]:
        """If that fails, the reply is still whole, and says why it is in English."""
        if reply.is_personal and not is_trusted(self.backend):  # which might be asked to translate it
            return
        try:
            yield from self._translate(conversation, reply.id, reply, language, cancel)
        except (CancelledError, GriceError) as error:
            notes, why = reply.notes or ReplyNotes(by_model=True), f"The reply was not translated. {error}".strip()
            conversation.update(reply.id, notes=replace(notes, moves=(*notes.moves, Move(MoveName.OFF.value, why))))

    def _translate(
        self, conversation: Conversation, message_id: str, reply: Message, language: str, cancel: Event
    ) -> Generator[Reading, None, None]:
        """In a chat in another language, give the question or the reply its other side."""
        if not language:
            return
        from chatbot.chat.bilingual import other_side

        def work(report: Reporter) -> None:
            translation = other_side(self._models.reporting(report), conversation.tree[message_id], language)
            conversation.update(message_id, translation=translation)

        yield Reading(reply, Progress("Translating"))
        with closing(with_progress(work, cancel)) as steps:
            yield from (Reading(reply, progress) for progress in steps)

    def verify(self, conversation: Conversation, reply_id: str, cancel: Event, report: Reporter) -> None:
        """Note on a finished reply which of its claims the model does not hold to."""
        from chatbot.policy.loop import verify

        reply = conversation.tree[reply_id]
        options = self._options(conversation, reply, cancel)
        with conversation.memo.in_use():
            for event in verify(conversation.tree.path(reply_id), options, self._models):
                if isinstance(event, ReplyNotes):
                    conversation.update(reply_id, notes=event)
                elif isinstance(event, Progress) and event.label == "Sampling":
                    report(event)

    def _options(self, conversation: Conversation, reply: Message, cancel: Event) -> "Options":
        from chatbot.policy.loop import Options

        repaired = (
            conversation.tree[reply.repair_of] if reply.repair_of and reply.repair_of in conversation.tree else None
        )
        now, resumed = datetime.fromtimestamp(reply.created), reply if reply.content else None
        return Options(
            self.settings, conversation.chat.persona, now, cancel, resumed, repaired, self._memories(conversation)
        )

    def _offer(self, conversation: Conversation, reply: Message, cancel: Event) -> Generator[Reading, None, "Offer"]:
        """A server that does not start is told of once. A reply that was stopped keeps the calls that it made."""
        from chatbot.policy.offer import Offer

        if not (self.settings.mcp or self.settings.tools):
            return Offer(results=reply.calls)
        if conversation.store.private:
            self.toolbox.stop_logging()
        known = set(self.toolbox.problems.values())
        tools: list[Tool] = []
        for progress in with_progress(lambda report: tools.extend(self.toolbox.tools(report)), cancel):
            yield Reading(reply, progress)
        return Offer(
            tuple(tools), reply.calls, problems=tuple(one for one in self.toolbox.problems.values() if one not in known)
        )

    def _record(
        self, conversation: Conversation, reply_id: str, cancel: Event
    ) -> Generator[ReplyEvent, None, FinishReason]:
        """Save what is written, and then tell of it."""
        from chatbot.chat.personal import personal_tools
        from chatbot.policy.loop import respond
        from chatbot.tools import BUILT_IN

        asked, first = time.perf_counter(), 0.0
        reply, backend = conversation.tree[reply_id], self.backend
        earlier = reply.stats.completion_tokens if reply.stats and reply.content else 0
        stats = ReplyStats(backend.context_size, completion_tokens=earlier)

        def counted(tokens: int) -> ReplyStats:
            if not first:
                return stats
            elapsed = time.perf_counter() - first
            speed = (tokens - 1) / elapsed if elapsed > BURST_S else None
            return replace(stats, completion_tokens=earlier + tokens, first_token_s=first - asked, tokens_per_s=speed)

        tools = [*BUILT_IN, *personal_tools(conversation, str(reply.parent_id), self.settings)]
        offer = yield from self._offer(conversation, reply, cancel)
        options = replace(self._options(conversation, reply, cancel), offer=offer, schema=self.schema)
        events = respond(conversation.tree.path(reply.parent_id), options, self._models, tools)
        with closing(conversation.memo.behind(events)) as chunks:
            for chunk in chunks:
                if isinstance(chunk, Window):
                    stats = ReplyStats(backend.context_size, chunk.left_out, chunk.tokens - earlier, 0, earlier)
                    reply = conversation.update(
                        reply_id, model=backend.name, stats=stats, finish_reason=None, error=None, translation=None
                    )
                    yield Began(reply)
                elif isinstance(chunk, Progress):
                    yield Reading(reply, chunk)
                elif isinstance(chunk, ReplyNotes):
                    calls, reply = reply.calls, conversation.update(reply_id, notes=chunk)
                    yield from [Called(reply)] * (reply.calls != calls)
                elif isinstance(chunk, Approval):
                    yield from (Asked(reply, approval) for approval in self.toolbox.settle(chunk))
                elif isinstance(chunk, Completion):
                    prompt = chunk.prompt_tokens - earlier if chunk.prompt_tokens else stats.prompt_tokens
                    stats = replace(stats, prompt_tokens=prompt, cached_tokens=chunk.cached_tokens)
                    stats = replace(counted(chunk.completion_tokens), tokens_per_s=chunk.tokens_per_s)
                    conversation.update(reply_id, stats=stats)
                    reason = chunk.finish_reason
                elif isinstance(chunk, Reasoning):
                    first, text = first or time.perf_counter(), encodable(chunk.text)
                    stats = counted(stats.completion_tokens - earlier + 1)
                    content = reply.content[: len(reply.content) - chunk.retracts]
                    reply = conversation.update(
                        reply_id, content=content, reasoning=reply.reasoning + text, stats=stats
                    )
                    yield Thought(reply, text)
                else:
                    first, chunk = first or time.perf_counter(), encodable(chunk)
                    stats = counted(stats.completion_tokens - earlier + 1)
                    reply = conversation.update(reply_id, content=reply.content + chunk, stats=stats)
                    yield Wrote(reply, chunk)
        return reason


def finish(conversation: Conversation, reply_id: str, reason: FinishReason, error: str | None = None) -> Finished:
    try:
        conversation.update(reply_id, finish_reason=reason, error=error)
    except StoreError as failure:
        conversation.tree.put(
            replace(conversation.tree[reply_id], finish_reason=FinishReason.ERROR, error=str(failure))
        )
    return Finished(conversation.tree[reply_id])
