"""A tool's call, as the user reads it."""

import json

from chatbot.messages import ToolCall


def spelt_out(call: ToolCall) -> str:
    """All of its arguments. A character that does not print is escaped, so that none can hide what is approved."""
    text = json.dumps(call.arguments, ensure_ascii=False, indent=2)
    return "".join(one if one.isprintable() or one == "\n" else json.dumps(one)[1:-1] for one in text)
