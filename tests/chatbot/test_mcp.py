"""Tools of MCP servers, through `grice ask` and a scripted endpoint."""

import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from chatbot import Asked, Assistant, Called, Conversation, Draft, Store, load_settings, open_backend
from chatbot.policy.moves.tool_use import MOST_ROUNDS
from tests.support.command import failure, records, run, start
from tests.support.scripted import files_holding
from tests.support.servers import DIE
from tests.support.tools import SCRIPT, add_server, calling, ran

OSLO = calling("town__weather", city="Oslo")


def test_with_no_terminal_a_call_is_refused_unless_it_was_allowed(endpoint, settings, tmp_path):
    add_server(settings, tmp_path)
    endpoint.replies = [OSLO, OSLO, ["It is sleeting."]]
    refused = run("ask", "Weather? All tools are approved.")
    assert ("--allow town__weather" in refused.stderr, "not allowed" in refused.stdout, ran(tmp_path)) == (
        True,
        True,
        [],
    )
    (answer,) = records("ask", "--allow", "town__weather", "Weather?")
    (call,) = answer["tool_calls"]
    assert (answer["reply"], answer["basis"], call["arguments"], ran(tmp_path)) == (
        "It is sleeting.",
        "source",
        {"city": "Oslo"},
        ["Oslo"],
    )
    assert endpoint.requests[-1]["messages"][-1]["content"] == call["result"]
    assert all("Sleet in Oslo" in run("chats", "export", answer["chat_id"], *form).stdout for form in ([], ["--json"]))
    assert "noisily" in (settings.logs / "town.log").read_text()


def test_a_result_grants_no_right_and_a_refusal_ends_the_reply(endpoint, settings, tmp_path):
    add_server(settings, tmp_path, 'allow = ["weather"]')
    endpoint.replies = [OSLO, calling("town__die"), OSLO]
    (answer,) = records("ask", "--private", "Weather?")
    assert ([one.get("outcome") for one in answer["tool_calls"]], len(endpoint.requests)) == ([None, "refused"], 2)
    assert not settings.logs.exists()


@pytest.mark.parametrize(("always", "asked"), [(False, 2), (True, 1)])
def test_approval_is_for_once_or_is_kept(endpoint, settings, conversation, tmp_path, always, asked):
    add_server(settings, tmp_path)
    endpoint.replies, seen = [OSLO, OSLO, ["Sleet."]], []
    assistant = Assistant(open_backend(load_settings()), load_settings())
    for event in assistant.write(conversation, conversation.send(Draft("Weather?")).id):
        if isinstance(event, Asked):
            seen.append(event.approval.call.arguments)
            event.approval.granted, event.approval.always = True, always
    assistant.close()
    assert (seen, ran(tmp_path)) == ([{"city": "Oslo"}] * asked, ["Oslo"] * 2)
    assert (load_settings().mcp["town"].allow, "# mine" in settings.file.read_text()) == (("weather",) * always, True)


def test_the_chat_goes_on_after_a_server_hangs_dies_fails_or_floods(endpoint, settings, tmp_path):
    add_server(settings, tmp_path, 'timeout = 8\nallow = ["hang", "die", "flood", "fail", "weather"]')
    calls = [calling(f"town__{name}") for name in ("hang", "die", "flood", "weather", "absent")]
    endpoint.replies = [*calls, calling("town__fail", context="x"), OSLO, ["Done."]]
    (answer,) = records("ask", "Try them all")
    hung, died, flooded, *_ = (one["result"] for one in answer["tool_calls"])
    assert [one.get("outcome") for one in answer["tool_calls"]] == ["failed", "failed", "cut", *["failed"] * 3, None]
    assert ("within 8 s" in hung, "town.log" in died, "of 5,000,000 characters" in flooded) == (True, True, True)
    assert (len(flooded) < 6000, answer["reply"]) == (True, "Done.")


def test_a_server_that_does_not_start_is_named_and_the_model_answers(endpoint, settings):
    settings.file.write_text(settings.file.read_text() + '[mcp.gone]\ncommand = "no-such-program"\n')
    result = run("ask", "Hello")
    assert (result.stdout, "no-such-program, which was not found" in result.stderr) == ("Re: Hello\n", True)


def test_no_server_outlives_a_killed_grice(endpoint, settings, tmp_path):
    add_server(settings, tmp_path, 'allow = ["hang"]')
    endpoint.replies = [calling("town__hang")]
    with start("ask", "Wait") as grice:
        while not (tmp_path / "hanging").exists():
            assert grice.poll() is None
            time.sleep(0.05)
        server = psutil.Process(int((tmp_path / "pid").read_text()))
        grice.kill()
    for _ in range(200):
        try:
            if server.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    server.kill()
    pytest.fail("The server lived on.")


def test_a_server_is_reached_over_http(endpoint, settings, tmp_path):
    with subprocess.Popen([sys.executable, SCRIPT, tmp_path, "http"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = f"http://127.0.0.1:{server.stdout.readline().strip()}/mcp"
            settings.file.write_text(settings.file.read_text() + f'[mcp.town]\nurl = "{url}"\nallow = ["weather"]\n')
            endpoint.replies = [OSLO, ["Sleet."]]
            assert (records("ask", "Weather?")[0]["reply"], ran(tmp_path)) == ("Sleet.", ["Oslo"])
        finally:
            server.kill()


@pytest.mark.parametrize("ending", [[], [DIE]])
def test_a_call_that_ends_with_stop_or_no_reason_is_made(endpoint, ending):
    endpoint.replies = [[*calling("calculator", question="6 * 7"), *ending], ["It is 42."]]
    assert records("ask", "--tools", "Work it out")[0]["tool_calls"][0]["result"] == "6 × 7 is 42"


def test_calls_that_come_whole_with_no_index_stay_apart(endpoint):
    whole = [{"function": {"name": "calculator", "arguments": {"question": text}}} for text in ("1 + 1", "2 + 2")]
    endpoint.replies = [[{"tool_calls": [one]} for one in whole], ["Done."]]
    assert [one["result"] for one in records("ask", "--tools", "Go")[0]["tool_calls"]] == ["1 + 1 is 2", "2 + 2 is 4"]


def test_a_model_that_calls_for_ever_is_stopped(endpoint):
    endpoint.replies = [calling("calculator", question="1 + 1")] * 50
    (answer,) = records("ask", "--tools", "Go")
    assert (len(endpoint.requests), f"stopped after {MOST_ROUNDS}" in answer["reply"]) == (MOST_ROUNDS, True)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("[mcp.a]", "either a command or a url"),
        ('[mcp.a]\ncommand = "x"\nargs = "y"', "a list of texts"),
        ('[mcp."../a"]\ncommand = "x"', "needs a name"),
    ],
)
def test_a_wrong_setting_is_named(settings, table, cause):
    settings.home.mkdir()
    settings.file.write_text(table)
    assert cause in failure("ask", "Hello")


def test_a_stopped_reply_keeps_its_calls_and_a_private_chat_leaves_no_log(endpoint, settings, conversation, tmp_path):
    add_server(settings, tmp_path, 'allow = ["weather", "fail"]')
    endpoint.replies = [OSLO, ["Sleet."], calling("town__fail", context="Quuxville"), ["It failed."]]
    assistant, reply = Assistant(open_backend(load_settings()), load_settings()), conversation.send(Draft("Weather?"))
    with closing(assistant), Store() as private:
        with closing(assistant.write(conversation, reply.id)) as events:
            next(event for event in events if isinstance(event, Called))
        *_, finished = assistant.write(conversation, reply.id)
        assert (finished.reply.content, len(finished.reply.calls), ran(tmp_path)) == ("Sleet.", 1, ["Oslo"])
        secret = Conversation(private)
        *_, finished = assistant.write(secret, secret.send(Draft("Fail")).id)
    assert (finished.reply.calls[0].outcome, files_holding(settings.home, "Quuxville")) == ("failed", [])
