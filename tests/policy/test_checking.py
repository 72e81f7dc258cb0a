"""Repair, verify and best-of."""

from threading import Event

import pytest

from chatbot import Assistant, Conversation, GriceError
from chatbot.progress import unreported
from tests.policy.conftest import moves
from tests.support.command import records, run

GOOD, ASTRAY = "The moon's gravity pulls on the oceans, which makes the tides.", "I like bananas and my red bicycle."


def test_best_of_gives_the_sample_that_keeps_the_maxims(chat):
    reply = chat.ask("Explain how tides work.", ASTRAY, GOOD, ASTRAY, best_of=3)
    assert (reply.content, moves(reply)) == (GOOD, ["best-of"])
    assert [request.temperature > 0 for request in chat.backend.requests] == [False, True, True]


def test_a_failed_sample_loses_none_before_it(chat):
    reply = chat.ask("Explain how tides work.", ASTRAY, GOOD, [GriceError("The server went away.")], best_of=3)
    assert (reply.content, moves(reply)) == (GOOD, ["off"])


def test_best_of_needs_the_layer():
    assert run("ask", "--plain", "--best-of", 2, "Hello").exit_code == 2


@pytest.mark.parametrize(("picked", "stored"), [(True, 1), (False, -1), (None, 0)])
def test_a_repair_names_the_weakest_maxim_and_both_versions_stay(chat, store, picked, stored):
    original = chat.earlier("Explain how tides work.", ASTRAY)
    repair = chat.write(chat.conversation.repair(original), GOOD)
    assert repair.notes.moves[0].why.startswith("Relation was weakest")
    chat.conversation.prefer(repair.id, picked)
    reopened = Conversation.open(store, chat.conversation.chat.id)
    assert reopened.messages[-1].content == (GOOD if picked else ASTRAY)
    assert reopened.tree.siblings(original) == [original.id, repair.id]
    (record,) = records("chats", "show", reopened.chat.id)
    (exported,) = [one for one in record["messages"] + record["branches"] if one.get("repair_of") == original.id]
    assert exported.get("pick", 0) == stored


def test_a_computed_reply_is_not_repaired(chat):
    with pytest.raises(GriceError):
        chat.conversation.repair(chat.ask("What is 17 * 23?"))


def test_verify_marks_only_the_claim_that_changes(chat):
    steady, shaky = "The tower is in Paris.", "The tower was built in {}."
    reply = chat.earlier("Tell me about the tower.", f"{steady} {shaky.format(1901)}")
    chat.backend.replies[:] = [f"{steady} {shaky.format(year)}" for year in (1850, 1889, 1923)]
    Assistant(chat.backend, chat.settings, chat.reader).verify(chat.conversation, reply.id, Event(), unreported)
    verified = chat.conversation.tree[reply.id]
    assert verified.content == reply.content
    assert [reply.content[mark.start : mark.end] for mark in verified.notes.marks] == [shaky.format(1901)]


def test_a_list_that_is_cut_after_a_dropped_item_has_no_gap(chat):
    items = ["What is the largest ocean?", "What is the largest ocean?", "What is the largest lake in Peru?"]
    text = "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))
    reply = chat.ask("Give me a list of 5 questions about water", text.removeprefix("1."), max_tokens=15)
    assert reply.content.endswith("ocean?\n2. What is the")
