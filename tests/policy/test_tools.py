"""How a local model is led to a call."""

import json
from dataclasses import replace

import pytest

from chatbot import Message
from chatbot.backends.engines import Engines
from chatbot.backends.protocol import Completion
from chatbot.backends.schemas import violation
from chatbot.backends.tool_calls import calls_schema
from chatbot.messages import ToolCall
from chatbot.policy.loop import Options, respond
from chatbot.policy.moves.arguments import invented
from chatbot.policy.offer import Offer
from chatbot.tools.tool import Tool
from pragmatics import Role
from tests.support.tools import WEATHER

OTHERS = ["Send an email", "Play a song", "Book a flight", "Roll some dice", "Read a file", "Get a share's price"]
TOOLS = (
    *(Tool(text.split()[-1], text, None) for text in OTHERS),
    Tool("weather", WEATHER["description"], None, parameters=WEATHER["parameters"]),
)


def calls_for(*cities):
    return json.dumps([{"name": "weather", "arguments": {"city": city}} for city in cities])


@pytest.fixture
def ask(backend, settings, reader):
    def ask(turns, *script):
        backend.replies[:] = script
        messages = [Message((Role.USER, Role.ASSISTANT)[at % 2], text) for at, text in enumerate(turns)]
        options = Options(replace(settings, plain=False), offer=Offer(TOOLS))
        events = list(respond(messages, options, Engines(settings, annotator=reader, backend=backend)))
        (completion,) = (one for one in events if isinstance(one, Completion))
        return "".join(one for one in events if isinstance(one, str)), completion.tool_calls

    return ask


def test_of_many_tools_the_model_sees_the_likely_one_and_is_held_to_its_schema(ask, backend):
    assert ask(["Is it snowing in Tromsø?"], calls_for("Tromsø")) == ("", (ToolCall("weather", {"city": "Tromsø"}),))
    (request,) = backend.requests
    assert ("weather" in request.messages[0].content, "flight" in request.messages[0].content) == (True, False)
    wrong = [[], [{"name": "email", "arguments": {}}], [{"name": "weather", "arguments": {"city": "a", "zip": 1}}]]
    assert [bool(violation(request.schema, one)) for one in (json.loads(calls_for("a")), *wrong)] == [
        False,
        *[True] * 3,
    ]


def test_a_turn_that_no_tool_fits_goes_to_the_model_untouched(ask, backend):
    assert ask(["Write a limerick about a goat."], "There was a goat.") == ("There was a goat.", ())
    assert [len(request.messages) for request in backend.requests] == [1]


def test_what_the_user_never_said_is_asked_for_and_the_answer_completes_the_call(ask):
    question, calls = ask(["What's the weather like?"], calls_for("New York"))
    assert (question, calls) == ("For that I need:\n\n- city\n\nWhat should I use?", ())
    assert ask(["What's the weather like?", question, "Bergen"], calls_for("Bergen"))[1] == (
        ToolCall("weather", {"city": "Bergen"}),
    )


def test_two_things_in_one_turn_get_a_call_each(ask):
    _, calls = ask(["What's the weather in Oslo and in Rome?"], calls_for("Oslo", "Rome", "Rome", "Lima"))
    assert [call.arguments["city"] for call in calls] == ["Oslo", "Rome"]


@pytest.mark.parametrize(
    ("said", "value", "is_invented"),
    [
        ("at 5% a year", 0.05, False),
        ("two million dollars", 2_000_000, False),
        ("for 1,250 people", 1250, False),
        ("shares of Apple", "AAPL", False),
        ("in Austin", "Austin, TX", False),
        ("read notes.txt", "notes.txt", False),
        ("call Jean-Luc", "Jean-Luc", False),
        ("tomorrow", "2027-01-03", False),
        ("add 3 and 4", [3, 4], False),
        ("北京的天气", "北京", False),
        ("track my order", "12345", True),
        ("track my order", "your_order_id", True),
        ("mail my boss", "john@example.com", True),
        ("the volume of it", 15, True),
        ("sort them", [], True),
    ],
)
def test_an_argument_needs_a_trace_in_what_was_said(said, value, is_invented):
    assert invented({"order_id": value}, {}, said) == ["order_id"] * is_invented


def test_a_tools_references_still_hold_within_the_list_of_calls():
    own = {"properties": {"size": {"$ref": "#/$defs/size"}}, "$defs": {"size": {"enum": ["S", "L"]}}}
    schema = calls_schema({"other": {}, "order": own}, 1)
    assert [bool(violation(schema, [{"name": "order", "arguments": {"size": size}}])) for size in "SM"] == [False, True]
