"""A full disk and damaged values: the app says so, and goes on."""

import sqlite3
from contextlib import closing, contextmanager

import pytest

from chatbot import Draft
from tests.support.driver import driving
from tests.support.scripted import ask, files_holding


def damage(settings, sql):
    with closing(sqlite3.connect(settings.database)) as database, database:
        database.execute(sql)


@contextmanager
def full_disk(store):
    """No write that needs another page succeeds."""
    store._run("PRAGMA max_page_count = 1")
    yield
    store._run("PRAGMA max_page_count = 1000000")


async def test_a_full_disk_is_told_of_each_time_and_costs_no_text(app):
    text = "word " * 10_000
    async with app() as user:
        for _ in range(2):
            with full_disk(user.chat.store):
                await user.paste(text)
                await user.sees("The draft is not saved")
                await user.press("enter")
                await user.until(lambda: "Cannot write" in user.screen and "The draft" not in user.screen)
                assert user.draft == text
            await user.press("backspace")
        await user.ask("hello")
        assert user.saved == ["hello", "Re: hello"]


@pytest.mark.parametrize("sql", ["UPDATE chats SET leaf_id = 'gone'", "UPDATE chats SET updated = 'x'"])
async def test_a_damaged_chat_is_listed_and_told_of(settings, backend, conversation, sql):
    ask(conversation, backend, "An old chat")
    damage(settings, sql)
    async with driving(settings, backend, size=(200, 30)) as user:
        await user.press("ctrl+o")
        await user.click("An old chat")
        await user.sees("is damaged")
        await user.press("ctrl+n")
        await user.ask("new")
        assert user.saved[-1] == "Re: new"


async def test_a_damaged_draft_does_not_let_a_private_one_onto_the_disk(app, settings, store):
    async with app() as user:
        await user.enter("/private")
        await user.type("locker code")
        store.save_draft("", Draft("unsent"))
        damage(settings, "UPDATE drafts SET attachments = '['")
        await user.press("ctrl+n")
        await user.sees("draft is damaged")
    assert files_holding(settings.home, "locker") == []


async def test_an_edit_of_a_message_that_is_gone_can_be_left(app, backend, conversation):
    ask(conversation, backend, "old")
    conversation.save_draft(Draft("changed", edit_of="gone"))
    async with app(resume=True) as user:
        await user.press("escape", "y")
        assert user.draft == ""


async def test_a_path_that_cannot_be_one(settings, backend):
    async with driving(settings, backend) as user:
        await user.paste("/attach a\0/b")
        await user.press("enter")
        await user.sees("null byte")
