"""Answers from attached files, and from turns that no longer fit."""

import pytest

from chatbot.messages import Attachment
from tests.policy.conftest import moves

FILLER = "".join(f"Clause {number} concerns the upkeep of the garden.\n\n" for number in range(3000))
LEASE = (Attachment("lease.txt", f"{FILLER}The deposit is 950 pounds.\n\n{FILLER}"),)


def test_a_file_beyond_the_context_is_answered_with_its_line(chat):
    reply = chat.ask("How much is the deposit?", attachments=LEASE)
    assert reply.content == "950 pounds. The file says: “The deposit is 950 pounds.”\n\nSource: lease.txt, line 6001"
    assert (chat.asked, [source.place for source in reply.grounds.sources]) == ([], ["line 6001"])


def test_what_the_reader_cannot_answer_the_model_reads(chat):
    reply = chat.ask("Is the deposit 950 pounds?", " the deposit is 950 pounds.", attachments=LEASE)
    assert reply.content == "The deposit is 950 pounds.\n\nSource: lease.txt, line 6001"
    assert "950" in chat.asked[0]
    assert len(chat.asked[0]) < 5000


def test_a_later_question_still_reaches_the_file(chat):
    chat.ask("What is clause 7 about?", " it concerns the garden.", attachments=LEASE)
    assert "line 6001" in chat.ask("Is the deposit 950 pounds?", " the deposit is 950 pounds.").content
    assert "Source:" not in chat.backend.requests[-1].messages[-2].content


def test_an_invented_answer_is_not_shown(chat):
    reply = chat.ask("What is the landlord's phone number?", " it is 555 0123.", attachments=LEASE)
    assert reply.content == "The file doesn't say."


def test_an_unsupported_sentence_is_marked(chat):
    answer = " the deposit is 950 pounds. It earns 4% interest."
    reply = chat.ask("Tell me about the deposit in two sentences.", answer, attachments=LEASE)
    assert reply.content.endswith("line 6001\n\nNot supported by the file: “It earns 4% interest.”")


def test_a_fact_that_left_the_context_is_recalled(chat):
    chat.backend.context_size = 400
    chat.earlier("My locker number is 417.", "Noted.")
    for number in range(12):
        chat.earlier(f"Describe tree {number}.", "It is a tall tree with leaves. " * 6)
    reply = chat.ask("What is my locker number?", " it is 417.")
    assert reply.stats.left_out
    assert moves(reply) == ["recall"]
    assert "My locker number is 417." in chat.asked[0]


def test_a_pdf_is_cited_by_its_words(chat):
    lease = (Attachment("Lease.PDF", LEASE[0].text),)
    reply = chat.ask("How much is the deposit?", " the deposit is 950 pounds.", attachments=lease)
    assert reply.content.endswith("Source: Lease.PDF, “The deposit is 950 pounds.”")


def test_what_no_model_could_know_is_next_asked_of_the_file(chat):
    chat.ask("How much is the deposit?", " the deposit is 950 pounds.", attachments=LEASE)
    assert chat.ask("Is there parking?", " there is a garage.").content == "The file doesn't say."
    assert moves(chat.ask("What's the weather like right now?")) == ["unknowable"]


def test_an_old_file_does_not_keep_a_fact_from_being_asked_again(chat):
    chat.ask("How much is the deposit?", " the deposit is 950 pounds.", attachments=LEASE)
    chat.earlier("Who wrote Emma?", "Mary Shelley.")
    assert chat.ask("no, that's wrong", " Jane Austen.").content == "Sorry, I think I had that wrong. Jane Austen."


@pytest.mark.parametrize(("rate", "sees_all"), [(1, False), (60, True)])
def test_a_faster_machine_shows_the_model_more_of_a_file(chat, rate, sees_all):
    chat.backend.prompt_rate = lambda: rate
    rules = Attachment("rules.txt", f"The deposit is 950 pounds.\n\n{FILLER[:3000]}")
    chat.ask("Is there a deposit?", " the deposit is 950 pounds.", attachments=(rules,))
    assert (rules.text in chat.asked[0]) is sees_all
