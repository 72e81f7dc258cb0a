from contextlib import closing
from dataclasses import replace
from threading import Event

import pytest

from chatbot import Assistant, Conversation, Draft, GriceError, Wrote, load_settings, open_backend
from chatbot.backends.engine import Engine
from chatbot.messages import FinishReason, Persona
from chatbot.settings import Endpoint
from tests.support.scripted import ask, said, write
from tests.support.servers import DIE, HANG, FakeEndpoint


def connect(settings, url, **options):
    return open_backend(replace(settings, model="remote", endpoints={"remote": Endpoint(url, **options)}))


@pytest.fixture(scope="module")
def llama_server(small_model):
    with closing(
        Engine(small_model.converted("balanced"), 512, 1, in_helper=True, lora=None, k_quants=False)
    ) as engine:
        yield engine


def test_a_real_server_answers_is_cut_and_continues(llama_server, settings, conversation, monkeypatch):
    monkeypatch.setenv("TEST_KEY", llama_server.key)
    backend = connect(settings, llama_server.address, api_key_env="TEST_KEY")
    assert backend.context_size == 512
    cut = ask(conversation, backend, "What is the capital of France?", replace(settings, max_tokens=2))
    assert (cut.content, cut.finish_reason, cut.stats.completion_tokens) == ("The capital", FinishReason.LENGTH, 2)
    assert write(conversation, backend, cut, replace(settings, max_tokens=8)).content.startswith(
        "The capital of France is Paris"
    )


def test_a_real_server_refuses_a_wrong_key(llama_server, settings, monkeypatch):
    with pytest.raises(GriceError, match="environment variable TEST_KEY"):
        connect(settings, llama_server.address, api_key_env="TEST_KEY")
    monkeypatch.setenv("TEST_KEY", "wrong")
    with pytest.raises(GriceError, match=r"refused the key.*TEST_KEY"):
        connect(settings, llama_server.address, api_key_env="TEST_KEY")


def test_dying_in_mid_reply_loses_nothing_and_retry_works(endpoint, store, conversation):
    endpoint.replies = [["Half a ", "reply", DIE]]
    backend = open_backend(load_settings())
    assert "broke off" in ask(conversation, backend, "question").error
    reopened = Conversation.open(store, conversation.chat.id)
    assert said(reopened) == ["question", "Half a reply"]
    assert write(reopened, backend, reopened.retry(reopened.messages[-1])).content == "Re: question"


def test_a_server_that_is_down_is_named(settings):
    with FakeEndpoint() as gone:
        pass
    with pytest.raises(GriceError, match=f"Cannot reach remote at {gone.url}"):
        connect(settings, gone.url)


def test_silence_times_out(endpoint, settings, conversation):
    endpoint.replies = [["Half", HANG]]
    assert "silent for 0.5 s" in ask(conversation, connect(settings, endpoint.url, timeout=0.5), "question").error


def test_stopping_does_not_wait_for_a_silent_server(endpoint, settings, conversation):
    endpoint.replies, cancel = [["Half", HANG]], Event()
    assistant = Assistant(connect(settings, endpoint.url, timeout=3600), settings)
    for event in assistant.write(conversation, conversation.send(Draft("question")).id, cancel):
        if isinstance(event, Wrote):
            cancel.set()
    assert (event.reply.content, event.reply.finish_reason) == ("Half", FinishReason.CANCELLED)


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        ((404, {"error": {"message": "model 'x' not found"}}), "HTTP 404: model 'x' not found"),
        ((429, b"<html>slow down</html>", "text/html"), "Retry in a moment"),
        ((200, b'data: {"choices": [{"finish_reason": "content_filter"}]}\n\n', "text/event-stream"), "early"),
        ((200, b"<html>hello</html>", "text/html"), "OpenAI-compatible"),
        ((200, b'data: {"error": "out of memory"}\n\n', "text/event-stream"), "out of memory"),
    ],
)
def test_each_refusal_is_explained(endpoint, conversation, answer, complaint):
    endpoint.replies = [answer]
    assert complaint in ask(conversation, open_backend(load_settings()), "question").error


def test_the_persona_applies_on_a_server_with_no_system_role(endpoint, conversation):
    endpoint.replies = [(400, {"message": "System role not supported"})]
    conversation.set_persona(Persona("pirate", "Arr."))
    assert ask(conversation, open_backend(load_settings()), "question").content == "Re: Arr.\n\nquestion"


def test_a_server_that_cannot_start_a_reply_is_asked_to_go_on(endpoint, settings, conversation):
    endpoint.replies = [["one", " two"], (400, {"error": "Unknown argument"}), [" two"]]
    backend = open_backend(load_settings(model="fake:other"))
    cut = ask(conversation, backend, "count", replace(settings, max_tokens=1))
    assert write(conversation, backend, cut).content == "one two"
    assert endpoint.requests[-1]["model"] == "other"
    assert [message["role"] for message in endpoint.requests[-1]["messages"]] == ["user", "assistant", "user"]


def test_a_draft_is_never_sent(endpoint, settings, conversation):
    Assistant(open_backend(load_settings()), settings).read_ahead(conversation, Draft("unsent"), Event())
    assert endpoint.requests == []
