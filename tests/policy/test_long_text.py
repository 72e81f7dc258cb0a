"""The first two take a moment, and minutes if time grows with the square of the length."""

from unittest.mock import Mock

import pytest

from chatbot.messages import Attachment
from chatbot.retrieval import passages
from pragmatics.constraints.forms import JSON_ALONE
from pragmatics.text.memo import Memo

pytestmark = pytest.mark.timeout(20)


def test_a_file_that_ends_in_blank_lines():
    assert passages.Corpus([Attachment("", "Rent is due." + " \n" * 100_000)]).retriever.passages == ["Rent is due."]


def test_a_long_line_that_keeps_saying_json():
    assert not JSON_ALONE.search("json " * 100_000 + "\n" + "just " * 100_000)
    assert JSON_ALONE.search("Write a query.\nGive JSON, and nothing else.")


def test_a_growing_chat_reads_each_old_message_once(monkeypatch):
    monkeypatch.setattr(passages, "stems", stems := Mock(wraps=passages.stems))
    said = [Attachment("", f"Heron number {number} flew by.") for number in range(30)]
    with Memo().in_use():
        corpora = [passages.Corpus(said[:left_out]) for left_out in (10, 20, 30)]
    assert stems.call_count == len(said)
    assert list(corpora[-1].retriever.scores({"7"})) == [7]
