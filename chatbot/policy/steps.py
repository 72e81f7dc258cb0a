"""What a move may decide on. Only the loop runs these."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from chatbot.backends.protocol import Completion, Token
from chatbot.messages import FinishReason, Grounds, Message, Move, MoveName, ToolCall
from chatbot.policy.gate import Rule
from chatbot.progress import Progress
from chatbot.retrieval.passages import Passage
from chatbot.tools.tool import Tool


@dataclass(frozen=True)
class Output:
    """The result of a `Generate` or a `Say`. `completion` counts the tokens that the model wrote, shown or not."""

    text: str
    completion: Completion = Completion(FinishReason.STOP, 0, 0)  # noqa: RUF009
    moves: tuple[Move, ...] = ()
    reasoning: str = ""
    grounds: Grounds = Grounds()  # noqa: RUF009
    doubts: tuple[str, ...] = ()
    tokens: tuple[Token, ...] = ()

    @property
    def is_whole(self) -> bool:
        return bool(self.text.strip()) and self.completion.finish_reason is FinishReason.STOP


@dataclass(frozen=True)
class Say:
    """Add text to the reply. If it comes from drafts, `question` is what they answered, and `draft` one taken whole."""

    text: str
    moves: tuple[Move, ...] = ()
    footnote: str = ""
    passages: tuple[Passage, ...] = ()
    question: str = ""
    draft: Output | None = None
    grounds: Grounds = Grounds()  # noqa: RUF009


@dataclass(frozen=True)
class Call:
    """Run a tool. Its result, or its error, goes back to the move.

    One `by_model` is of an offered tool, may need approval, and gives a `ToolCall`.
    """

    tool: str
    arguments: Mapping[str, Any]
    by_model: bool = False


@dataclass(frozen=True)
class Generate:
    """Have the model answer `question`, from `hidden_prefill` and then `prefill`, through the `rules`.

    For a server that takes no prefill, `hint` is added to the question instead. Each sentence is checked against any
    `passages`. A draft is not shown: it only goes back to the move. What is None is as in the chat and its settings.
    The model may call the `tools`, and is shown the `results` of its calls so far.
    """

    question: str
    prefill: str = ""
    hidden_prefill: str = ""
    hint: str = ""
    rules: tuple[Rule, ...] = ()
    schema: Mapping[str, Any] | None = None
    passages: tuple[Passage, ...] = ()
    moves: tuple[Move, ...] = ()
    history: Sequence[Message] | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    is_draft: bool = False
    progress: Progress | None = None
    logprobs: bool = False
    grounds: Grounds = Grounds()  # noqa: RUF009
    tools: tuple[Tool, ...] = ()
    must_call: bool = False
    results: tuple[ToolCall, ...] = ()


Step = Say | Call | Generate
Answer = Say | Generate
T = TypeVar("T")
# A plan yields the steps whose results it needs, is sent each result, and returns its decision.
Plan = Generator[Step, Any, T]


def made(name: MoveName, why: str) -> tuple[Move]:
    return (Move(name.value, why),)


def call(tool: str, **arguments: object) -> Call:
    return Call(tool, arguments)
