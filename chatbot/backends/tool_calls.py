"""Read the calls that a local model writes as JSON between <tool_call> tags, as SmolLM3 and Qwen do."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from chatbot.backends.protocol import Chunk, Completion
from chatbot.messages import ToolCall

OPEN = "<tool_call>"
CALL = re.compile(r"(?s)<tool_call>(.*?)(?:</tool_call>|\Z)")


def split_calls(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Text is held from the first tag on. The calls go to the Completion, and what is no call stays text."""
    held = ""
    for chunk in chunks:
        if isinstance(chunk, str):
            held += chunk
            start = next((at for at in range(len(held)) if OPEN.startswith(held[at : at + len(OPEN)])), len(held))
            chunk, held = held[:start], held[start:]
        elif isinstance(chunk, Completion):
            calls = [(found[0], call) for found in CALL.finditer(held) if (call := _read(found[1]))]
            for written, _ in calls:
                held = held.replace(written, "", 1)
            yield from [held] if held.strip() else []
            chunk = replace(chunk, tool_calls=tuple(call for _, call in calls))
        if chunk:
            yield chunk


def _read(text: str) -> ToolCall | None:
    with suppress(ValueError, RecursionError):
        match json.loads(text):
            case {"name": str(name), "arguments": dict(arguments)}:
                return ToolCall(name, arguments)
    return None
