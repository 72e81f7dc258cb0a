"""What sets the services apart: their parameters, contexts, counts, refusals and proxies."""

import sys
import time
from email.utils import formatdate
from threading import Event

import pytest
from tokenizers import Tokenizer

from chatbot import Assistant, Draft, FinishReason, GriceError, Reading
from chatbot.backends.endpoint import EndpointBackend
from chatbot.backends.endpoint.tokens import estimate_tokens
from chatbot.errors import CancelledError
from chatbot.models.fetching import fetch_source
from chatbot.progress import unreported
from chatbot.settings import Endpoint
from pragmatics import Role, Utterance
from tests.support.scripted import ask, write
from tests.support.servers import KEEP_ALIVE, FakeEndpoint, FakeOllama, FakeSocksProxy

PROSE = "The ferry leaves the harbour at seven, and most of the passengers sleep until the island comes into view. "


def connect(url, **options):
    return EndpointBackend("remote", Endpoint(url, **options), 4096)


class FakeOpenAI(FakeEndpoint):
    def post(self, path, request):
        reply = super().post(path, request)
        if "max_tokens" in request:
            return 400, {"error": {"message": "'max_tokens' is not supported. Use 'max_completion_tokens' instead."}}
        if request.get("temperature", 1) != 1:
            return 400, {"error": {"message": "Only the default (1) value is supported.", "param": "temperature"}}
        return reply


def test_parameters_that_a_model_refuses_are_learnt_once(conversation):
    with FakeOpenAI() as server:
        backend = connect(server.url)
        assert [ask(conversation, backend, text).content for text in ("one", "two")] == ["Re: one", "Re: two"]
    assert (len(server.requests), server.requests[-1]["max_completion_tokens"]) == (4, 1024)


def test_a_refusal_that_only_names_a_parameter_changes_nothing(endpoint, conversation):
    endpoint.replies = [(400, {"message": "'max_tokens' or 'max_completion_tokens' is too large"})] * 2
    backend = connect(endpoint.url)
    assert "too large" in ask(conversation, backend, "one").error
    ask(conversation, backend, "two")
    assert "max_tokens" in endpoint.requests[-1]


@pytest.mark.parametrize(
    ("facts", "own", "context"),
    [
        ({"context_length": 131072, "top_provider": {"context_length": None}}, 0, 131072),
        ({"context_length": 131072, "top_provider": {"context_length": 32768}}, 0, 32768),
        ({"context_length": 131072}, 8000, 8000),
        ({"max_model_len": 2000}, 8000, 2000),
        ({"context_length": None}, 8000, 8000),
        ({}, 0, 4096),
    ],
)
def test_the_context_is_the_servers_unless_the_user_wants_less(endpoint, facts, own, context):
    endpoint.facts |= facts
    assert connect(endpoint.url, context=own).context_size == context


@pytest.mark.parametrize("own", [0, 32768])
@pytest.mark.parametrize("preloads", [True, False])
def test_ollama_is_sent_no_more_than_it_reads_even_at_first(conversation, backend, preloads, own):
    for _ in range(8):
        ask(conversation, backend, PROSE * 4)
    with FakeOllama(512, preloads) as server:
        server.loaded = {"name": "llama3.2:latest", "context_length": 65536}  # by another program
        ollama = connect(server.url, model="llama3.2", context=own)
        reply = ask(conversation, ollama, "And then?")
        refused = ask(conversation, ollama, PROSE * 40)
    assert (reply.content, reply.stats.context_size, reply.stats.left_out > 8) == ("Re: And then?", 512, True)
    assert len(server.requests) == (1 if preloads else 2)
    assert (refused.finish_reason, "OLLAMA_CONTEXT_LENGTH" in refused.error) == (FinishReason.TOO_LONG, True)


@pytest.mark.parametrize(("context", "own", "assumed"), [(16384, 0, 16384), (None, 0, 2048), (None, 8192, 8192)])
def test_ollamas_context_is_known_before_the_first_question(context, own, assumed):
    with FakeOllama(context) as server:
        assert connect(server.url, context=own).context_size == assumed


@pytest.mark.parametrize(("text", "read"), [(PROSE * 100, 1000), ("12,345," * 400, 1024)], ids=["prose", "digits"])
def test_usage_that_shows_a_cut_fails_the_reply(endpoint, conversation, text, read):
    endpoint.replies, endpoint.usage = [["Fine."]], {"prompt_tokens": read}
    backend = connect(endpoint.url)
    reply = ask(conversation, backend, text)
    assert (reply.content, f"cut the prompt to its context of {read:,}" in reply.error) == ("Fine.", True)
    assert write(conversation, backend, conversation.retry(reply)).finish_reason is FinishReason.TOO_LONG


@pytest.mark.parametrize(
    "usage", [{"prompt_tokens": 2048}, {"prompt_tokens": 300, "prompt_tokens_details": {"cached_tokens": 1800}}]
)
def test_an_honest_count_is_no_cut(endpoint, conversation, usage):
    endpoint.usage = usage
    assert ask(conversation, connect(endpoint.url), PROSE * 100).error is None


def test_the_estimate_rises_to_the_usage(endpoint, conversation):
    backend, long = connect(endpoint.url), [Utterance(Role.USER, PROSE * 40)]
    before, endpoint.usage = backend.count_tokens(long), {"prompt_tokens": 220}
    ask(conversation, backend, "Hi")
    assert before + 200 <= backend.count_tokens(long) <= before + 220  # a system prompt of the server's own
    endpoint.usage = {"prompt_tokens": 2100}
    ask(conversation, backend, PROSE * 40)
    assert backend.count_tokens(long) > 2000


@pytest.mark.parametrize(
    ("text", "most"),
    [
        (PROSE, 1.25),
        ("".join(f"{row},{row * 7919 % 10007}.{row % 97},-{row**3}\n" for row in range(200)), 1.25),
        ("def area(self, r):\n    if r < 0:\n        raise ValueError(f'{r!r}')\n    return math.pi * r**2\n", 1.6),
        ("Die Fähre verlässt den Hafen um sieben, und die meisten Fahrgäste schlafen noch. ", 1.6),
        ("Паром выходит из гавани в семь, и почти все пассажиры спят. ", 1.6),
        ("नाव सात बजे बंदरगाह से निकलती है और ज़्यादातर यात्री सोते रहते हैं। ", 1.6),
        ("渡轮七点离开港口，大多数乘客还在睡觉。", 1.6),
        ("c3VtIG9mIGFsbCB0aGUgcGFzc2VuZ2VycyBvbiB0aGUgZmVycnk= 🚢🌊\n", 1.6),
    ],
    ids=["prose", "digits", "code", "German", "Russian", "Hindi", "Chinese", "base64"],
)
def test_the_estimate_is_safe_and_wastes_little(small_model, text, most):
    tokenizer = Tokenizer.from_file(str(fetch_source(small_model, unreported) / "tokenizer.json"))
    assert 1 <= estimate_tokens(text * 5) / len(tokenizer.encode(text * 5).ids) <= most


def test_keep_alives_do_not_put_off_the_time_out(endpoint, conversation):
    endpoint.replies = [["Half", KEEP_ALIVE]]
    reply = ask(conversation, connect(endpoint.url, timeout=1), "question")
    assert (reply.content, "silent for 1 s" in reply.error) == ("Half", True)


def busy(wait, status=429):
    return status, {"error": {"message": "Slow down."}}, {"Retry_After": wait}


def test_a_busy_server_is_asked_again_a_few_times(endpoint, conversation):
    endpoint.replies = [busy(0), busy(formatdate(0, usegmt=True), 503), ["Here."], *[busy(0)] * 9]
    backend = connect(endpoint.url)
    assert ask(conversation, backend, "one").content == "Here."
    assert "HTTP 429: Slow down" in ask(conversation, backend, "two").error
    assert len(endpoint.requests) == 3 + 4


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_wait_is_told_and_not_waited(endpoint, conversation, as_date):
    endpoint.replies = [busy(formatdate(time.time() + 3599, usegmt=True) if as_date else 3590)]
    assert "Retry in 3,5" in ask(conversation, connect(endpoint.url), "one").error


def test_a_wait_can_be_stopped(endpoint, conversation, settings):
    endpoint.replies, cancel = [busy(50)], Event()
    for event in Assistant(connect(endpoint.url), settings).write(
        conversation, conversation.send(Draft("a")).id, cancel
    ):
        if isinstance(event, Reading):
            cancel.set()
    assert (event.reply.finish_reason, len(endpoint.requests)) == (FinishReason.CANCELLED, 1)


def test_connecting_to_a_busy_server_can_be_stopped(endpoint):
    def stop(progress):
        raise CancelledError

    endpoint.get = lambda path: endpoint.closing.wait() and (503, {})
    with pytest.raises(CancelledError):
        EndpointBackend("remote", Endpoint(endpoint.url), 4096, stop)


@pytest.mark.parametrize(
    ("answer", "said", "about_key"),
    [
        ((403, {"error": {"message": "Country not supported"}}), "HTTP 403: Country not supported", False),
        ((403, b"Blocked by the office firewall", "text/plain"), "office firewall", False),
        ((403, {"error": "Forbidden", "message": "Input was flagged"}), "Input was flagged", False),
        ((403, [{"error": {"message": "API key sk-123 is not valid"}}]), "API key [key] is not valid", True),
        ((403, {"error": {"message": "Key limit exceeded"}}), "HTTP 403: Key limit exceeded", False),
        ((200, {"error": {"message": "The model is unloaded"}}), "The model is unloaded", False),
        ((401, {"error": "Expired"}), "Expired", True),
    ],
)
def test_a_refusal_gives_the_servers_reason(endpoint, conversation, monkeypatch, answer, said, about_key):
    monkeypatch.setenv("TEST_KEY", "sk-123")
    endpoint.replies = [answer]
    error = ask(conversation, connect(endpoint.url, api_key_env="TEST_KEY"), "question").error
    assert (said in error, "refused the key" in error) == (True, about_key)


def test_a_socks_proxy_is_used_or_the_remedy_is_named(endpoint, conversation, monkeypatch):
    with FakeSocksProxy(endpoint) as proxy:
        monkeypatch.setattr("httpx2._utils.getproxies", lambda: {"all": proxy.url})
        assert ask(conversation, connect("http://models.test/v1"), "question").content == "Re: question"
        assert set(proxy.hosts) == {"models.test"}
        monkeypatch.setitem(sys.modules, "socksio", None)
        with pytest.raises(GriceError, match="pip install socksio"):
            connect("http://models.test/v1")
        proxy.url = proxy.url.replace("socks5", "socks4")
        with pytest.raises(GriceError, match="socks5://"):
            connect("http://models.test/v1")
