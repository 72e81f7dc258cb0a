"""The installed command on a real terminal: the bytes it sends, and being killed."""

import base64

import psutil
import pytest

from chatbot import Conversation, Store, load_settings
from tests.support.scripted import ESCAPES, said
from tests.support.servers import HANG
from training.benchmark.terminal import Terminal


def latest(store):
    return next((Conversation.open(store, summary.chat.id) for summary in store.recent(1)), Conversation(store))


def test_copying_uses_osc_52_and_a_reply_sends_no_sequences_of_its_own(endpoint):
    endpoint.replies = [[ESCAPES], ["naïve 東京"]]
    with Terminal(load_settings()) as terminal:
        terminal.wait_for("ctrl+j", 60)
        terminal.type("one\r")
        terminal.wait_for("owned", 60)
        terminal.type("two\r")
        terminal.wait_for("東京", 60)
        terminal.type("\x14")
        terminal.wait_for(f"\x1b]52;c;{base64.b64encode('naïve 東京'.encode()).decode()}\a", 60)
        terminal.type("\x11")
        assert terminal.process.wait(60) == 0
        assert b"\x1b]0;owned" not in terminal.output
        assert "\x9b".encode() not in terminal.output


def test_kill_9_in_mid_reply_loses_neither_question_nor_reply_nor_draft(endpoint):
    endpoint.replies = [["Once upon", HANG]]
    settings = load_settings()
    with Terminal(settings) as terminal, Store(settings.database) as store:
        terminal.wait_for("ctrl+j", 60)
        terminal.type("a story\rand then")
        terminal.wait_for("Once upon", 60)
        terminal.wait_until(lambda: latest(store).draft.text == "and then", 60)
        terminal.process.kill()
    with Terminal(settings, "--continue") as terminal, Store(settings.database) as store:
        for text in ("a story", "Once upon", "interrupted", "and then"):
            terminal.wait_for(text, 60)
        terminal.type("\x12")
        terminal.wait_until(lambda: said(latest(store)) == ["a story", "Re: a story"], 60)


@pytest.mark.slow
def test_a_real_model_answers_and_does_not_outlive_the_app(small_settings):
    with Terminal(small_settings) as terminal:
        terminal.wait_for("ctrl+j", 60)
        terminal.type("What is the capital of France?\r")
        terminal.wait_for("Paris", 120)
        (helper,) = terminal.family()[1:]
        terminal.process.kill()
        _, alive = psutil.wait_procs([helper], 10)
        assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
