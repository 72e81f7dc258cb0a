"""Whether a tool does what a turn asks: a classifier reads the turn beside the tool's description."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from pragmatics.models.shipped import Models

FITS, OTHER = "fits", "other"
REQUEST_END, DESCRIPTION, PARAMETERS = 250, 260, 100  # characters


def spaced(name: str) -> str:
    """The words of an identifier."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", name).lower().split())


def described(name: str, description: str, schema: Mapping[str, Any]) -> str:
    parameters = textwrap.shorten(", ".join(map(spaced, schema.get("properties", ()))), PARAMETERS, placeholder="")
    text = f"{spaced(name)}: {textwrap.shorten(description, DESCRIPTION, placeholder='')}".rstrip(": ")
    return f"{text} ({parameters})" if parameters else text


def tool_fit(models: Models, request: str, tools: Sequence[str]) -> list[float]:
    """Of a long request it reads the two ends, where what is wanted is said."""
    if len(request) > 2 * REQUEST_END:
        request = f"{request[:REQUEST_END]} … {request[-REQUEST_END:]}"
    return [chances[FITS] for chances in models.tools.label("tool", [(request, tool) for tool in tools])]
