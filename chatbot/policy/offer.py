"""The tools that the model may call in one reply."""

from dataclasses import dataclass

from chatbot.messages import ToolCall
from chatbot.tools.tool import Tool


@dataclass(frozen=True)
class Offer:
    """`results` are of the calls that the caller has run for this turn. `problems` say why tools are missing."""

    tools: tuple[Tool, ...] = ()
    results: tuple[ToolCall, ...] = ()
    must_call: bool = False
    one_at_a_time: bool = False
    problems: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.tools or self.results or self.problems)
