"""Choose the part of a chat that fits the model's context.

Old turns are dropped many at a time, and stay dropped. So the prompt's beginning changes rarely,
and between changes the engine's cache covers all but the newest message.
"""

import bisect
import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from chatbot.backends.protocol import LARGER_CONTEXT, Backend
from chatbot.backends.thinking import without_thinking
from chatbot.backends.tool_calls import Informed
from chatbot.errors import MessageTooLongError
from chatbot.messages import FinishReason, Message, MoveName, Persona, ToolCall, without
from chatbot.store.erasing import without_sources
from pragmatics import Role, Utterance

REPLY_SHARE = 1 / 4  # of the context, kept free for the reply
QUESTION_SHARE = 1 / 16  # kept free for the next question, so that turns are dropped before it is typed
KEPT_SHARE = 2 / 3  # of the room for the prompt, still in use after dropping turns
SHORTEST_REPLY = 16
LONGEST_TOKEN = 32  # characters on average: longer text cannot fit, and is not worth tokenizing
SHORT_FILE = 900  # characters. A longer file that the chat model did not read whole stays out of later prompts.
READ_ELSEWHERE = (MoveName.FILES, MoveName.SUMMARIZE, MoveName.TRANSLATE)
INTERRUPTED = "(interrupted)"  # stands for a reply that made calls and said nothing
Calls = tuple[ToolCall, ...]


@dataclass(frozen=True)
class Window:
    messages: list[Utterance]
    left_out: int
    tokens: int


def as_seen(path: Sequence[Message], plain: bool = False, is_trusted: bool = True) -> tuple[Message, ...]:
    """Earlier messages as the model is to see them. With no policy to search the files, it sees those whole."""
    if not is_trusted:
        withheld = {one.id: one for one in without_sources(path, lambda source: bool(source.origin))}
        path = [withheld.get(one.id, one) for one in path]
    if plain:
        return tuple(as_said(one) if one.translation else one for one in path)
    searched = {message.parent_id for message in path if any(map(message.made, READ_ELSEWHERE))}
    return tuple(as_said(_without_long_files(one) if one.id in searched else one) for one in path)


def as_said(message: Message) -> Message:
    doubts = message.notes.doubts if message.notes else ()
    text = without(doubts, message.said)
    return replace(message, content=text[:1].upper() + text[1:] if doubts else text, translation=None)


def _without_long_files(message: Message) -> Message:
    return replace(message, attachments=tuple(file for file in message.attachments if len(file.text) <= SHORT_FILE))


def choose_window(
    backend: Backend, persona: Persona, path: Sequence[Message], max_tokens: int, prefill: str = "", whole: bool = False
) -> Window:
    """The prompt for a reply to the last message of `path`. If it is to be `whole`, no turn is ever dropped."""
    context = backend.context_size
    room = context - min(max_tokens, int(context * REPLY_SHARE))
    system = "\n\n".join(filter(None, [persona.prompt, *(m.content for m in path if m.role is Role.SYSTEM)]))
    *history, question = path
    starts = sorted({0, len(history), *(place for place, message in enumerate(history) if message.role is Role.USER)})

    def prompt(start: int, asked: bool) -> list[Utterance]:
        return alternating(system, history[start:], question.full_text if asked else "", question.calls * asked)

    @functools.cache
    def size(start: int, asked: bool) -> int:
        messages, opening = prompt(start, asked), prefill if asked else ""
        characters = len(opening) + sum(len(message.content) for message in messages)
        return characters if characters > LONGEST_TOKEN * context else backend.count_tokens(messages, opening)

    def fit(start: int, asked: bool, limit: int) -> int:
        if size(start, asked) <= limit:
            return start
        first = bisect.bisect_left(starts, True, key=lambda later: size(later, asked) <= limit * KEPT_SHARE)
        # Dropping extra turns is only an economy: it never costs the last exchange its place.
        if first >= len(starts) - 1 and len(starts) > 1 and size(starts[-2], asked) <= limit:
            return starts[-2]
        return starts[min(first, len(starts) - 1)]

    if (least := size(0 if whole else len(history), True)) > context - SHORTEST_REPLY:
        raise MessageTooLongError(_too_long(least, backend, "" if whole else prefill, "prompt" if whole else "message"))
    if whole:
        return Window(prompt(0, True), 0, least)
    start = fit(_last_start(backend, history), False, room - int(context * QUESTION_SHARE))
    start = fit(start, True, room)
    return Window(prompt(start, True), start, size(start, True))


def _too_long(size: int, backend: Backend, prefill: str, what: str) -> str:
    context, larger = backend.context_size, getattr(backend, "larger_context", LARGER_CONTEXT)
    if prefill:
        return f"This reply already fills the context of {context:,} tokens. Ask for the rest, or {larger}."
    length = "far" if size > LONGEST_TOKEN * context else f"{size:,} tokens,"
    return f"This {what} is {length} too long for the context of {context:,} tokens. Shorten it, or {larger}."


def _last_start(backend: Backend, history: Sequence[Message]) -> int:
    for message in reversed(history):
        if message.stats and (message.model, message.stats.context_size) == (backend.name, backend.context_size):
            return min(message.stats.left_out, len(history))
    return 0


def _text_of(message: Message) -> str:
    return without_thinking(message.full_text) if message.role is Role.ASSISTANT else message.full_text


def _turn(role: Role, parts: Sequence[str | Calls]) -> Utterance:
    text = "\n\n".join(part for part in parts if isinstance(part, str))
    calls = tuple(call for part in parts if isinstance(part, tuple) for call in part)
    return Informed.of(text, calls) if calls else Utterance(role, text)


def alternating(system: str, history: Sequence[Message], question: str, calls: Calls = ()) -> list[Utterance]:
    """Strictly alternating turns, as many templates demand, whatever was stopped, failed or imported.

    The results of a reply's calls go with the turn that it answers.
    """
    refused = {message.parent_id for message in history if message.finish_reason is FinishReason.TOO_LONG}
    spoken: list[tuple[Role, str | Calls]] = []
    for one in history:
        if one.role is not Role.SYSTEM and one.id not in refused:
            spoken += [(Role.USER, one.calls)] if one.calls else []
            text = _text_of(one)
            spoken += [(one.role, text if text.strip() else INTERRUPTED)] if text.strip() or one.calls else []
    spoken += [(Role.USER, question), (Role.USER, calls)]
    distinct = (turn for turn, _ in groupby(spoken))  # a question that went unanswered and is asked again counts once
    turns = [_turn(role, [part for _, part in run]) for role, run in groupby(distinct, itemgetter(0))]
    if turns[0].role is Role.ASSISTANT:
        turns.insert(0, Utterance(Role.USER, ""))
    return [Utterance(Role.SYSTEM, system), *turns] if system else turns
