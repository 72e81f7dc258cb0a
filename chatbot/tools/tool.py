"""What a tool is, and what it is given besides its arguments."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from chatbot.backends.engines import Engines
from chatbot.messages import Attachment, Message


@dataclass(frozen=True)
class ToolContext:
    """`files` are all that were attached on this branch. `models.report` tells of progress, and raises to cancel."""

    history: Sequence[Message]
    files: Sequence[Attachment]
    now: datetime
    models: Engines


@dataclass(frozen=True)
class Tool:
    """`function` takes a `ToolContext`, and then the arguments by name."""

    name: str
    description: str
    function: Callable[..., Any]
    needs_approval: bool = False

    @classmethod
    def of(cls, function: Callable[..., Any]) -> Self:
        return cls(function.__name__, inspect.getdoc(function) or "", function)

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON schema of the arguments, from their annotations."""
        from pydantic import create_model

        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            one.name: (one.annotation, ... if one.default is one.empty else one.default) for one in parameters
        }
        return dict(create_model(self.name, **fields).model_json_schema())
