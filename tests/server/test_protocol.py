"""The server, as OpenAI's own client sees it."""

import json

import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from chatbot import GriceError
from chatbot.server.answering import Stops
from pragmatics import Role
from tests.support.tools import WEATHER

TOOLS = [{"type": "function", "function": WEATHER}]
LISTED = '[{"name": "weather", "arguments": {"city": "Oslo"}}]'
CALL = f"<tool_call>{LISTED}</tool_call>"
NUMBER = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 5}}, "required": ["n"]}


def events(response):
    *data, done = [line.removeprefix("data: ") for line in response.text.split("\n\n") if line]
    assert done == "[DONE]"
    return list(map(json.loads, data))


def test_a_completion_and_its_stream_are_valid_and_agree(serve):
    served = serve()
    whole = ChatCompletion.model_validate(served.post("Tell me more").json(), strict=True)
    sent = events(served.post("Tell me more", stream=True, stream_options={"include_usage": True}))
    *chunks, last = [ChatCompletionChunk.model_validate(one, strict=True) for one in sent]
    assert (
        "".join(one.choices[0].delta.content or "" for one in chunks)
        == whole.choices[0].message.content
        == "Re: Tell me more"
    )
    assert [one.choices[0].finish_reason for one in chunks] == [None] * (len(chunks) - 1) + ["stop"]
    assert (chunks[0].choices[0].delta.role, len({one.id for one in chunks})) == ("assistant", 1)
    assert (last.choices, last.usage, whole.usage.total_tokens) == ([], whole.usage, 8)
    assert [one.id for one in served.client.models.list()] == ["grice", "scripted"]


def test_parts_the_developer_role_and_the_newer_limit_are_understood(serve, backend):
    parts = [{"type": "text", "text": "one two"}, {"type": "text", "text": "three"}]
    messages = [{"role": "developer", "content": "Be brief."}, {"role": "user", "content": parts}]
    (choice,) = serve().ask(messages, max_completion_tokens=2, temperature=1.5).choices
    assert (choice.message.content, choice.finish_reason) == ("Re: one", "length")
    (request,) = backend.requests
    assert [(one.role, one.content) for one in request.messages] == [
        (Role.SYSTEM, "Be brief."),
        (Role.USER, "one two\nthree"),
    ]
    assert request.temperature == 1.5


@pytest.mark.parametrize("stop", ["o t", ["zebra", "o t"]])
def test_a_stop_sequence_ends_the_reply(serve, stop):
    reply = serve().ask("one two three four", stop=stop)
    assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == ("Re: one tw", "stop")
    assert reply.usage.prompt_tokens == 5 > reply.usage.completion_tokens > 0


@given(st.lists(st.text("ab", max_size=4)), st.lists(st.text("ab", min_size=1, max_size=4), max_size=3))
def test_where_a_reply_stops_does_not_depend_on_its_pieces(pieces, stops):
    def read(pieces):
        filtered = Stops(stops)
        return "".join(filtered.push(piece) for piece in pieces if not filtered.found) + filtered.held

    text = read(pieces)
    assert text == read(["".join(pieces)])
    assert "".join(pieces).startswith(text)
    assert not any(stop in text for stop in stops)


def test_the_layer_is_on_for_grice_alone_and_tells_how_it_knows(serve):
    served = serve(layer=True)
    layered, plain = (served.ask("What is 17 * 23?", model) for model in ("grice", "gpt-4o"))
    assert (layered.choices[0].message.content, layered.grice["basis"], layered.grice["confidence"]) == (
        "17 × 23 is 391.",
        "computed",
        1,
    )
    assert layered.grice["maxims"]["quality"]["score"] == 1
    assert (plain.choices[0].message.content, plain.grice["basis"], plain.grice["maxims"]) == (
        "Re: What is 17 * 23?",
        None,
        None,
    )


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("turns", [["word " * 5000], ["word " * 1500, "Yes."] * 3 + ["What is 2 + 2?"]])
def test_a_prompt_beyond_the_context_is_refused_and_never_cut(serve, backend, turns, stream):
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(turns)]
    with pytest.raises(openai.BadRequestError) as refused:
        serve(layer=True).ask(messages, "grice", stream=stream)
    assert (refused.value.code, refused.value.type, backend.requests) == (
        "context_length_exceeded",
        "invalid_request_error",
        [],
    )


def test_a_prompt_that_only_just_fits_is_read_whole(serve, backend):
    turns = [("user", "word " * 4000), ("assistant", "Yes."), ("user", "And?")]
    serve().ask([{"role": role, "content": text} for role, text in turns])
    assert len(backend.requests[0].messages) == 3


def test_wrong_requests_are_refused_by_name(serve):
    served, image = serve(), {"type": "image_url", "image_url": {"url": "x"}}
    remote = {"type": "json_schema", "json_schema": {"name": "x", "schema": {"$ref": "other.json"}}}
    for fields, param in [
        ({"messages": []}, "messages"),
        ({"messages": [{"role": "wizard", "content": "SECRET"}]}, "messages.0.role"),
        ({"messages": [{"role": "user", "content": [image]}]}, "messages"),
        ({"messages": [{"role": "tool", "content": "3", "tool_call_id": "x"}]}, "messages"),
        ({"temperature": 3}, "temperature"),
        ({"n": 2}, "n"),
        ({"tool_choice": "required"}, "tool_choice"),
        ({"tools": [{"function": {"name": "f", "parameters": {"type": "dict"}}}]}, "tools"),
        ({"response_format": remote}, "response_format"),
    ]:
        response = served.post(**fields)
        assert (response.status_code, response.json()["error"]["param"], "SECRET" in response.text) == (
            400,
            param,
            False,
        )
    assert served.http.post("chat/completions", content=b"{\xff").status_code == 400
    assert served.http.get("embeddings").json()["error"].keys() == {"message", "type", "param", "code"}


def test_a_failure_has_its_own_status_or_ends_the_stream(serve, backend):
    backend.replies = [[GriceError("It broke.")], ["Half", GriceError("It broke.")]]
    served = serve()
    with pytest.raises(openai.InternalServerError, match="It broke"):
        served.ask("Hi", stream=True)
    with pytest.raises(openai.APIError, match="It broke"):
        list(served.ask("Hi", stream=True))


@pytest.mark.parametrize(("model", "script"), [("plain", CALL), ("grice", LISTED)])
def test_a_call_is_the_same_streamed_or_not(serve, backend, model, script):
    backend.replies, served, question = [script] * 2, serve(layer=True), "What's the weather in Oslo?"
    (whole,) = served.ask(question, model, tools=TOOLS).choices
    chunks = [one.choices[0] for one in served.ask(question, model, tools=TOOLS, stream=True)]
    (streamed,) = [call for one in chunks for call in one.delta.tool_calls or ()]
    (call,) = whole.message.tool_calls
    assert (call.function.name, json.loads(call.function.arguments), whole.message.content) == (
        "weather",
        {"city": "Oslo"},
        None,
    )
    assert (streamed.index, streamed.function.model_dump()) == (0, call.function.model_dump())
    assert (
        [one.finish_reason for one in chunks]
        == [None] * (len(chunks) - 1) + [whole.finish_reason]
        == [None, None, "tool_calls"]
    )


def test_a_tools_result_is_answered_from_and_stays_in_later_turns(serve, backend):
    served, call = (
        serve(layer=True),
        {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": "{}"}},
    )
    messages = [
        {"role": "user", "content": "What's the weather in Oslo?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "Sleet."},
    ]
    backend.replies = ["It is sleeting."]
    reply = served.ask(messages, "grice", tools=TOOLS)
    assert (reply.choices[0].finish_reason, reply.grice["basis"], reply.grice["sources"][0]["text"]) == (
        "stop",
        "source",
        "Sleet.",
    )
    served.ask([*messages, reply.choices[0].message, {"role": "user", "content": "Thanks"}])
    assert ["Sleet." in request.messages[0].content for request in backend.requests] == [True, True]


def test_tool_choice_forces_a_call_or_forbids_one(serve, backend):
    served, other = serve(), {"type": "function", "function": {"name": "clock"}}
    backend.replies = [LISTED]
    forced = served.ask(
        "Hello", tools=[other, *TOOLS], tool_choice={"type": "function", "function": {"name": "weather"}}
    )
    assert forced.choices[0].message.tool_calls[0].function.arguments == '{"city": "Oslo"}'
    assert "clock" not in str(backend.requests[0])
    assert served.ask(CALL, tools=TOOLS, tool_choice="none").choices[0].finish_reason == "stop"
    assert "weather" not in str(backend.requests[1].messages[:-1])


def test_response_format_gives_valid_json_or_an_error(serve, backend):
    served, form = serve(), {"type": "json_schema", "json_schema": {"name": "n", "schema": NUMBER}}
    backend.replies = ['{"n": 1}', '```json\n{"n": 7}\n```', "No.", "No.", '{"a": 1}']
    assert served.ask("A number", response_format=form).choices[0].message.content == '{"n": 7}'
    with pytest.raises(openai.InternalServerError, match="does not fit the schema"):
        served.ask("A number", response_format=form)
    assert served.ask("Any", response_format={"type": "json_object"}).choices[0].message.content == '{"a": 1}'
    assert [request.schema for request in backend.requests[::4]] == [NUMBER, {"type": "object"}]


def test_a_turn_after_a_result_comes_after_it(serve, backend):
    call = {"id": "c1", "function": {"name": "weather", "arguments": "{bad"}}
    messages = [
        {"role": "user", "content": "Weather?", "tool_call_id": None},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "Sleet."},
        {"role": "user", "content": "Now a poem"},
    ]
    serve().ask(messages)
    first, _, last = backend.requests[0].messages
    assert ("Sleet." in first.content, last.content) == (True, "Now a poem")


def test_a_started_reply_is_continued_but_never_in_place_of_a_schema(serve, backend):
    served, messages = serve(), [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Sure"}]
    assert served.post(messages=messages, response_format={"type": "json_object"}).status_code == 400
    assert (served.post(messages=messages).status_code, backend.requests[0].prefill) == (200, "Sure")


def test_a_call_that_the_limit_cuts_ends_with_length(serve, backend):
    backend.replies = [LISTED]
    (choice,) = serve().ask("Oslo", tools=TOOLS, tool_choice="required", max_tokens=2).choices
    assert (choice.finish_reason, choice.message.tool_calls) == ("length", None)


def test_schemas_as_javascript_writes_them_are_taken(serve, backend):
    schema = {"type": "array", "items": [{"type": "string", "pattern": r"^\p{L}+$"}]}
    backend.replies = ['["a1"]', '["é"]']
    reply = serve().ask(
        "A word", response_format={"type": "json_schema", "json_schema": {"name": "w", "schema": schema}}
    )
    assert reply.choices[0].message.content == '["é"]'
