"""The moves see a thinking model's answer, and none of its thinking."""

from dataclasses import replace
from threading import Event

import pytest

from chatbot import Assistant, Attachment
from chatbot.progress import unreported
from tests.support.command import records
from tests.support.scripted import ask

THINKING = "The user asks. Let me see. Let me see. Let me see. " * 10


def test_a_move_cuts_the_answer_and_not_the_thinking(endpoint, monkeypatch):
    monkeypatch.delenv("GRICE_PLAIN")
    thoughts = [{"reasoning": f"{word} "} for word in THINKING.split()]
    endpoint.replies += [[*thoughts, "Lima", " it is.", " It is", " big."]]
    (record,) = records("ask", "What is the capital of Peru?")
    assert (record["reply"], record["reasoning"]) == ("Lima it is.", THINKING)


def test_a_probe_has_its_tokens_after_the_thinking(chat):
    reply = chat.ask("Describe the sea in five words.", f"<think>{THINKING}</think>Wide, deep, cold, salty, blue.")
    assert (reply.content, len(chat.asked)) == ("Wide, deep, cold, salty, blue.", 1)


def test_a_probe_that_only_thinks_fails_with_that_cause(conversation, backend, settings):
    backend.replies = [f"<think>{THINKING}"]
    reply = ask(conversation, backend, "Describe the sea in five words.", replace(settings, plain=False))
    assert ("ended after thinking" in reply.error, len(backend.requests)) == (True, 1)


def test_thinking_about_one_question_leaves_the_next_its_share(chat):
    first, second = f"<think>{THINKING}</think>The moon pulls.", f"<think>{THINKING}</think>Use water."
    reply = chat.ask("How do tides work? Also, how do I boil an egg?", first, second, max_tokens=150)
    assert (reply.content, reply.finish_reason) == ("The moon pulls.\n\nUse water.", "stop")


def test_thinking_that_shows_only_at_its_end_is_taken_back(chat):
    reply = chat.ask("Tell me a story.", "They want a tale. A fox, then.\n</think>\n\nA fox slept.")
    assert (reply.content, reply.reasoning) == ("A fox slept.", "They want a tale. A fox, then.\n")


def test_the_best_sample_has_an_answer_and_keeps_its_own_thinking(chat):
    reply = chat.ask("Tell me a story.", "<think>None.</think>", "<think>A fox.</think>A fox slept.", best_of=2)
    assert (reply.content, reply.reasoning) == ("A fox slept.", "A fox.")


def test_samples_are_verified_without_their_thinking(chat):
    reply = chat.earlier("Tell me about the tower.", "The tower was built in 1889.")
    chat.backend.replies = ["<think>Was the tower built in 1889? No.</think>The tower was built in 1920."] * 3
    Assistant(chat.backend, chat.settings, chat.reader).verify(chat.conversation, reply.id, Event(), unreported)
    verified = chat.conversation.tree[reply.id]
    assert (len(verified.notes.marks), verified.reasoning) == (1, "")


@pytest.mark.parametrize(
    "question", ["According to n.txt, where is the spare key kept?", 'Describe Lima. End with "Any questions?"']
)
def test_a_footnote_or_a_closing_phrase_is_no_answer(conversation, backend, settings, question):
    backend.replies = [""] * 9
    files = (Attachment("n.txt", "The key is under the mat."),) * ("n.txt" in question)
    reply = ask(conversation, backend, question, replace(settings, plain=False), attachments=files)
    assert (reply.content, reply.finish_reason) == ("", "error")
