"""The chat list, private chats, and the app's other screens."""

from chatbot import load_settings
from tests.support.scripted import HOLD, ask, files_holding
from tui.commands.registry import COMMANDS


async def test_search_open_rename_and_delete(app, settings):
    async with app() as user:
        await user.ask("locker code 4417")
        await user.press("ctrl+n")
        await user.ask("about dogs")
        await user.press("ctrl+o")
        await user.sees("locker code", "about dogs")
        await user.enter("4417")
        await user.sees("Re: locker code 4417")
        await user.press("ctrl+o", "ctrl+r")
        await user.enter("Gym")
        await user.until(lambda: "Gym" in user.screen.splitlines()[0])
        await user.press("ctrl+d", "n")
        assert len(user.chat.store.recent()) == 2
        await user.press("ctrl+d", "y")
        await user.sees("New chat")
        await user.until(lambda: not files_holding(settings.home, "locker code 4417"))
        assert [summary.chat.title for summary in user.chat.store.recent()] == ["about dogs"]


async def test_a_private_chat_touches_no_disk(app, settings, tmp_path):
    async with app(private=True) as user:
        await user.ask("locker code 4417")
        await user.sees("private: not saved")
    assert not settings.home.exists()
    async with app() as user:
        await user.enter("/private")
        await user.ask("locker code 4417")
        await user.type("locker code 4417")
        await user.press("ctrl+n")
        await user.enter("/chats locker")
        await user.press("enter")
        await user.sees("Re: locker code 4417")
        assert files_holding(tmp_path, "locker") == []
    assert files_holding(tmp_path, "locker") == []


async def test_a_reply_goes_on_while_another_chat_is_open(app, backend):
    backend.replies = [["Slow", HOLD, " reply"]]
    async with app() as user:
        await user.enter("first")
        await user.sees("Slow")
        await user.press("ctrl+n", "ctrl+o", "enter")
        await user.sees("Slow", "writing…")
        backend.release.set()
        await user.sees("Slow reply")


async def test_deleting_a_chat_in_mid_reply_does_not_bring_it_back(app, backend, settings):
    backend.replies = [["zebra", HOLD, " crossing"]]
    async with app() as user:
        await user.enter("first")
        await user.sees("zebra")
        await user.enter("/delete")
        await user.press("y")
        await user.until(lambda: not user.chat.store.recent())
        await user.ask("next")
    assert files_holding(settings.home, "zebra") == []


async def test_export_never_overwrites(app, tmp_path):
    async with app() as user:
        await user.ask("hello")
        for _ in range(2):
            await user.enter(f"/export {tmp_path}/chat.md")
        await user.sees("already exists")
    assert "Re: hello" in (tmp_path / "chat.md").read_text()


async def test_the_palette_asks_for_an_argument_and_the_theme_is_kept(app):
    async with app() as user:
        await user.ask("hello")
        await user.press("ctrl+p")
        await user.type("theme")
        await user.until(lambda: "Change the colours" in user.screen and "Start a new chat" not in user.screen)
        await user.press("enter")
        await user.sees("grice-light")
        await user.enter("grice-l")
        await user.until(lambda: load_settings().theme == "grice-light")


async def test_help_lists_every_command(app):
    async with app(size=(100, 110)) as user:
        await user.press("f1")
        await user.sees("ctrl+j", "chat] Summarize", *(f"/{name}" for name in COMMANDS))


async def test_the_side_panel_follows_the_selection(app):
    async with app() as user:
        await user.ask("hello")
        await user.press("f2")
        await user.sees("The reply", "the whole chat")
        await user.press("up", "up")
        await user.until(lambda: "Your message" in user.screen and "The reply" not in user.screen)


async def test_no_command_upsets_an_empty_chat(app):
    async with app() as user:
        for name in COMMANDS.keys() - {"quit"}:
            user.chat.action_command(name)
            await user.press("escape")
        await user.ask("still here")
        assert user.chat.conversation.messages[-1].content == "Re: still here"


async def test_leaving_a_private_chat_is_never_silent(app):
    async with app() as user:
        await user.enter("/private")
        await user.ask("locker code 4417")
        await user.enter("/delete")
        await user.press("y")
        await user.sees("New chat", "private: not saved")
        await user.press("ctrl+n")
        await user.sees("will be saved")


async def test_a_taller_window_fills_with_earlier_messages(app, backend, conversation):
    for number in range(30):
        ask(conversation, backend, f"question {number}")
    async with app(resume=True) as user:
        await user.sees("Re: question 29")
        await user.pilot.resize_terminal(200, 100)
        await user.sees("Re: question 16", "Search chats")
