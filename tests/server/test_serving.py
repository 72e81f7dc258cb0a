"""Who may use the server, its limits, and what it keeps."""

import json
import socket
import stat
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx2
import openai
import pytest

from chatbot import Store, load_settings, open_backend
from chatbot.server.jobs import QUEUE
from chatbot.server.lending import borrow
from tests.support.command import failure, finish, records, start
from tests.support.scripted import HOLD, files_holding
from tests.support.tools import WEATHER, add_server, calling, ran


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_only_a_local_client_with_the_key_is_served(serve, backend, settings):
    served = serve()
    for headers, status in [
        ({"Authorization": ""}, 401),
        ({"Authorization": f"Bearer {served.key}x"}, 401),
        ({"Authorization": "Bearer é".encode()}, 401),
        ({"Origin": "https://example.org"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "example.org"}, 403),
        ({"Host": "localhost.example.org"}, 403),
    ]:
        for response in (served.post(headers=headers), served.http.get("models", headers=headers)):
            assert (response.status_code, "message" in response.json()["error"]) == (status, True)
    assert (backend.requests, served.url.split(":")[1]) == ([], "//127.0.0.1")
    assert served.post(headers={"Host": "localhost:1"}).is_success
    assert (stat.S_IMODE(settings.server_key.stat().st_mode), serve().key) == (0o600, served.key)


def test_an_allowed_page_and_name_are_served(serve):
    served, page = serve(hosts=["grice.test"], origins=["http://app.test"]), {"Origin": "http://app.test"}
    preflight = served.http.options(
        "chat/completions", headers=page | {"Authorization": "", "Access-Control-Request-Method": "POST"}
    )
    for response in (preflight, served.post(headers=page | {"Host": "grice.test"})):
        assert (response.status_code, response.headers["Access-Control-Allow-Origin"]) == (200, "http://app.test")


def test_a_large_body_is_refused_whether_or_not_it_says_its_size(serve, monkeypatch):
    monkeypatch.setattr("chatbot.server.app.LARGEST_BODY", 1000)
    served = serve()
    assert [
        served.http.post("chat/completions", content=body).status_code for body in (b" " * 1001, iter([b" " * 600] * 2))
    ] == [413, 413]


def test_each_of_many_clients_gets_its_own_reply_or_a_429(serve, backend):
    backend.replies, served = [[HOLD, "first"]], serve()
    with ThreadPoolExecutor(32) as clients:
        first = clients.submit(served.post)
        until(lambda: backend.requests)
        others = [clients.submit(served.post, f"client {number}") for number in range(31)]
        until(lambda: sum(one.done() for one in others) == 31 - QUEUE)
        backend.release.set()
    assert first.result().is_success
    for number, response in enumerate(one.result() for one in others):
        if response.status_code != 429:
            assert response.json()["choices"][0]["message"]["content"] == f"Re: client {number}"
    assert sum(one.result().status_code == 429 for one in others) == 31 - QUEUE


@pytest.mark.parametrize("stream", [False, True])
def test_hanging_up_stops_the_reply_and_frees_the_model(serve, backend, stream):
    backend.replies, served = [["Begun", HOLD, "never"]], serve()
    body = json.dumps({"model": "x", "stream": stream, "messages": [{"role": "user", "content": "Hi"}]})
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {served.key}\r\n"
    with socket.create_connection(("127.0.0.1", httpx2.URL(served.url).port)) as connection:
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        until(lambda: backend.requests)
    assert served.ask("Next").choices[0].message.content == "Re: Next"


def test_requests_to_an_endpoint_run_side_by_side(serve, endpoint):
    together = threading.Barrier(3, timeout=30)
    endpoint.replies = [[together.wait, "Met."]] * 3
    served = serve(load_settings(), open_backend)
    with ThreadPoolExecutor(3) as clients:
        assert [one.choices[0].message.content for one in clients.map(served.ask, "abc")] == ["Met."] * 3


def test_an_endpoint_gets_a_clients_tools_and_results_in_its_own_form(serve, endpoint):
    endpoint.replies = [calling("weather", city="Oslo"), ["Sleet."]]
    served, tools = serve(load_settings(), open_backend, layer=True), [{"type": "function", "function": WEATHER}]
    messages = [{"role": "user", "content": "What is 2 + 2?"}]
    called = served.ask(messages, "grice", tools=tools, tool_choice="required").choices[0].message
    messages += [called, {"role": "tool", "tool_call_id": called.tool_calls[0].id, "content": "sleet"}]
    assert served.ask(messages, "grice", tools=tools).choices[0].message.content == "Sleet."
    first, second = endpoint.requests
    assert (first["tools"], first["tool_choice"], "tool_choice" in second) == (tools, "required", False)
    assert [(one["role"], one["content"]) for one in second["messages"]] == [
        ("user", "What is 2 + 2?"),
        ("assistant", ""),
        ("tool", "sleet"),
    ]


@pytest.mark.parametrize("shared", [(), ("memory",)])
def test_the_owners_memories_are_only_for_those_they_are_shared_with(serve, settings, backend, shared):
    with Store(settings.database) as store:
        store.remember("My dog is called Zephyrine")
    served = serve(layer=True, shared=shared)
    replies = [
        served.post(text, model="grice").text
        for text in ("What is my dog called?", "Forget my dog's name.", "Remember that I like quinces.")
    ]
    assert ("Zephyrine" in f"{replies} {backend.requests}") is bool(shared)
    with Store(settings.database) as store:
        assert ([one.text for one in store.memories()], store.recent(1)) == (["My dog is called Zephyrine"], [])


@pytest.mark.parametrize(
    ("shared", "allow", "runs"), [((), ["weather"], False), (["tools"], [], False), (["tools"], ["weather"], True)]
)
def test_the_owners_tools_run_only_if_shared_and_allowed(serve, settings, backend, tmp_path, shared, allow, runs):
    add_server(settings, tmp_path, f"allow = {allow}")
    backend.replies = ['[{"name": "town__weather", "arguments": {"city": "Oslo"}}]']
    serve(load_settings(), layer=True, shared=shared).ask("What's the weather in Oslo?", "grice")
    assert ran(tmp_path) == ["Oslo"] * runs


def test_ask_borrows_the_servers_model_and_keeps_its_own_chat(serve, backend):
    settings = load_settings()
    serve(settings)
    (answer,) = records("ask", "Hello there")
    assert (answer["reply"], answer["usage"]["completion_tokens"], len(records("chats", "list"))) == (
        "Re: Hello there",
        3,
        1,
    )
    assert borrow(replace(settings, model="strong")) is borrow(replace(settings, context=512)) is None


def test_a_dead_servers_notice_is_not_trusted(serve, settings):
    serve()
    (notice,) = (settings.home / "servers").iterdir()
    notice.write_text(json.dumps(json.loads(notice.read_text()) | {"started": 1.0}))
    assert (borrow(settings), notice.exists()) == (None, False)


def test_a_port_in_use_is_told_of_before_any_model_loads():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in failure("serve", "--port", taken.getsockname()[1])


def test_the_command_serves_a_real_model_and_keeps_no_text(small_settings):
    server = start("serve", "--port", 0, "--json")
    try:
        ready = json.loads(server.stdout.readline())
        with openai.OpenAI(
            base_url=ready["url"], api_key=ready["key"], http_client=httpx2.Client(trust_env=False)
        ) as client:
            messages = [{"role": "user", "content": "What's the weather in Quuxville?"}]
            tools = [{"type": "function", "function": WEATHER}]
            reply = client.chat.completions.create(
                model="x", messages=messages, tools=tools, tool_choice="required", temperature=0
            )
        assert json.loads(reply.choices[0].message.tool_calls[0].function.arguments).keys() == {"city"}
        assert borrow(load_settings()).takes_schema
    finally:
        server.terminate()
    assert (finish(server), files_holding(small_settings.home, "Quuxville")) == ((0, "", ""), [])
