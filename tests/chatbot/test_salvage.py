"""Damage to one chat, or to some pages of the file, costs no more than it must."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Conversation, Draft, GriceError, Store
from chatbot.messages import Attachment, FinishReason
from chatbot.store import database
from tests.support.command import failure, records, run

PAGE = 4096
NOT_UTF8 = "CAST(x'ff' AS TEXT)"


def fill(path, count=3, padding=""):
    ids = []
    with Store(path) as store:
        for number in range(count):
            chat = Conversation(store)
            for turn in "ab":
                reply = chat.send(Draft(f"question {number}{turn}.{padding}", (Attachment("list", "oats"),)))
                chat.update(reply.id, content=f"answer {number}{turn}.", finish_reason=FinishReason.STOP)
            ids.append(chat.chat.id)
    return ids


def spoil(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement, values)


def contents(text):
    chats = map(json.loads, text.splitlines())
    return {chat["id"]: [one["content"] for one in chat["messages"] + chat["branches"]] for chat in chats}


def imported_again(file, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("GRICE_HOME", str(file.with_name("new")))
        records("chats", "import", file)
        result = run("chats", "export", "--all", "--json")
    assert result.exit_code == 0
    return contents(result.stdout)


@pytest.mark.parametrize(
    "change",
    [
        """messages SET attachments = '[{"name": "list", "text": "oats'""",
        """messages SET attachments = '[{"name": "list", "text": ["oats"]}]'""",
        """messages SET stats = '{"left_out": "x"}'""",
        """messages SET notes = '{"moves": [{}]}'""",
        """messages SET translation = '{"language": "de", "text": 7}'""",
        "messages SET role = 'us', act = 'musing', created = 1e300, rating = 'good'",
        f"messages SET content = content || {NOT_UTF8}",
        "messages SET content = CAST(content AS BLOB), model = x'ff', finish_reason = 3",
        "messages SET parent_id = 'gone'",
        "messages SET parent_id = id",
        f"chats SET title = title || {NOT_UTF8}, system_prompt = x'ff', created = 'noon', updated = 'dusk'",
        "chats SET leaf_id = 'gone'",
    ],
)
def test_a_damaged_chat_is_named_and_its_text_is_exported_with_the_rest(settings, tmp_path, monkeypatch, change):
    ids = fill(settings.database)
    whole = contents(run("chats", "export", "--all", "--json").stdout)
    spoil(settings.database, f"UPDATE {change} WHERE {'id' if change.startswith('chats') else 'chat_id'} = ?", ids[1])
    result = run("chats", "export", "--all", "--output", file := tmp_path / "all.jsonl")
    assert result.exit_code == 1
    assert [one for one in ids if one in result.stderr] == [ids[1]]
    assert contents(file.read_text().replace("\ufffd", "")) == whole
    assert all("oats" in line for line in file.read_text().splitlines())
    assert imported_again(file, monkeypatch) == contents(file.read_text())
    assert len(records("chats", "list")) == len(records("chats", "search", "answer")) == 3
    some, shown = run("chats", "export", ids[1], ids[2]), run("chats", "show", ids[1])
    assert (some.exit_code, shown.exit_code) == (1, 1)
    assert "answer 2b" in some.stdout
    assert "answer 1b" in shown.stdout
    with Store(settings.database) as store, pytest.raises(GriceError, match=f"damaged in .*chats delete {ids[1]}"):
        Conversation.open(store, ids[1])
    records("chats", "delete", ids[1])
    assert len(records("chats", "export", "--all")) == 2


def test_a_chat_with_no_message_left_is_named_and_left_out(settings):
    ids = fill(settings.database)
    spoil(settings.database, "DELETE FROM messages WHERE chat_id = ?", ids[0])
    result = run("chats", "export", "--all", "--json")
    assert (result.exit_code, list(contents(result.stdout))) == (1, ids[1:])
    assert f"{ids[0]} (“question 0a.”)" in result.stderr


@pytest.mark.parametrize("change", [f"chats SET id = id || {NOT_UTF8}", "messages SET chat_id = 'gone'"])
def test_messages_that_have_lost_their_chat_are_exported_too(settings, change):
    fill(settings.database)
    spoil(settings.database, f"UPDATE {change} WHERE number = 1")
    result = run("chats", "export", "--all", "--json")
    assert (result.exit_code, sum(map(len, contents(result.stdout).values()))) == (1, 12)


@given(st.lists(st.integers(-2, 5), min_size=6, max_size=6))
def test_any_links_are_mended_into_a_tree_of_all_the_messages(parents):
    with Store() as store:
        chat = Conversation(store)
        for _ in range(3):
            chat.send(Draft("Hello"))
        ids = [message.id for message in chat.tree]
        for message_id, parent in zip(ids, parents, strict=True):
            store._run("UPDATE messages SET parent_id = ? WHERE id = ?", [*ids, "gone", None][parent], message_id)
        stored = store.read(chat.chat.id)
    assert [message.id for message in stored.messages] == ids
    assert all(one.parent_id in (None, *ids[:place]) for place, one in enumerate(stored.messages))
    assert stored.damaged == any(parent == -2 or parent >= place for place, parent in enumerate(parents))


def zero_page(data, page):
    return data[: page * PAGE] + bytes(PAGE) + data[(page + 1) * PAGE :]


def root_of(path, name):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT rootpage - 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone()[0]


def as_version_3(path):
    for statement in (
        "DROP TABLE reasoning",
        "DROP TABLE draft_texts",
        "ALTER TABLE drafts ADD COLUMN text",
        "PRAGMA user_version = 3",
    ):
        spoil(path, statement)


@pytest.mark.parametrize("version", [3, max(database.MIGRATIONS)])
@pytest.mark.parametrize("lost", ["a page of messages", "the end", "chats", "sqlite_autoindex_messages_1"])
def test_damaged_pages_cost_only_the_messages_on_them(settings, tmp_path, monkeypatch, lost, version):
    ids = fill(settings.database, 20, " and so on" * 30)
    whole = contents(run("chats", "export", "--all", "--json").stdout)
    if version == 3:
        as_version_3(settings.database)
    data = settings.database.read_bytes()
    if lost == "the end":
        data = data[: data.rindex(b"answer 17b.[]") // PAGE * PAGE]
    elif lost == "a page of messages":
        data = zero_page(data, data.rindex(b"answer 10b.[]") // PAGE)
    else:
        data = zero_page(data, root_of(settings.database, lost))
    settings.database.write_bytes(data)
    result = run("chats", "export", "--all", "--output", file := tmp_path / "all.jsonl")
    assert result.exit_code == 1
    assert "chats.db is damaged" in result.stderr
    saved = imported_again(file, monkeypatch)
    assert saved == contents(file.read_text())
    on_disk = {text for texts in whole.values() for text in texts if text.encode() + b"[" in data}
    assert {text for texts in saved.values() for text in texts} == on_disk
    assert len(on_disk) > 50
    assert all(one in result.stderr for one in ids if saved.get(one) != whole[one])
    assert len(run("chats", "list").stdout.splitlines()) == 20
    assert ids[3] in run("chats", "search", "answer 3b").stdout


def test_a_message_keeps_its_words_when_a_page_of_its_file_is_lost(settings):
    with Store(settings.database) as store:
        Conversation(store).send(Draft("What is in it?", (Attachment("log", "A" * 20_000 + "MIDDLE" + "Z" * 20_000),)))
    data = settings.database.read_bytes()
    settings.database.write_bytes(zero_page(data, data.index(b"MIDDLE") // PAGE))
    result = run("chats", "export", "--all", "--json")
    assert (result.exit_code, *contents(result.stdout).values()) == (1, ["What is in it?", ""])


def test_a_damaged_search_index_stops_no_search(settings):
    ids = fill(settings.database)
    settings.database.write_bytes(zero_page(settings.database.read_bytes(), root_of(settings.database, "search_data")))
    result = run("chats", "search", "answer 1b")
    assert (result.exit_code, result.stdout.split()[0]) == (1, ids[1])
    assert len(run("chats", "export", "--all", "--json").stdout.splitlines()) == 3


def test_a_file_that_is_no_database_gives_no_export(settings, tmp_path):
    settings.home.mkdir()
    settings.database.write_text("not a database " * 500)
    assert "chats.db is damaged" in failure("chats", "export", "--all", "--output", tmp_path / "all.md")
    assert not (tmp_path / "all.md").exists()
