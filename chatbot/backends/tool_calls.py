"""Tools as a model reads and writes them: their listing, their results, and calls as JSON between <tool_call> tags.

A local model gets all this as text, whatever its template. Many templates have no place for tools, and the rest each
have their own form of call.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from chatbot.backends.protocol import Chunk, Completion
from chatbot.backends.schemas import read_json
from chatbot.messages import ToolCall, fenced
from pragmatics import Role, Utterance

OPEN = "<tool_call>"
CALL = re.compile(r"(?s)<tool_call>(.*?)(?:</tool_call>|\Z)")
LISTING = """You can call these functions. Use one if it does what the user asks, with arguments from the user's words.
If a required argument is missing, ask for it. If none fits, answer without one.
Write calls like this: <tool_call>[{{"name": "function_name", "arguments": {{"parameter": "value"}}}}]</tool_call>

<tools>{tools}</tools>"""


def listing(tools: Sequence[Mapping[str, Any]]) -> str:
    return LISTING.format(tools=json.dumps(list(tools), ensure_ascii=False)) if tools else ""


@dataclass(frozen=True)
class Informed(Utterance):
    """A user's turn that ends with the results of the calls made for it. An endpoint gets those as messages."""

    calls: tuple[ToolCall, ...] = ()

    @classmethod
    def of(cls, question: str, calls: tuple[ToolCall, ...]) -> "Informed":
        return cls(Role.USER, question + _results(calls), calls=calls)

    @property
    def question(self) -> str:
        return self.content.removesuffix(_results(self.calls))


def _results(calls: Sequence[ToolCall]) -> str:
    told = [
        part for one in calls for part in (one.remark, f"You called {one}, which gave:\n{fenced(one.result or '')}")
    ]
    return "".join(f"\n\n{part}" for part in [*told, "Tell me the outcome, in your own words."] if part)


def calls_schema(tools: Mapping[str, Mapping[str, Any]], most: int) -> dict[str, Any]:
    """For a list of calls, from each tool's name and schema.

    The grammar must cover the whole list. Held to the arguments alone, a model cannot write its usual "}}", and goes on
    adding digits to the last number.
    """
    closed = {"type": "object", "additionalProperties": False}
    calls = [
        closed
        | {
            "properties": {"name": {"const": name}, "arguments": {"$ref": f"#/$defs/t{at}"}},
            "required": ["name", "arguments"],
        }
        for at, name in enumerate(tools)
    ]
    own = {
        f"t{at}": closed | {"properties": {}} | _moved(schema, f"#/$defs/t{at}")
        for at, schema in enumerate(tools.values())
    }
    return {"type": "array", "items": {"anyOf": calls}, "minItems": 1, "maxItems": most, "$defs": own}


def _moved(value: Any, root: str) -> Any:
    if isinstance(value, list):
        return [_moved(one, root) for one in value]
    if not isinstance(value, Mapping):
        return value
    moved = {key: _moved(one, root) for key, one in value.items() if key not in ("$schema", "$id")}
    return moved | ({"$ref": root + moved["$ref"][1:]} if isinstance(moved.get("$ref"), str) else {})


def split_calls(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Text is held from the first tag on. The calls go to the Completion, and what is no call stays text."""
    held = ""
    for chunk in chunks:
        if isinstance(chunk, str):
            held += chunk
            start = next((at for at in range(len(held)) if OPEN.startswith(held[at : at + len(OPEN)])), len(held))
            chunk, held = held[:start], held[start:]
        elif isinstance(chunk, Completion):
            for found in CALL.finditer(held):
                if calls := read_calls(found[1]):
                    held, chunk = held.replace(found[0], "", 1), replace(chunk, tool_calls=chunk.tool_calls + calls)
            yield from [held] if held.strip() else []
        if chunk:
            yield chunk


def read_calls(text: str) -> tuple[ToolCall, ...]:
    """One call, or a list of them."""
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        listed = written if isinstance(written := read_json(text), list) else [written]
        if all(isinstance(one["name"], str) and isinstance(one["arguments"], dict) for one in listed):
            return tuple(ToolCall(one["name"], one["arguments"]) for one in listed)
    return ()
