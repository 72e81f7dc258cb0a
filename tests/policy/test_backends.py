"""Moves work on every backend, or say that they are off."""

import json
from contextlib import closing
from dataclasses import replace
from threading import Event

import pytest

from chatbot import GriceError, open_backend
from chatbot.backends.annotator import Annotator
from chatbot.backends.protocol import Request
from pragmatics import Role, Utterance
from tests.policy.conftest import moves
from tests.support.command import records, run
from tests.support.scripted import ask


@pytest.mark.parametrize("engine", ["llama.cpp", "transformers"])
def test_a_real_model_is_led_and_stopped(conversation, small_settings, engine):
    settings = replace(small_settings, backend=engine, plain=False, max_tokens=120)
    with closing(open_backend(settings)) as backend:
        reply = ask(conversation, backend, "Name some fruits in two bullet points.", settings)
    assert [line[0] for line in reply.content.splitlines() if line] == ["-", "-"]
    assert (moves(reply), reply.finish_reason) == (["length"], "stop")


def test_llama_cpp_can_write_nothing_but_json(small_settings):
    request = Request([Utterance(Role.USER, "Say hello.")], 40, schema={"type": "array", "maxItems": 0})
    with closing(open_backend(replace(small_settings, backend="llama.cpp"))) as backend:
        assert json.loads("".join(one for one in backend.stream(request, Event()) if isinstance(one, str))) == []


def test_a_server_that_carries_on_is_led(endpoint, monkeypatch):
    monkeypatch.delenv("GRICE_PLAIN")
    endpoint.replies += [[", 5"], [" Lima", "\n- Cusco"]]
    (record,) = records("ask", "Name two cities in bullet points.")
    assert (record["reply"], [move["name"] for move in record["moves"]]) == ("- Lima\n- Cusco", ["form", "length"])
    assert endpoint.requests[1]["messages"][-1]["role"] == "assistant"


def test_with_a_server_that_does_not_the_reply_is_only_cut_and_says_so(endpoint, monkeypatch):
    monkeypatch.delenv("GRICE_PLAIN")
    endpoint.replies += [["1, 2"], ["- Lima", "\n- Cusco", "\n- Puno"]]
    result = run("ask", "Name two cities in bullet points.")
    assert result.stdout == "- Lima\n- Cusco\n"
    assert "does not carry on" in result.stderr
    assert endpoint.requests[1]["messages"][-1]["role"] == "user"


def test_without_its_encoders_the_layer_lets_the_model_answer(chat, monkeypatch):
    def offline(*arguments):
        raise GriceError("There is no network.")

    monkeypatch.setattr("chatbot.backends.annotator.fetch_encoders", offline)
    chat.reader = Annotator()
    reply = chat.ask("Fix it.", "Fix what?")
    assert (reply.content, moves(reply)) == ("Fix what?", ["off"])
    assert "no network" in reply.notes.moves[0].why
