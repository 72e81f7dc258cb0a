"""The models for summaries and translations stay loaded from turn to turn."""

from types import SimpleNamespace

import pytest

from chatbot import Assistant, Draft
from chatbot.backends import engines
from chatbot.progress import Progress
from tests.support.scripted import ScriptedBackend


@pytest.fixture
def turn(conversation, backend, settings, monkeypatch):
    """Takes a turn in German, translated by the models named, and gives all that were ever loaded."""
    loaded, wanted, assistant = [], [], Assistant(backend, settings)

    def load(*arguments):
        loaded.append(ScriptedBackend())
        return loaded[-1]

    def other_side(kept, message, language):
        for name in wanted:
            if name == "chat":
                kept.complete(kept.chat(name), [message.content], 9, Progress(""))
            else:
                kept.seq2seq(name)

    def take(*names, free=2**33):
        wanted[:] = names
        monkeypatch.setattr(engines.psutil, "virtual_memory", lambda: SimpleNamespace(available=free))
        *_, finished = assistant.write(conversation, conversation.send(Draft("Geheim")).id)
        assert finished.reply.error is None
        return loaded

    monkeypatch.setattr(engines, "fetch_converted", lambda model, report: ())
    monkeypatch.setattr(engines, "Seq2Seq", load)
    monkeypatch.setattr(engines, "open_backend", load)
    monkeypatch.setattr("chatbot.chat.bilingual.other_side", other_side)
    conversation.set_language("de")
    take.assistant = assistant
    return take


def test_a_model_is_loaded_once(turn):
    turn("a/there", "a/back")
    assert len(turn("a/there", "a/back")) == 2


def test_none_is_kept_when_memory_is_short(turn):
    assert turn("chat", "a/there", free=2**20)[0].closed
    assert len(turn("chat", "a/there")) == 4


def test_only_those_last_used_are_kept(turn):
    turn("a/1", "a/2", "a/3", "a/4")
    turn("a/1", "a/5")
    assert len(turn("a/1", "a/3", "a/4", "a/5")) == 5
    assert len(turn("a/2")) == 6


def test_a_kept_chat_model_forgets_the_turn_and_closes_with_the_assistant(turn, backend):
    (model,) = turn("chat")
    assert ([message.content for message in model.warmed[-1]], model.closed) == (["."], False)
    turn.assistant.close()
    assert (model.closed, backend.closed) == (True, False)
