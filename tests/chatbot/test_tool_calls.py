"""Calls that a local model writes in its text."""

from hypothesis import given
from hypothesis import strategies as st

from chatbot.backends.protocol import Completion
from chatbot.backends.tool_calls import split_calls
from chatbot.messages import FinishReason, ToolCall

CALL = '<tool_call>\n{"name": "weather", "arguments": {"city": "Oslo"}}\n</tool_call>'


def read(pieces):
    *text, completion = split_calls([*pieces, Completion(FinishReason.STOP, 1, 1)])
    return "".join(text), completion.tool_calls


@given(st.integers(1, 40))
def test_calls_are_found_however_the_text_is_cut(size):
    text = f"If a < b, look.{CALL}\n{CALL}"
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    assert read(pieces) == ("If a < b, look.", (ToolCall("weather", {"city": "Oslo"}),) * 2)


@given(st.lists(st.sampled_from(["<tool_call>", "<tool", "</tool_call>", "{", '{"name": 1}', "a ", "<"])))
def test_what_is_no_call_stays_text(pieces):
    assert read(pieces) == ("".join(pieces), ())
