"""Read the deltas of a streamed reply as text, reasoning and calls."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from chatbot.backends.protocol import Reasoning, Request, Token
from chatbot.backends.schemas import read_json
from chatbot.backends.thinking import CLOSE, OPEN, ends_thinking
from chatbot.errors import GriceError
from chatbot.messages import ToolCall

# Families whose chat template ends in the opening tag.
OPENS_THINKING = re.compile(r"(?i)(?<![a-z0-9])r1(?![a-z0-9])|qwq|thinking")
LOOK_AHEAD_S = 0.5


def read_delta(delta: dict[str, Any]) -> Iterator[str | Reasoning]:
    # Some servers send the same text under both names.
    if reasoning := _text(delta.get("reasoning_content") or delta.get("reasoning")):
        yield Reasoning(reasoning)
    content = delta.get("content") or delta.get("refusal")
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, dict) and part.get("type") == "thinking":  # Mistral's
            yield Reasoning(_text(part.get("thinking")))
        elif text := _text(part):
            yield text


def read_tokens(choice: dict[str, Any]) -> Iterator[Token]:
    for token in (choice.get("logprobs") or {}).get("content") or []:
        match token:
            case {"token": str(text), "logprob": int(logprob) | float(logprob)} if logprob <= 0:
                yield Token(text, logprob)


class CallDeltas:
    """Joins the pieces of calls. Some servers send each call whole, with no index or with the same one."""

    def __init__(self) -> None:
        self._calls: list[dict[str, str]] = []
        self._open: dict[object, dict[str, str]] = {}

    def push(self, delta: dict[str, Any]) -> bool:
        for piece in (pieces := delta.get("tool_calls") or []):
            function, call = piece.get("function") or {}, self._open.get(piece.get("index"))
            if call is None or (
                function.get("name") and call["arguments"].rstrip().endswith("}") and _is_new(piece, call)
            ):
                call = self._open[piece.get("index")] = {"id": piece.get("id") or "", "name": "", "arguments": ""}
                self._calls.append(call)
            arguments = function.get("arguments") or ""
            call["name"] = call["name"] or function.get("name") or ""
            call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
        return bool(pieces)

    def whole(self, server: str) -> tuple[ToolCall, ...]:
        with suppress(ValueError):
            calls = tuple(ToolCall(one["name"], read_json(one["arguments"].strip() or "{}")) for one in self._calls)
            if all(isinstance(one.arguments, dict) for one in calls):
                return calls
        raise GriceError(f"{server} called a tool with arguments that are not a JSON object. Retry.")


def _is_new(piece: dict[str, Any], call: dict[str, str]) -> bool:
    return not call["id"] or piece.get("id") not in (None, "", call["id"])


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content.get("text"))
    return "" if content is None else str(content)


class LookAhead:
    """Put back the opening tag of thinking, where the template wrote it and the server passes on only the closing one.

    Such thinking looks like an answer until it ends, so text is held: to the end if it is `expected`, for a moment if
    that is None, as before a model's first reply, and otherwise not at all. The reply then corrects `expected`.
    """

    def __init__(self, request: Request, emit: Callable[[str | Reasoning], object], expected: bool | None) -> None:
        self._request, self._emit, self.expected = request, emit, expected
        self._holding = expected is not False
        self._pieces: list[str] = []
        self._settled = False

    def push(self, piece: str | Reasoning) -> None:
        if isinstance(piece, Reasoning):
            self._settle(False)
        elif not self._settled:
            if not self._pieces and self.expected is None:
                asyncio.get_running_loop().call_later(LOOK_AHEAD_S, self._release)
            text = "".join([*self._pieces, piece]) if ">" in piece else ""
            if OPEN in text or CLOSE in text:
                self._settle(ends_thinking(text, self._request))
            self._pieces.append(piece)
        if not self._holding:
            self._emit(piece)

    def end(self, whole: bool) -> None:
        if whole:
            self._settle(False)
        self._release(as_thinking=bool(self.expected))

    def _settle(self, unopened: bool) -> None:
        if not self._settled:
            self._settled, self.expected = True, unopened
            self._release(as_thinking=unopened)

    def _release(self, as_thinking: bool = False) -> None:
        if self._holding:
            self._holding = False
            for piece in [f"{OPEN}\n"] * as_thinking + self._pieces:
                self._emit(piece)
