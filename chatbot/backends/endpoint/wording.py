"""Put a request in a form that the server takes. Servers differ, and say what they will not have only by refusing."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from chatbot.backends.prompt import as_dicts, without_system_role
from chatbot.backends.protocol import Request
from chatbot.backends.tool_calls import Informed
from chatbot.messages import ToolCall
from pragmatics import Role, Utterance

CARRY_ON = "Continue your last reply from exactly where it stopped. Do not repeat any of it."


@dataclass(frozen=True)
class Dialect:
    """OpenAI's reasoning models have another name for the limit, and take no temperature or logprobs."""

    limit: str = "max_tokens"
    refused: frozenset[str] = frozenset()

    def parameters(self, request: Request) -> dict[str, Any]:
        optional = {"temperature": request.temperature, "stream_options": {"include_usage": True}}
        optional |= {"logprobs": True} if request.logprobs else {}
        taken = {name: value for name, value in optional.items() if name not in self.refused}
        return {self.limit: request.max_tokens, "stream": True} | taken

    def mended(self, refusal: str) -> "Dialect":
        """Without what the refusal names."""
        if self.limit == "max_tokens" and "max_completion_tokens" in refusal:
            return replace(self, limit="max_completion_tokens")
        named = {name for name in ("temperature", "stream_options", "logprobs") if name in refusal.lower()}
        return replace(self, refused=self.refused | named)


def wordings(request: Request) -> Iterator[dict[str, Any]]:
    """The messages, then plainer forms of them for servers that refuse a schema, a started reply or a system role."""
    forms = [list(request.messages)]
    if request.messages[0].role is Role.SYSTEM:
        forms.append(without_system_role(request.messages))
    tools: dict[str, Any] = (
        {"tools": [{"type": "function", "function": tool} for tool in request.tools]} if request.tools else {}
    )
    tools |= {"tool_choice": "required"} if request.must_call else {}
    for messages in forms:
        if not request.prefill:
            body = {"messages": _with_calls(messages) if tools else as_dicts(messages)} | tools
            if request.schema is not None:
                yield body | {
                    "response_format": {
                        "type": "json_schema",
                        "json_schema": {"name": "reply", "schema": request.schema},
                    }
                }
            yield body
            continue
        messages.append(Utterance(Role.ASSISTANT, request.prefill))
        yield {"messages": as_dicts(messages), "continue_final_message": True, "add_generation_prompt": False}
        yield {"messages": as_dicts([*messages, Utterance(Role.USER, CARRY_ON)])}


def call_record(call: ToolCall, call_id: str) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    return {"id": call_id, "type": "function", "function": function}


def _with_calls(messages: Sequence[Utterance]) -> list[dict[str, Any]]:
    sent: list[dict[str, Any]] = []
    for message in messages:
        sent += as_dicts([replace(message, content=message.question) if isinstance(message, Informed) else message])
        for call in message.calls if isinstance(message, Informed) else ():
            call_id = f"call{len(sent):05}"  # Mistral takes only nine letters and digits
            sent.append({"role": "assistant", "content": call.remark, "tool_calls": [call_record(call, call_id)]})
            sent.append({"role": "tool", "tool_call_id": call_id, "content": call.result})
    return sent
