"""Put a request in a form that the server takes. Servers differ, and say what they will not have only by refusing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from chatbot.backends.prompt import as_dicts, without_system_role
from chatbot.backends.protocol import Request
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
    """The messages, then plainer forms of them for servers that refuse a started reply or a system role."""
    forms = [list(request.messages)]
    if request.messages[0].role is Role.SYSTEM:
        forms.append(without_system_role(request.messages))
    for messages in forms:
        if not request.prefill:
            yield {"messages": as_dicts(messages)}
            continue
        messages.append(Utterance(Role.ASSISTANT, request.prefill))
        yield {"messages": as_dicts(messages), "continue_final_message": True, "add_generation_prompt": False}
        yield {"messages": as_dicts([*messages, Utterance(Role.USER, CARRY_ON)])}
