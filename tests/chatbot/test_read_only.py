"""Chats in a folder that cannot be written, such as a backup, can still be read."""

import json
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from chatbot import Conversation, Draft, Store
from chatbot.audit.conversations import stored_transcripts
from tests.support.command import failure, records, run

RELEASED = Path(__file__).parents[1] / "releases/0.1.0"
NOBODY = 65534


@pytest.fixture
def backup(monkeypatch):
    """Outside pytest's folder, which only its owner can enter."""
    with tempfile.TemporaryDirectory(" #1?") as name:
        monkeypatch.setenv("GRICE_HOME", name)
        yield Path(name)


@contextmanager
def unwritable(folder, folder_mode=0o555, file_mode=0o444):
    """Root may write anywhere, so it becomes another user meanwhile. Nothing there is to change."""

    def files():
        return {
            file.name: file.name.endswith("-shm") or file.read_bytes() for file in folder.iterdir()
        }  # -shm is locks

    before = files()
    for file in folder.iterdir():
        file.chmod(file_mode)
    folder.chmod(folder_mode)
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        with pytest.raises(PermissionError):
            (folder / ("chats.db" if file_mode == 0o444 else "new")).open("ab")
        yield
    finally:
        os.seteuid(user)
        folder.chmod(0o700)
    assert files() == before


@pytest.mark.parametrize("modes", [(0o555, 0o444), (0o555, 0o666), (0o777, 0o444)], ids=["all", "folder", "files"])
@pytest.mark.parametrize("beside", [(), ("-wal",), ("-wal", "-shm")], ids=["closed", "log", "log and index"])
def test_chats_are_read_whole_and_a_write_is_refused(settings, backup, modes, beside):
    with Store(settings.database) as store:
        Conversation(store).send(Draft("An old question"))
    with Store(settings.database) as store:
        (chat := Conversation(store)).send(Draft("Quinces, in the log alone"))
        again = chat.retry(chat.messages[-1])
        for ending in beside and ("", *beside):  # as a kill leaves them
            shutil.copy(f"{settings.database}{ending}", backup)
    if not beside:
        shutil.copy(settings.database, backup)
    assert (b"Quinces" in (backup / "chats.db").read_bytes()) == (not beside)
    with unwritable(backup, *modes):
        assert len(records("chats", "list")) == len(records("chats", "export", "--all")) == 2
        assert [found["id"] for found in records("chats", "search", "quince")] == [chat.chat.id]
        assert "in the log alone" in run("chats", "show", chat.chat.id).stdout
        assert "read-only" in failure("chats", "delete", chat.chat.id)
        with Store(backup / "chats.db") as store:
            assert next(stored_transcripts(store, [chat.chat])).messages == list(chat.tree)
            assert Conversation.open(store, chat.chat.id).switch(again, 1).id != again.id


def test_a_released_database_is_read_without_being_migrated(backup):
    shutil.copy(RELEASED / "home/chats.db", backup)
    expected = json.loads((RELEASED / "expected.json").read_text())["chats"]
    with unwritable(backup):
        assert records("chats", "export", "--all") == expected
        (found,) = records("chats", "search", "東京")
        assert "read-only" in failure("chats", "delete", found["id"])
        assert "Cannot write in" in failure("chats", "export", "--all", "--output", backup / "all.md")
        with Store(backup / "chats.db") as store:
            assert Conversation.open(store, found["id"]).draft.text == "And yeast"
