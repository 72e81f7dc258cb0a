"""Once a chat is gone, the models and the process that read it keep none of its text."""

import gc
import re
from unittest.mock import Mock

from chatbot import Assistant, Conversation, Draft, Settings, Store
from chatbot.messages import Attachment
from chatbot.retrieval import passages
from pragmatics import Analyzer
from tests.policy.conftest import Chat, moves
from tests.support.scripted import ScriptedBackend

MARK = "zqxvw"


def marked(text):
    """Made as the test runs, or this module's own constants would hold it."""
    return text.replace("@", MARK + "ik").replace("#", MARK.title() + "ik")


def kept():
    """The marked strings that can still be reached. The collector does not track tuples or dicts of strings."""
    gc.unfreeze()
    gc.collect()
    waiting, seen, found = gc.get_objects(), set(), set()
    while waiting:
        held = gc.get_referents(*waiting) + [key for one in waiting if type(one) is dict for key in one]
        found |= {one for one in held if type(one) is str and one is not MARK and MARK[1:] in one}
        fresh = {id(one): one for one in held if type(one) in (tuple, dict) and not gc.is_tracked(one)}
        waiting = [one for key, one in fresh.items() if key not in seen]
        seen |= fresh.keys()
    gc.freeze()
    return {text for text in found if MARK + "ik" in text.lower()}


def chat_and_delete(reader, analyzer):
    with Store() as store:
        chat = Chat(Conversation(store), ScriptedBackend(), Settings(temperature=0), reader)
        chat.backend.context_size = 400
        chat.earlier(marked("My name is # and I live in #ton. My cat is called #."), "Noted.")
        for number in range(8):
            chat.earlier(f"Tell me of river {number}. " * 8, "It is long and wide. " * 8)
        assert "recall" in moves(chat.ask("What is my cat called?", marked("Your cat is called #.")))
        chat.ask(marked("Why did # invent the telephone in #ton here?"), *[marked("# did it to talk.")] * 6)
        notes = Attachment("notes.txt", marked("The code of the locker is @. The gym opens at six."))
        chat.ask("What is the code of the locker?", *[marked("The code is @.")] * 3, attachments=(notes,))
        Assistant(chat.backend, chat.settings, reader).read_ahead(chat.conversation, Draft(marked("And @?")), Mock())
        said = [{"role": one.role, "content": one.content} for one in chat.conversation.messages]
        analyzer.analyze(said[:2], notes.text)
        analyzer.analyze_last(said[-4:], notes.text)
        store.delete(chat.conversation.chat.id)


def test_nothing_of_a_deleted_chat_stays_in_memory(reader):
    analyzer, planted = Analyzer(), marked("a @ that is still held")
    chat_and_delete(reader, analyzer)
    holder = [{(planted,): 1}]
    assert kept() == {planted}
    assert not any(MARK in str(pattern).lower() for pattern in re._cache)
    del holder


def test_a_chat_splits_its_file_once(chat, monkeypatch):
    monkeypatch.setattr(passages, "stems", stems := Mock(wraps=passages.stems))
    notes = Attachment("notes.txt", "The locker code is 4417. The gym opens at six.")
    chat.ask("What is the locker code?", *["It is 4417."] * 3, attachments=(notes,))
    chat.ask("When does the gym open, in the notes?", *["At six."] * 3)
    assert stems.call_count == 1
