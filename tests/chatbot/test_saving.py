"""What is saved at each key and each token is all there, and costs the same beside long text."""

import json
import sqlite3
import tracemalloc
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Conversation, Draft, GriceError, Store
from chatbot.messages import Attachment, FinishReason, ReplyStats
from chatbot.store import database

BIG = (Attachment("log.txt", "a line of the log\n" * 60_000),)
FILES = [(), (Attachment("a", "one"),), (Attachment("a", "two"),), (Attachment("a", "one"), Attachment("b", "東京"))]


def cost(store, work):
    """The bytes that it adds to the write-ahead log, and the most that it allocates."""
    store._run("PRAGMA wal_checkpoint(TRUNCATE)")
    tracemalloc.start()
    try:
        work()
        return store.path.with_name("chats.db-wal").stat().st_size, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_key_costs_the_same_beside_a_large_file_even_after_a_restart(settings):
    costs = []
    for files in ((), BIG):
        with Store(settings.database) as store:
            store.save_draft("", Draft("begun", files))
        with Store(settings.database) as store:
            draft = store.draft("")
            keys = [replace(draft, text="x" * length) for length in range(1, 21)]
            costs.append(cost(store, lambda: [store.save_draft("", one) for one in keys]))  # noqa: B023
            assert store.draft("") == Draft("x" * 20, files)
    (written_alone, _), (written, allocated) = costs
    assert 0 < written == written_alone
    assert allocated < len(BIG[0].text) / 10


@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["", "a", "ab", None]), st.sampled_from(FILES)), max_size=12))
def test_of_two_windows_the_last_to_save_leaves_its_whole_draft(tmp_path_factory, steps):
    path = tmp_path_factory.getbasetemp() / "two windows.db"
    with Store(path) as one, Store(path) as other:
        one.save_draft("", last := Draft())
        for first, text, files in steps:
            store = one if first else other
            if text is None:
                assert store.draft("") == last
            else:
                store.save_draft("", last := Draft(text, files))
        assert one.draft("") == other.draft("") == last
        assert len(one._run("SELECT * FROM draft_texts")) == (last != Draft())


def test_the_same_files_are_saved_with_each_draft_that_has_them(store, conversation):
    conversation.save_draft(Draft("for a new chat", FILES[1]))
    reply = conversation.send(Draft("Hello"))
    conversation.save_draft(Draft("next", FILES[1]))
    conversation.save_draft(edit := Draft("edited", FILES[1], reply.parent_id))
    assert conversation.draft == edit
    conversation.save_draft(Draft(edit_of=edit.edit_of))
    assert (conversation.draft, store.draft("")) == (Draft("next", FILES[1]), Draft("for a new chat", FILES[1]))
    store.delete(conversation.chat.id)
    conversation.save_draft(Draft("typed into a deleted chat", FILES[1]))
    assert [row["chat_id"] for row in store._run("SELECT * FROM draft_texts")] == [""]


def test_drafts_of_version_3_keep_their_files(settings):
    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr(database.Database, "migrations", {3: database.MIGRATIONS[3]})
        Store(settings.database).close()
    drafts = {"": Draft("new", FILES[3]), "c": Draft("edit", BIG, "m"), "d": Draft("plain")}
    with closing(sqlite3.connect(settings.database)) as connection, connection:
        for chat_id, draft in drafts.items():
            files = json.dumps([vars(file) for file in draft.attachments])
            connection.execute(
                "INSERT INTO drafts VALUES (?, ?, ?, ?)", (chat_id, draft.edit_of or "", draft.text, files)
            )
    with Store(settings.database) as store:
        assert {chat_id: store.draft(chat_id) for chat_id in drafts} == drafts
        store.save_draft("", typed := replace(store.draft(""), text="newer"))
        assert store.draft("") == typed


def stream(conversation, reply):
    for _ in range(20):
        reply = conversation.update(reply.id, reasoning=reply.reasoning + "hm\0m ")
    for count in range(20):
        reply = conversation.update(reply.id, content=reply.content + "so ", stats=ReplyStats(completion_tokens=count))


def test_a_token_costs_the_same_after_long_reasoning(store, conversation):
    written = []
    for thought in ("", "Let me think. " * 10_000):
        reply = conversation.update(conversation.send(Draft("Why?")).id, reasoning=thought)
        written.append(cost(store, lambda: stream(conversation, reply))[0])  # noqa: B023
        assert Conversation.open(store, conversation.chat.id).messages == conversation.messages
    assert written[1] < 1.5 * written[0]
    conversation.update(reply.id, finish_reason=FinishReason.STOP)
    conversation.update(reply.id, reasoning="Begun anew.")
    assert Conversation.open(store, conversation.chat.id).messages == conversation.messages


@pytest.mark.parametrize("change", [{"content": "So"}, {"reasoning": "Hm"}])
def test_a_reply_stops_when_its_chat_is_deleted(store, conversation, change):
    reply = conversation.send(Draft("Why?"))
    store.delete(conversation.chat.id)
    with pytest.raises(GriceError, match="deleted by another"):
        conversation.update(reply.id, **change)
