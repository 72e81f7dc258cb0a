"""`respond` by itself, with no store."""

from itertools import count
from threading import Event

import pytest

from chatbot import FinishReason, GriceError, Message, Settings
from chatbot.backends.engines import Engines
from chatbot.backends.protocol import Completion
from chatbot.errors import CancelledError
from chatbot.policy.loop import Options, respond
from chatbot.policy.steps import Say, call
from chatbot.tools import BUILT_IN
from chatbot.tools.tool import Tool
from pragmatics import Role


@pytest.fixture
def events(backend, reader, monkeypatch):
    def run(move, *functions, **options):
        monkeypatch.setattr("chatbot.policy.planner.LEADS", (move,))
        models, tools = Engines(Settings(), annotator=reader, backend=backend), list(map(Tool.of, functions))
        return list(respond([Message(Role.USER, "Go on.")], Options(Settings(), **options), models, tools))

    return run


def test_a_tools_failure_goes_to_the_move_that_called_it(events):
    def broken(context):
        raise GriceError("No luck.")

    def move(turn):
        try:
            yield call("broken")
        except GriceError as error:
            return Say(str(error))

    assert events(move, broken)[-2:] == ["No luck.", Completion(FinishReason.STOP, 0, 0)]


def test_a_plan_that_never_ends_is_stopped_and_so_is_one_that_is_cancelled(events):
    cancel, calls = Event(), count(1)

    def tick(context, last: int):
        return next(calls) == last and cancel.set()

    def forever(last):
        return lambda turn: (call("tick", last=last) for _ in count())

    with pytest.raises(CancelledError):
        events(forever(3), tick, cancel=cancel)
    assert next(calls) == 4
    with pytest.raises(GriceError, match="steps"):
        events(forever(0), tick)


@pytest.mark.parametrize("tool", BUILT_IN, ids=lambda tool: tool.name)
def test_each_tool_describes_itself_and_its_arguments(tool):
    assert tool.description
    assert tool.schema["required"]
    assert "context" not in tool.schema["properties"]
