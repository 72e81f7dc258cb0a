"""Every command in the manual runs, on small models and for two steps, with a watch on what it connects to."""

import re
import shlex
import socket
from dataclasses import replace
from pathlib import Path

import pytest

from chatbot import Conversation, Draft, Store, load_settings
from chatbot.messages import FinishReason
from chatbot.models.cache import CachedModel
from chatbot.models.encoders import fetch_encoders
from chatbot.models.fetching import fetch_source
from chatbot.progress import unreported
from chatbot.translation.languages import TABLE
from pragmatics.models.downloads import ENCODERS, MULTILINGUAL_ENCODER
from tests.support.command import records, run
from tests.support.manual_files import ROOT, write_files
from tests.support.models import make_model
from tests.support.reference import contexts
from tests.test_docs import blocks
from training.benchmark.terminal import Terminal

T5 = "google-t5/t5-small"
COMMANDS = {context.command_path: context.command for context in contexts()}
BRIEFLY = {
    "sft": ["--held-out-size=2", "--max-tokens=4"],
    "dpo": ["--held-out-size=2", "--max-tokens=4"],
    "all": [f"--set={stage}.{one}" for stage in ("sft", "rlhf", "dpo") for one in ("held_out_size=2", "max_tokens=4")],
}
# These need public data sets, several machines or the default model, or never end. Only their options are checked.
RECORDS_A_FIGURE = re.compile(
    r"DATA/|--data (trivia|coding)|runs/big|--recipe proof|grice words map|grice bench|grice serve"
    r"|--data tool-calls|^accelerate"
)


def lines_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    return [line for line in "".join(blocks).replace("\\\n", "").splitlines() if line and not line.startswith("make")]


PAGES = {page.name: lines_in(page) for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
RUNNABLE = {name: [line for line in lines if not RECORDS_A_FIGURE.search(line)] for name, lines in PAGES.items()}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    fetch_encoders(unreported, [*ENCODERS, MULTILINGUAL_ENCODER])
    fetch_source(CachedModel(folder, T5), unreported)
    make_model(folder / "toy", "qwen3")
    return folder


@pytest.fixture
def hosts(cache, monkeypatch):
    """Those that are looked up or connected to from now on. Only this machine answers."""
    asked = set()

    def watched(call, host_in):
        def watch(*arguments, **options):
            asked.add(host := host_in(arguments))
            if host != "127.0.0.1":
                raise socket.gaierror(host)
            return call(*arguments, **options)

        return watch

    monkeypatch.setattr(socket, "getaddrinfo", watched(socket.getaddrinfo, lambda arguments: arguments[0]))
    monkeypatch.setattr(socket.socket, "connect", watched(socket.socket.connect, lambda arguments: arguments[1][0]))
    monkeypatch.delenv("CI", raising=False)  # or TRL would keep quiet of its own accord
    return asked


@pytest.fixture
def shell(tmp_path, cache, endpoint, store, monkeypatch):
    """Runs a line as a shell would, for a user who has one chat, with a reply that they liked."""
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    for name, value in {"CACHE": cache, "PLAIN": 0, "MAX_TOKENS": 16}.items():
        monkeypatch.setenv(f"GRICE_{name}", str(value))
    monkeypatch.setattr("chatbot.summarization.abstractive.ARTICLE_MODEL", T5)
    monkeypatch.setattr("chatbot.translation.routes.Router._can_have", lambda self, name, last: name == T5)
    monkeypatch.setitem(TABLE, "chat", {"fake": "de-en"})
    chat = Conversation(store)
    chat.update(chat.send(Draft("Name a fruit.")).id, content="Pear.", finish_reason=FinishReason.STOP, rating=1)

    def call(words, stdin):
        if words[0] != "grice":
            return {"echo": words[-1], "git": "-old line\n+new line"}[words[0]]
        words = [word.replace("HuggingFaceTB/SmolLM2-135M", str(cache / "toy")) for word in words[1:]]
        if not words or words[0].startswith("--"):
            return chat_in_app(*words)
        if "train" in words[:2]:
            words += ["--max-steps", 2, *BRIEFLY.get(words[1], [])]
            words += ["--model", cache / "toy"] * (words[0] == "feedback")
        result = run(*words, *["--limit", 8] * ("typed-chat" in words), stdin=stdin)
        assert result.exit_code == 0, f"{words}: {result.stderr}"
        return result.stdout

    def run_line(line):
        for pipeline in re.sub(r'^eval "\$\((.*)\)"', r"\1", line).split(" && "):
            pipeline, _, target = pipeline.partition(" > ")
            printed = ""
            for command in pipeline.split(" | "):
                printed = call(shlex.split(command, comments=True), printed)
            if target:
                Path(target.split()[0]).write_text(printed, "utf-8")

    return run_line


def chat_in_app(*options):
    settings = replace(load_settings(), plain=True)
    with Store(settings.database) as store, Terminal(settings, *options) as terminal:
        earlier = len(store.recent())
        terminal.wait_for("ctrl+j", 60)
        terminal.type("hello\r")
        terminal.wait_until(lambda: len(store.recent()) > earlier, 60)
        chat_id = store.recent(1)[0].chat.id
        terminal.wait_until(lambda: store.messages(chat_id)[-1].finish_reason, 60)
        error = store.messages(chat_id)[-1].error
        assert not error or "was empty" in error  # a model of two steps may sample only white space


@pytest.mark.parametrize("page", [name for name, lines in RUNNABLE.items() if lines])
def test_the_commands_run_offline(page, shell, hosts, endpoint):
    for line in RUNNABLE[page]:
        shell(line)
    if page == "classifiers.md":  # its example needs the run that its commands make
        exec(blocks(page, "python")[0], {})
    assert hosts <= {"127.0.0.1"}
    assert hosts or not any("grice ask" in line for line in RUNNABLE[page]), "The watch missed the endpoint."


@pytest.mark.usefixtures("shell")
@pytest.mark.parametrize("backend", ["llama.cpp", "transformers"])
def test_a_local_chat_stays_offline(cache, hosts, backend):
    (said,) = records("ask", "Why do bats fly?", "--model", cache / "toy", "--backend", backend)
    assert said["maxims"]
    assert hosts == ({"127.0.0.1"} if backend == "llama.cpp" else set())


def test_the_other_commands_have_their_options():
    lines = [line for lines in PAGES.values() for line in lines if RECORDS_A_FIGURE.search(line)]
    assert lines
    for line in lines:
        words = shlex.split(re.sub(r"^accelerate .* -m tui", "grice", line), comments=True)
        command = COMMANDS.get(" ".join(words[:3])) or COMMANDS[" ".join(words[:2])]
        known = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, line
