import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Conversation, Draft, GriceError, Store
from chatbot.messages import Attachment, FinishReason
from chatbot.store import database
from chatbot.store.search import fold
from tests.support.command import finish, start
from tests.support.scripted import AWKWARD, ask, files_holding, said


def begin(store, text):
    conversation = Conversation(store)
    conversation.send(Draft(text))
    return conversation.chat.id


def found(store, query):
    return [summary.chat.id for summary in store.search(query)]


def test_files_are_in_wal_mode_and_the_owners_alone(settings, store):
    begin(store, "hello")
    files = list(settings.home.iterdir())
    assert {"chats.db", "chats.db-wal"} <= {file.name for file in files}
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert stat.S_IMODE(settings.home.stat().st_mode) == 0o700


@pytest.mark.slow
def test_sixteen_processes_write_to_a_new_database(settings, endpoint):
    processes = [start("ask", f"question {number}") for number in range(16)]
    assert [finish(process)[::2] for process in processes] == [(0, "")] * 16
    with Store(settings.database) as store:
        chats = [said(Conversation.open(store, summary.chat.id)) for summary in store.recent()]
    assert sorted(chats) == sorted([f"question {number}", f"Re: question {number}"] for number in range(16))


def test_a_deleted_chat_is_in_no_file(settings, store, conversation, backend):
    others = [begin(store, f"filler {number} " * 50) for number in range(40)]
    ask(conversation, backend, "locker code 4417", attachments=(Attachment("notes", "zqxjk " * 2000),))
    conversation.update(conversation.chat.leaf_id, reasoning="they gave a locker code")
    for text in ("locker", "locker code 4417 again"):
        conversation.save_draft(Draft(text, (Attachment("more", "zqxjk " * 3000),)))
    with Store(settings.database):  # a second window is open
        assert files_holding(settings.home, "locker code 4417")
        store.delete(conversation.chat.id)
        assert files_holding(settings.home, "locker", "code 4417", "zqx", "qxj") == []
    assert found(store, "locker") == []
    assert sorted(found(store, "filler")) == sorted(others)


@pytest.mark.parametrize(
    "query", ['"', "a-b", "NOT", "%", "_", "*", "c++", "東京", "[/INST]", "x:y", "^up", "NEAR(", "\\"]
)
def test_search_reads_everything_as_text(store, query):
    begin(store, "a b, plain words with c and x y")
    wanted = begin(store, f"it holds {query} here")
    assert found(store, query) == [wanted]


def test_search_ignores_case_and_accents_and_needs_every_word(store, conversation, backend):
    backend.replies = ["Try the Café Über."]
    ask(conversation, backend, "Somewhere NAÏVE to eat?")
    begin(store, "a naive question")
    assert found(store, "cafe naive") == [conversation.chat.id]
    assert store.search("uber")[0].excerpt == "Try the Café Über."


def test_search_covers_titles_files_and_unfinished_replies(store, conversation):
    reply = conversation.send(Draft("first", (Attachment("a.txt", "marmalade"),)))
    conversation.update(reply.id, content="half a sentence")
    conversation.rename(AWKWARD)
    for query in ("marmalade", "half a sen", "List<int>"):
        assert found(store, query) == [conversation.chat.id]


def test_a_hit_names_the_message_that_matches_best(store, conversation, backend):
    backend.replies = ["Bake the rye loaf for an hour.", "A loaf of rye keeps well.", "Only a loaf.", "Only rye."]
    replies = [ask(conversation, backend, f"question {number}") for number in range(4)]
    conversation.rename("Sunday baking")
    (phrase,), (words,), (title,) = store.search("RYE loaf"), store.search("loaf rye"), store.search("sunday")
    assert (phrase.message_id, phrase.excerpt) == (replies[0].id, "Bake the rye loaf for an hour.")
    assert words.message_id == replies[1].id
    assert (title.message_id, title.excerpt) == (None, "")
    assert store.search("question hour")[0].excerpt == "question 3"


def test_a_hit_on_another_branch_is_brought_into_view(store, conversation, backend):
    backend.replies = ["Quinces.", "Jelly."]
    first = ask(conversation, backend, "Name a fruit.")
    ask(conversation, backend, "What do they make?")
    again = conversation.retry(first)
    conversation.show(first.parent_id)
    assert conversation.messages[-1].id == again.id
    conversation.show(store.search("quince")[0].message_id)
    assert said(Conversation.open(store, conversation.chat.id))[1:] == ["Quinces.", "What do they make?", "Jelly."]
    conversation.switch(conversation.retry(first), 1)
    conversation.show(first.parent_id)  # in view already, so the newest branch does not take over
    assert said(conversation)[1] == "Quinces."


@given(st.text(min_size=1), st.data())
def test_any_text_comes_back_and_any_piece_of_it_is_found(text, data):
    with Store() as store:
        chat_id = begin(store, text)
        assert store.messages(chat_id)[0].content == text
        piece = text[data.draw(st.integers(0, len(text) - 1)) :][: data.draw(st.integers(1, 8))]
        if fold(piece).strip() and fold(piece) in fold(text):
            assert found(store, piece) == [chat_id]


def test_half_a_surrogate_pair_is_marked_not_fatal(store):
    assert store.messages(begin(store, "a\ud83db"))[0].content == "a\ufffdb"


def test_a_chat_is_found_by_the_start_of_its_id(store):
    ids = [begin(store, "hello") for _ in range(17)]
    assert store.find(ids[0][:9].upper()).id == ids[0]
    shared = next(one[0] for one in ids if sum(other[0] == one[0] for other in ids) > 1)
    with pytest.raises(GriceError, match="Several"):
        store.find(shared)
    with pytest.raises(GriceError, match="No chat"):
        store.find("%")


def test_a_later_schema_is_reached_by_migration_and_refused_by_this_one(settings, monkeypatch):
    with Store(settings.database) as store:
        chat_id = begin(store, "from before")
    with monkeypatch.context() as later:
        later.setattr(
            database.Database, "migrations", database.MIGRATIONS | {99: ("ALTER TABLE chats ADD COLUMN colour TEXT",)}
        )
        for _ in range(2):
            with Store(settings.database) as store:
                assert store.messages(chat_id)[0].content == "from before"
    with pytest.raises(GriceError, match="newer Grice"):
        Store(settings.database)


def test_a_new_database_is_laid_out_as_an_upgraded_one(settings, tmp_path):
    def layout(path):
        Store(path).close()
        with closing(sqlite3.connect(path)) as connection:
            return connection.execute(
                "SELECT one.name, columns.* FROM sqlite_master AS one"
                " LEFT JOIN pragma_table_info(one.name) AS columns ORDER BY 1, 2"
            ).fetchall()

    shutil.copy(Path(__file__).parents[1] / "releases/0.1.0/home/chats.db", tmp_path / "released.db")
    assert layout(settings.database) == layout(tmp_path / "released.db")


@pytest.mark.parametrize("version", [1, 2])
def test_a_database_from_before_the_first_release_is_refused_untouched(settings, version):
    with Store(settings.database) as store:
        begin(store, "from before")
    with closing(sqlite3.connect(settings.database)) as connection:
        connection.execute(f"PRAGMA user_version = {version}")
    before = settings.database.read_bytes()
    with pytest.raises(GriceError, match=r"before Grice 0\.1\.0"):
        Store(settings.database)
    assert settings.database.read_bytes() == before


def test_a_failed_migration_changes_nothing(settings, monkeypatch):
    with Store(settings.database) as store:
        chat_id = begin(store, "from before")
    with monkeypatch.context() as later:
        later.setattr(database.Database, "migrations", database.MIGRATIONS | {99: ("DELETE FROM messages", "NONSENSE")})
        with pytest.raises(GriceError):
            Store(settings.database)
    with Store(settings.database) as store:
        assert store.messages(chat_id)[0].content == "from before"


@pytest.mark.parametrize("damage", [lambda data: b"not a database " * 500, lambda data: data[:6000]])
def test_a_damaged_database_is_named_and_left_alone(settings, damage):
    with Store(settings.database) as store:
        begin(store, "hello")
    damaged = damage(settings.database.read_bytes())
    settings.database.write_bytes(damaged)
    with pytest.raises(GriceError, match=r"chats\.db is damaged.*move it away"), Store(settings.database) as store:
        store.recent()
    assert settings.database.read_bytes() == damaged


def test_a_damaged_draft_is_named(store, conversation):
    conversation.save_draft(Draft("half typed"))
    store._run("UPDATE drafts SET attachments = '['")
    with pytest.raises(GriceError, match="draft is damaged"):
        store.draft("")


def test_another_programs_database_is_refused(settings):
    settings.home.mkdir()
    with closing(sqlite3.connect(settings.database)) as connection:
        connection.execute("CREATE TABLE recipes (name)")
    with pytest.raises(GriceError, match="another program"):
        Store(settings.database)


def test_a_full_disk_stops_the_reply_and_loses_nothing(store, conversation, backend):
    ask(conversation, backend, "first")
    backend.replies = [["Some ", "word " * 100_000, "never"]]
    with store._database.reading() as connection:
        connection.execute(f"PRAGMA max_page_count = {connection.execute('PRAGMA page_count').fetchone()[0] + 4}")
    reply = ask(conversation, backend, "second")
    assert reply.finish_reason is FinishReason.ERROR
    assert "disk is full" in reply.error
    assert reply.content.endswith("word ")  # still there to be copied
    assert said(Conversation.open(store, conversation.chat.id)) == ["first", "Re: first", "second", "Some "]
