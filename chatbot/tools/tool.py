"""What a tool is, and what it is given besides its arguments."""

import inspect
from collections.abc import Callable, Mapping, Sequence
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
    """`function` takes a `ToolContext`, and then the arguments by name. With none, the caller runs the tool."""

    name: str
    description: str
    function: Callable[..., Any] | None
    needs_approval: bool = False
    parameters: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, function: Callable[..., Any]) -> Self:
        return cls(function.__name__, inspect.getdoc(function) or "", function)

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON schema of the arguments: `parameters`, or else from their annotations."""
        if self.parameters is not None or self.function is None:
            return dict(self.parameters or {"type": "object", "properties": {}})
        from pydantic import create_model

        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            one.name: (one.annotation, ... if one.default is one.empty else one.default) for one in parameters
        }
        return dict(create_model(self.name, __config__={"extra": "forbid"}, **fields).model_json_schema())

    @property
    def record(self) -> dict[str, Any]:
        """As a model is told of it."""
        return {"name": self.name, "description": self.description, "parameters": self.schema}
