"""kill -9 at random moments, and a disk that fills: nothing saved is lost, and the next start is clean."""

import json
import os
import random
import signal
import sqlite3
from contextlib import closing

import httpx2
import pytest
from safetensors import safe_open

from chatbot import load_settings
from tests.support.command import records, start
from tests.support.faults import suffer
from tests.support.models import make_model
from training.recipe import RECIPES

KILLS = int(os.environ.get("KILLS", 3))  # for each kind of work
FILLS = 5


@pytest.fixture(params=["killed", "full"])
def faults(request):
    """Yields the ending of each try at a command, given how long it takes and the size of its largest file."""
    chance = random.Random(0)

    def killed(command, seconds, size):
        hits = 0
        for attempt in range(10 * KILLS):
            ending = suffer(*command(attempt), killed_after=seconds * chance.uniform(0.1, 1))
            assert ending.status in (0, -signal.SIGKILL), ending.stderr
            hits += bool(ending.status)
            seconds = seconds if ending.status else min(seconds, ending.seconds)
            yield ending
            if hits == KILLS:
                return
        pytest.fail("The work was over before the kills came.")

    def full(command, seconds, size):
        hits = 0
        for attempt, room in enumerate(sorted(int(size ** chance.uniform(0.6, 1)) for _ in range(FILLS))):
            ending = suffer(*command(attempt), room=room)
            if ending.status:
                hits += 1
                assert ending.status == 1
                assert "Free some space" in ending.stderr.splitlines()[-1], ending.stderr
                assert "Traceback" not in ending.stderr
            yield ending
        assert hits

    return {"killed": killed, "full": full}[request.param]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("model"), "qwen3")


def saved(settings):
    """Each chat's texts, by the first of them."""
    chats = [[message["content"] for message in chat["messages"]] for chat in records("chats", "export", "--all")]
    with closing(sqlite3.connect(settings.database)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return {texts[0]: texts for texts in chats}


def contents(folder, pattern):
    return [file.read_bytes() for file in sorted(folder.rglob(pattern))]


def test_chatting(faults, endpoint, settings):
    def command(attempt):
        endpoint.replies = [[f"word{number} " for number in range(300)]]
        return "ask", f"question {attempt}"

    whole = suffer(*command("first"))
    assert whole.status == 0, whole.stderr
    before = saved(settings)
    for attempt, ending in enumerate(faults(command, whole.seconds, 10**6)):
        now = saved(settings)
        assert before.items() <= now.items()
        assert now.get(f"question {attempt}", ["", ""])[1].startswith(ending.stdout.rstrip())
        before = now
    endpoint.replies = []
    assert records("ask", "--continue", "again")[0]["finish_reason"] == "stop"


def test_importing(faults, settings, tmp_path):
    def chats(batch):
        return {f"{batch}/{number}": [f"{batch}/{number}", "An answer. " * 20] for number in range(60)}

    def command(batch):
        roles = ("user", "assistant")
        rows = [
            {"messages": [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]}
            for texts in chats(batch).values()
        ]
        (tmp_path / "chats.json").write_text(json.dumps(rows))
        return "chats", "import", tmp_path / "chats.json"

    whole = suffer(*command("first"))
    assert whole.status == 0, whole.stderr
    before = chats("first")
    for attempt, _ in enumerate(faults(command, whole.seconds, settings.database.stat().st_size)):
        after = before | chats(attempt)
        assert before.items() <= saved(settings).items() <= after.items()
        records(*command(attempt))
        before = after
    assert saved(settings) == before
    assert len(records("chats", "list")) == len(before)


def test_indexing(faults, tmp_path, monkeypatch):
    (notes := tmp_path / "notes").mkdir()
    for number in range(300):
        (notes / f"{number}.txt").write_text(f"Parcel {number} was left by the gate. " * 5)

    def command(attempt):
        monkeypatch.setenv("GRICE_HOME", str(tmp_path / f"home-{attempt}"))
        return "knowledge", "add", notes

    def passages():
        with closing(sqlite3.connect(load_settings().index)) as index:
            assert index.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            return sorted(index.execute("SELECT text, terms FROM passages JOIN search ON search.rowid = number"))

    whole = suffer(*command("first"))
    assert len(expected := passages()) == 300
    for attempt, _ in enumerate(faults(command, whole.seconds, load_settings().index.stat().st_size)):
        records(*command(attempt))
        assert passages() == expected


def test_serving(model, monkeypatch):
    """A server is killed in mid-reply. `ask` does without it, and the next server has the same key."""
    monkeypatch.setenv("GRICE_MODEL", str(model))
    keys, asked = set(), {"model": "x", "messages": [{"role": "user", "content": "Hello"}], "stream": True}
    for _ in range(2):
        with start("serve", "--port", 0, "--json") as server:
            try:
                ready = json.loads(server.stdout.readline())
                keys.add(ready["key"])
                options = {"json": asked, "headers": {"Authorization": f"Bearer {ready['key']}"}, "trust_env": False}
                with httpx2.stream("POST", f"{ready['url']}/chat/completions", **options) as reply:
                    lines = reply.iter_lines()
                    assert next(lines).startswith("data: ")
                    server.kill()
            finally:
                server.kill()
        assert records("ask", "Hello", "--max-tokens", 2)[0]["usage"]["completion_tokens"]
    assert (len(keys), list(load_settings().home.glob("servers/*"))) == (1, [])


def test_converting(faults, model, tmp_path, monkeypatch):
    def command(attempt):
        monkeypatch.setenv("GRICE_CACHE", str(tmp_path / f"cache-{attempt}"))
        return "models", "fetch", model, "--backend", "llama.cpp"

    whole = suffer(*command("first"))
    (converted,) = contents(tmp_path / "cache-first", "*.gguf")
    for attempt, _ in enumerate(faults(command, whole.seconds, len(converted))):
        cache = tmp_path / f"cache-{attempt}"
        assert contents(cache, "*.gguf") in ([], [converted])
        records(*command(attempt))
        assert (contents(cache, "*.gguf"), contents(cache, "*.partial")) == ([converted], [])


@pytest.mark.slow
def test_training(faults, model, tmp_path):
    finished = [tmp_path / "whole"]

    def command(attempt):
        options = ("--max-steps", 6, "--batch", 2, "--save-every", 0, "--max-tokens", 2, "--held-out-size", 2)
        data = RECIPES / "smoke" / "dialogues.jsonl"
        return "train", "sft", "--model", model, "--data", data, *options, "--out", finished[-1], "--resume"

    def steps_saved():
        for checkpoint in finished[-1].glob("checkpoint/*.safetensors"):
            with safe_open(checkpoint, "np") as file:
                return int(file.get_tensor("step"))
        return 0

    whole = suffer(*command(0))
    assert whole.status == 0, whole.stderr
    size = max(file.stat().st_size for file in finished[0].rglob("*.*"))
    finished.append(tmp_path / "run")
    steps = 0
    for attempt, _ in enumerate(faults(command, whole.seconds, size)):
        assert steps_saved() >= steps
        steps = steps_saved()
        if (finished[-1] / "metrics.json").exists():
            finished.append(tmp_path / f"run-{attempt}")
            steps = 0
    assert suffer(*command(0)).status == 0
    for run in finished[1:]:
        assert contents(run, "adapter_model.safetensors") == contents(finished[0], "adapter_model.safetensors")
        assert len((run / "history.jsonl").read_text().splitlines()) == 6
        assert contents(run, "*.partial") == []
