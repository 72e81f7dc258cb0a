"""Keep a thinking model's reasoning apart from its answer. All that reads a backend reads it through `generate`."""

import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from threading import Event

from chatbot.backends.protocol import Backend, Chunk, Completion, Reasoning, Request
from chatbot.backends.tool_calls import split_calls
from chatbot.errors import GriceError
from chatbot.messages import FinishReason

OPEN, CLOSE = "<think>", "</think>"
TAGS = {OPEN: CLOSE, "[THINK]": "[/THINK]"}  # the second pair is Mistral's
ALL_TAGS = (*TAGS, *TAGS.values())
BLANK_LINES = re.compile(r"\A\s*\n")
GAP = re.compile(r"\A(?:\s*\n| (?=\S))")  # between thinking and answer, but not the indent of a line of code
MID_SENTENCE = re.compile(r"(?:[\w,:] |[“‘(]| [\"'*]+)\Z")


class EmptyReplyError(GriceError):
    """The model came to its end with no answer."""

    def __init__(self, model: str, completion: Completion) -> None:
        cut = completion.finish_reason is FinishReason.LENGTH
        larger = "Raise --max-tokens, and --context if that is small."
        if completion.reasoning_tokens and cut:
            cause = f"it used up the token limit on thinking. {larger}"
        elif completion.reasoning_tokens:
            cause = "it ended after thinking, with no answer. Retry, or ask in other words."
        elif cut:
            cause = f"it reached the token limit first, perhaps by thinking unseen. {larger}"
        else:
            cause = "it may have declined, or may not be a chat model. Retry, ask in other words, or try another model."
        super().__init__(f"The reply from {model} was empty: {cause}")


def generate(backend: Backend, request: Request, cancel: Event, budget: int = 0) -> Generator[Chunk, None, None]:
    """The backend's stream, in which text is the answer alone.

    Thinking and answer share `request.max_tokens`, or `budget` if that is larger. The answer is then cut here, so that
    thinking cannot use up the few tokens of a short one.
    """
    sent = request
    next_word_only = request.prefill and request.max_tokens == 1  # to cut that here would wait for a second token
    if budget > request.max_tokens and not next_word_only:
        room = backend.context_size - backend.count_tokens(request.messages, request.prefill)
        sent = replace(request, max_tokens=max(request.max_tokens, min(budget, room)))
    thought = answered = 0  # in pieces, each taken for a token
    with closing(backend.stream(sent, cancel)) as stream:
        chunks = _Splitter(request).split(stream)
        for chunk in split_calls(chunks) if request.tools else chunks:
            if isinstance(chunk, Reasoning) and chunk.retracts:
                thought, answered = thought + answered, 0
            elif isinstance(chunk, Reasoning):
                thought += 1
            elif isinstance(chunk, Completion):
                chunk = replace(chunk, reasoning_tokens=chunk.reasoning_tokens or thought)
            elif isinstance(chunk, str):
                if answered == request.max_tokens < sent.max_tokens:
                    yield Completion(FinishReason.LENGTH, 0, thought + answered, reasoning_tokens=thought)
                    return
                answered += 1
            yield chunk


def without_thinking(reply: str) -> str:
    """For a reply that was imported, or stored with its tags."""
    for opening, close in TAGS.items():
        if reply.lstrip().startswith(opening) and close in reply:
            return reply.partition(close)[2].lstrip()
    return reply


def ends_thinking(text: str, request: Request) -> bool:
    """Whether the text has a closing tag for one that the template opened, and does not just speak of the tag."""
    before, found, _ = text.partition(CLOSE)
    if not found or OPEN in before or CLOSE in request.messages[-1].content:
        return False
    in_code = before.count("`") % 2
    starts_line = before.endswith("\n") and len(re.findall("(?m)^ *```", before)) % 2 == 0
    return starts_line or not (in_code or MID_SENTENCE.search(before))


class _Splitter:
    """Only a reply's beginning can be thinking. A tag may come in pieces, so what could be part of one is held."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._held = ""
        self._close = ""  # the tag that ends the thinking under way
        self._thought = False
        self._answer: list[str] = []

    def split(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            if isinstance(chunk, str):
                self._held += chunk
                yield from self._advance()
                continue
            if isinstance(chunk, Completion):
                yield from self._rest()
            self._thought |= isinstance(chunk, Reasoning)
            yield chunk
        yield from self._rest()

    def _advance(self) -> Iterator[str | Reasoning]:
        if not self._answer and not self._close and not self._begin():
            return
        if self._close:
            yield from self._think()
        elif self._thought or self._request.prefill:
            yield from self._say(self._take())
        elif CLOSE in self._held and ends_thinking(text := "".join(self._answer) + self._held, self._request):
            thinking, _, self._held = text.partition(CLOSE)
            yield Reasoning(thinking, retracts=sum(map(len, self._answer)))
            self._thought, self._answer = True, []
            yield from self._advance()
        else:
            yield from self._say(self._take(sparing=CLOSE))

    def _begin(self) -> bool:
        """Read an opening tag if there is one. Returns false while the text so far does not tell."""
        start = self._held.lstrip()
        if any(tag.startswith(start) for tag in ALL_TAGS):
            return False
        for tag, close in TAGS.items():
            is_subject = start.startswith(f"{tag} ") and tag in self._request.messages[-1].content
            if start.startswith(tag) and not is_subject:
                self._held, self._close = start.removeprefix(tag).lstrip("\n"), close
                return True
        if self._thought:
            self._held = (BLANK_LINES if self._request.prefill else GAP).sub("", self._held)
        return True

    def _think(self) -> Iterator[str | Reasoning]:
        thinking, closed, after = self._held.partition(self._close)
        if not closed:
            thinking = self._take(sparing=self._close)
        if thinking.strip() or (thinking and self._thought):
            self._thought = True
            yield Reasoning(thinking)
        if closed:
            self._held, self._close, self._thought = after, "", True
            yield from self._advance()

    def _say(self, text: str) -> Iterator[str]:
        if text:
            self._answer.append(text)
            yield text

    def _take(self, sparing: str = "") -> str:
        """What is held, but for an ending that may be the beginning of that tag."""
        spared = next((size for size in range(len(sparing) - 1, 0, -1) if self._held.endswith(sparing[:size])), 0)
        end = len(self._held) - spared
        taken, self._held = self._held[:end], self._held[end:]
        return taken

    def _rest(self) -> Iterator[str | Reasoning]:
        rest = self._take()
        if self._close and rest:
            yield Reasoning(rest)
        elif not self._answer and rest.strip() in TAGS:
            yield Reasoning("")  # cut off just as it began to think
        elif self._answer or rest.strip() not in ("", *ALL_TAGS):
            yield from self._say(rest)
