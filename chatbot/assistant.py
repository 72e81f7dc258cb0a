"""One turn, from a saved question to a saved reply, as the events that every front end consumes."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Event

from chatbot.backends.protocol import Backend, Completion, Request
from chatbot.conversation import Conversation
from chatbot.errors import GriceError, MessageTooLongError, explain
from chatbot.messages import Draft, FinishReason, Message, ReplyStats
from chatbot.progress import Progress
from chatbot.settings import Settings
from chatbot.store.database import StoreError
from chatbot.window import Window, choose_window
from pragmatics import Role


@dataclass(frozen=True)
class Began:
    """The prompt is chosen: the reply's stats say how long it is and what was left out."""

    reply: Message


@dataclass(frozen=True)
class Reading:
    reply: Message
    progress: Progress


@dataclass(frozen=True)
class Wrote:
    """`text` was added to the reply, and is already saved."""

    reply: Message
    text: str


@dataclass(frozen=True)
class Finished:
    """Always the last event. A failure is here too, as the reply's `error`."""

    reply: Message


ReplyEvent = Began | Reading | Wrote | Finished


class Assistant:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self.backend, self.settings = backend, settings

    def _window(self, conversation: Conversation, path: list[Message], started: str = "") -> Window:
        return choose_window(self.backend, conversation.chat.persona, path, self.settings.max_tokens, started)

    def read_ahead(self, conversation: Conversation, draft: Draft, cancel: Event) -> None:
        """Have the model read the chat and the unsent draft, so that little is left to read on sending."""
        question = conversation.compose(draft)
        if question.role is Role.USER:
            path = [*conversation.tree.path(question.parent_id), question]
            self.backend.warm(self._window(conversation, path).messages, cancel)

    def write(
        self, conversation: Conversation, reply_id: str, cancel: Event | None = None
    ) -> Generator[ReplyEvent, None, None]:
        """Fill an empty reply, or carry on with one that was cut."""
        reason, error = FinishReason.CANCELLED, None
        try:
            reason = yield from self._stream(conversation, reply_id, cancel or Event())
        except Exception as failure:
            refused = isinstance(failure, MessageTooLongError) and not conversation.tree[reply_id].content
            reason, error = FinishReason.TOO_LONG if refused else FinishReason.ERROR, explain(failure)
        finally:
            # Also reached when the caller abandons the stream, as on Ctrl+C.
            finished = finish(conversation, reply_id, reason, error)
        yield finished

    def _stream(
        self, conversation: Conversation, reply_id: str, cancel: Event
    ) -> Generator[ReplyEvent, None, FinishReason]:
        asked = time.perf_counter()
        reply, backend = conversation.tree[reply_id], self.backend
        window = self._window(conversation, conversation.tree.path(reply.parent_id), reply.content)
        earlier = reply.stats.completion_tokens if reply.stats else 0
        stats = ReplyStats(backend.context_size, window.left_out, window.tokens - earlier, completion_tokens=earlier)
        reply = conversation.update(reply_id, model=backend.name, stats=stats, finish_reason=None, error=None)
        yield Began(reply)

        limit = min(self.settings.max_tokens, backend.context_size - window.tokens)
        request = Request(window.messages, limit, self.settings.temperature, reply.content)
        first = 0.0

        def counted(tokens: int) -> ReplyStats:
            if not first:
                return stats
            speed = (tokens - 1) / (time.perf_counter() - first) if tokens > 1 else None
            return replace(stats, completion_tokens=earlier + tokens, first_token_s=first - asked, tokens_per_s=speed)

        with closing(backend.stream(request, cancel)) as chunks:
            for chunk in chunks:
                if isinstance(chunk, Progress):
                    yield Reading(reply, chunk)
                elif isinstance(chunk, Completion):
                    stats = replace(
                        stats, prompt_tokens=chunk.prompt_tokens - earlier, cached_tokens=chunk.cached_tokens
                    )
                    conversation.update(reply_id, stats=counted(chunk.completion_tokens))
                    return chunk.finish_reason
                else:
                    first = first or time.perf_counter()
                    stats = counted(stats.completion_tokens - earlier + 1)
                    reply = conversation.update(reply_id, content=reply.content + chunk, stats=stats)
                    yield Wrote(reply, chunk)
        if not cancel.is_set():
            raise GriceError(f"{backend.name} stopped without finishing its reply. Retry.")
        return FinishReason.CANCELLED


def finish(conversation: Conversation, reply_id: str, reason: FinishReason, error: str | None = None) -> Finished:
    try:
        conversation.update(reply_id, finish_reason=reason, error=error)
    except StoreError as failure:
        conversation.tree.put(
            replace(conversation.tree[reply_id], finish_reason=FinishReason.ERROR, error=str(failure))
        )
    return Finished(conversation.tree[reply_id])
