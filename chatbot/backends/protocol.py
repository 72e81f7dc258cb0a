"""What the rest of Grice needs from an engine."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import Any, Protocol

from chatbot.errors import GriceError
from chatbot.messages import FinishReason, ToolCall
from chatbot.progress import Progress
from pragmatics import Utterance

# The local engines sample alike, so that a model behaves the same on either.
TOP_K, TOP_P = 40, 0.9
# The remedy for a prompt that does not fit, unless the backend has a `larger_context` of its own.
LARGER_CONTEXT = "choose a larger --context if the model allows one"


@dataclass(frozen=True)
class Request:
    """`prefill` is the opening of the reply, for the model to carry on from.

    A backend with `takes_schema` constrains its decoding to the JSON `schema`. One with `takes_tools` passes on
    `tools`, each a name, description and parameters; for others, they are listed in the messages. With `logprobs`, one
    that can gives a `Token` for each.
    """

    messages: Sequence[Utterance]
    max_tokens: int
    temperature: float = 0.0
    prefill: str = ""
    schema: Mapping[str, Any] | None = None
    tools: Sequence[Mapping[str, Any]] = ()
    logprobs: bool = False
    must_call: bool = False


@dataclass(frozen=True)
class Completion:
    finish_reason: FinishReason
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int = 0
    reasoning_tokens: int = 0  # which are among the completion's
    tool_calls: tuple[ToolCall, ...] = ()
    tokens_per_s: float | None = field(default=None, compare=False)  # as they were written, not as they were shown


@dataclass(frozen=True)
class Token:
    """Comes before its own text. `logprob` is the model's, from before any temperature.

    It is None where llama.cpp speculated the token, which it does not score, and that is a copy or a function word.
    """

    text: str
    logprob: float | None


@dataclass(frozen=True)
class Reasoning:
    """A piece of what a thinking model writes before its answer.

    `retracts` is the number of characters, last given as the answer, that a closing tag has shown to be this instead.
    """

    text: str
    retracts: int = 0


Chunk = Progress | Reasoning | Token | str | Completion


def is_trusted(backend: "Backend") -> bool:
    """Whether it may see the user's memories and knowledge, as a model on this machine may."""
    return getattr(backend, "is_trusted", True)


class PromptCutError(GriceError):
    """The model did not read all of the prompt. The backend's `context_size` and counts are by now corrected."""


class Backend(Protocol):
    """One loaded model. It does one thing at a time."""

    name: str
    engine: str
    context_size: int

    def count_tokens(self, messages: Sequence[Utterance], prefill: str = "") -> int:
        """The length of the whole prompt, template included."""

    def stream(self, request: Request, cancel: Event) -> Generator[Chunk, None, None]:
        """Progress through the prompt, then text, then a Completion. Cancelling ends it without one.

        Thinking may come as Reasoning or within tags in the text: `thinking.generate` tells it apart.
        """

    def warm(self, messages: Sequence[Utterance], cancel: Event) -> None:
        """Read a prompt that is likely to be asked soon, so that its reply starts sooner."""

    def close(self) -> None:
        """Give back the memory."""
