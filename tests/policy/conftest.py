from dataclasses import replace
from datetime import datetime

import pytest

from chatbot import Assistant, Draft
from chatbot.backends.annotator import Annotator
from tests.support.scripted import ask

NOW = datetime(2026, 3, 11, 14, 30)  # a Wednesday


class Chat:
    """The real policy and pragmatics layer, around a scripted model."""

    def __init__(self, conversation, backend, settings, reader):
        self.conversation, self.backend, self.settings, self.reader = conversation, backend, settings, reader

    def earlier(self, question, answer):
        self.backend.replies.append(answer)
        reply = ask(self.conversation, self.backend, question)
        self.backend.requests.clear()
        return reply

    def ask(self, text, *script, attachments=(), **settings):
        """`script` is what the model says to each request in turn."""
        return self.write(self.conversation.send(Draft(text, attachments=attachments)), *script, **settings)

    def write(self, reply, *script, **settings):
        self.backend.replies[:] = script
        self.conversation.tree.put(replace(reply, created=NOW.timestamp()))
        assistant = Assistant(self.backend, replace(self.settings, plain=False, **settings), self.reader)
        *_, finished = assistant.write(self.conversation, reply.id)
        assert finished.reply.error is None
        return finished.reply

    @property
    def asked(self):
        return [request.messages[-1].content for request in self.backend.requests]


def moves(reply):
    return [move.name for move in reply.notes.moves] if reply.notes else []


@pytest.fixture(scope="session")
def reader():
    return Annotator()


@pytest.fixture
def chat(conversation, backend, settings, reader):
    return Chat(conversation, backend, settings, reader)
