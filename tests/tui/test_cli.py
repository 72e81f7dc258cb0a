import json
import os
import signal
import subprocess
import sys

import pytest

from chatbot.messages import Translated
from tests.support.command import failure, finish, records, run, start
from tests.support.documents import ARTICLE
from tests.support.scripted import AWKWARD, ESCAPES, files_holding
from tests.support.servers import DIE, HANG


def contents(chat_id):
    return [message["content"] for message in records("chats", "show", chat_id)[0]["messages"]]


def line(*texts, **fields):
    messages = [{"role": "assistant" if place % 2 else "user", "content": text} for place, text in enumerate(texts)]
    return json.dumps(fields | {"messages": messages}) + "\n"


def test_ask_gives_the_contracts_fields_with_a_real_model(small_settings):
    (answer,) = records("ask", "What is the capital of France?", "--temperature", 0, "--max-tokens", 7, "--plain")
    assert "Paris" in answer["reply"]
    assert (answer["finish_reason"], answer["usage"]["completion_tokens"], answer["maxims"]) == ("length", 7, None)
    assert answer["timings"]["first_token_s"] > 0 < answer["timings"]["tokens_per_s"]
    assert contents(answer["chat_id"])[1] == answer["reply"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "question"),
    [
        (["two", "words"], None, "two words"),
        ([], "piped\n", "piped"),
        (["-"], "é".encode("utf-16"), "é"),
        (["Fix:"], "  code", "Fix:\n\n  code"),
    ],
)
def test_only_the_reply_goes_to_standard_output(endpoint, arguments, stdin, question):
    result = run("ask", *arguments, stdin=stdin)
    assert (result.exit_code, result.stdout, result.stderr) == (0, f"Re: {question}\n", "")


def test_continue_adds_to_the_latest_chat(endpoint, tmp_path):
    assert "no chat to continue" in failure("ask", "-c", "hello")
    (tmp_path / "doc.txt").write_text("the document")
    (first,), (second,) = records("ask", "one", "--file", tmp_path / "doc.txt"), records("ask", "--continue", "two")
    assert first["chat_id"] == second["chat_id"]
    assert "the document" in endpoint.requests[1]["messages"][0]["content"]


def test_private_and_batch_questions_are_not_stored(endpoint, tmp_path):
    assert records("ask", "--private", "locker code 4417")[0]["chat_id"] is None
    answers = records("ask", "--batch", "-", stdin=line("locker", id=0) + line("a", "b", "c", id="x") + line("d"))
    assert [(answer["id"], answer["reply"]) for answer in answers] == [(0, "Re: locker"), ("x", "Re: c"), (3, "Re: d")]
    assert files_holding(tmp_path, "locker") == []


def test_a_batch_goes_on_past_bad_rows_and_then_fails(endpoint):
    result = run("ask", "--batch", "-", "--json", stdin=line("a") + "{oops\n" + line("a", "b") + line("c"))
    assert [json.loads(row)["reply"] for row in result.stdout.splitlines()] == ["Re: a", "", "", "Re: c"]
    assert result.exit_code == 1
    assert "line 2: it is not valid JSON (also failed: line 3)" in result.stderr


def test_text_stays_text_in_every_command(endpoint):
    text = f"{AWKWARD} {ESCAPES}"
    (answer,) = records("ask", text)
    assert answer["reply"] == f"Re: {text}"
    chat_id = answer["chat_id"]
    commands = [
        ["ask", text],
        ["ask", text, "--json"],
        ["ask", "x", "--file", text],
        ["chats", "list"],
        ["chats", "search", "owned"],
    ]
    for command in [
        *commands,
        ["chats", "show", chat_id],
        ["chats", "export", chat_id],
        ["chats", "export", chat_id, "--json"],
    ]:
        output = run(*command).output
        assert AWKWARD in output
        assert not {"\x1b", "\x07", "\x9b"} & set(output)


@pytest.mark.parametrize("name", ["all.md", "all.jsonl"])
def test_export_delete_and_import(endpoint, tmp_path, name):
    ids = [records("ask", text)[0]["chat_id"] for text in ("apples - 100%", "pears")]
    assert [chat["id"] for chat in records("chats", "list")] == ids[::-1]
    assert [chat["id"] for chat in records("chats", "search", "-", "%")] == ids[:1]
    assert run("chats", "export", "--all", "-o", tmp_path / name).exit_code == 0
    assert "already exists" in failure("chats", "export", ids[0], "-o", tmp_path / name)
    records("chats", "delete", *ids)
    assert records("chats", "list") == []
    imported = records("chats", "import", tmp_path / name)
    assert [contents(chat["id"]) for chat in imported] == [
        ["apples - 100%", "Re: apples - 100%"],
        ["pears", "Re: pears"],
    ]


def test_an_import_keeps_the_good_rows_and_names_the_bad():
    assert "line 2" in failure("chats", "import", stdin=line("a") + "[1]\n")
    assert [chat["title"] for chat in records("chats", "list")] == ["a"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["ask", "hi", "--model", "./nowhere"], "no model at"),
        (["ask", "hi", "--file", "missing.txt"], "missing.txt: No such file"),
        (["ask", "hi", "--persona", "nobody"], "No persona"),
        (["ask", "word " * 5000], "too long for the context"),
        (["chats", "show", "abc"], "No chat"),
        (["models", "remove", "a/b"], "not been fetched"),
    ],
)
def test_a_failure_is_one_line(endpoint, arguments, complaint):
    assert complaint in failure(*arguments)


@pytest.mark.parametrize("file", ["chats.db", "settings.toml"])
def test_a_damaged_file_is_one_line(endpoint, settings, file):
    (settings.home / file).write_text("damaged " * 100)
    assert file in failure("ask", "hi")
    assert (settings.home / file).read_text() == "damaged " * 100


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["ask"],
        ["ask", "a", "--max-tokens", "0"],
        ["ask", "a", "--temperature", "-1"],
        ["ask", "a", "--batch", "-"],
        ["chats", "export"],
    ],
)
def test_wrong_usage_exits_with_2(arguments):
    assert run(*arguments).exit_code == 2


def test_a_reply_that_breaks_off_is_printed_saved_and_a_failure(endpoint):
    endpoint.replies = [["Half", DIE]]
    result = run("ask", "question")
    assert (result.exit_code, result.stdout) == (1, "Half\n")
    assert contents(records("chats", "list")[0]["id"]) == ["question", "Half"]


def test_ctrl_c_keeps_the_partial_reply(endpoint):
    endpoint.replies = [["Half", HANG]]
    process = start("ask", "question", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert process.stdout.read(4) == "Half"
    process.send_signal(signal.SIGINT)
    assert finish(process)[::2] == (130, "")
    (chat,) = records("chats", "show", records("chats", "list")[0]["id"])
    assert chat["messages"][1]["finish_reason"] == "cancelled"


def test_a_closed_pipe_is_no_error_worth_a_message(endpoint):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("ask", "question", stdout=writer)
    os.close(writer)
    assert finish(process)[::2] == (141, "")


def test_standard_error_may_be_closed(endpoint):
    assert finish(start("ask", "question", preexec_fn=lambda: os.close(2)))[:2] == (0, "Re: question\n")


def test_half_a_surrogate_pair_reaches_no_model(endpoint):
    assert run("ask", "a\udce9").stdout == "Re: a\ufffd\n"
    assert records("ask", "--batch", "-", stdin=line("a\ud83d"))[0]["reply"] == "Re: a\ufffd"
    assert records("summarize", "--method", "extractive", "--query", "council \udce9", stdin=ARTICLE)


def test_a_batch_prints_a_reply_in_its_chats_language(endpoint, monkeypatch):
    monkeypatch.setattr("chatbot.chat.bilingual.other_side", lambda *given: Translated("de", "Hallo"))
    assert run("ask", "--batch", "-", stdin=line("a", chat_language="de")).stdout == "[1]\nHallo\n\n"


def test_the_shell_completes_commands_models_and_chats(endpoint):
    def offers(words):
        variables = {"_GRICE_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(len(words.split()) - 1)}
        return finish(start(env=os.environ | variables))[1].split()

    chat_id = records("ask", "hello")[0]["chat_id"]
    assert "_GRICE_COMPLETE" in run("completion", "zsh").stdout
    assert offers("grice ch") == ["plain,chats"]
    assert offers("grice ask --model f") == ["plain,fake"]
    assert offers(f"grice chats show {chat_id[0]}") == [f"plain,{chat_id}"]


def test_starting_imports_nothing_heavy():
    code = "import sys, tui.cli, tui.app; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {
        "torch",
        "transformers",
        "numpy",
        "huggingface_hub",
        "httpx2",
        "xllamacpp",
        "gensim",
        "matplotlib",
    } & set(modules)


def test_the_question_is_saved_though_the_model_fails_to_load(tmp_path):
    (tmp_path / "bad.gguf").write_bytes(b"GGUF" + bytes(100))
    assert "cannot load" in failure("ask", "--model", tmp_path / "bad.gguf", stdin="typed at length")
    assert contents(records("chats", "list")[0]["id"]) == ["typed at length", ""]


def test_asking_again_after_a_failure_sends_the_question_once(endpoint):
    endpoint.replies = [(503, {})]
    failure("ask", "question")
    assert run("ask", "--continue", "question").stdout == "Re: question\n"


def test_plain_output_says_when_a_reply_was_cut(endpoint):
    assert "cut at the token limit" in run("ask", "a", "--max-tokens", 1).stderr
    assert "[1] The reply was cut" in run("ask", "--batch", "-", "--max-tokens", 1, stdin=line("a")).stderr
    assert "did not finish" in run("chats", "show", records("chats", "list")[0]["id"]).stderr
