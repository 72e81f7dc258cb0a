"""Tools in the app: their list, approval, and the line for a call."""

import pytest

from chatbot import load_settings
from tests.support.driver import driving
from tests.support.tools import add_server, ran

CALL = '<tool_call>{"name": "town__weather", "arguments": {"city": "Oslo\\u202e"}}</tool_call>'


@pytest.fixture
def app(settings, backend, tmp_path):
    add_server(settings, tmp_path)
    backend.replies = [CALL, "It is sleeting."]
    return driving(load_settings(), backend)


async def test_a_call_waits_for_approval_and_shows_as_a_folded_line(app, tmp_path, capfd):
    async with app as user:
        await user.enter("Weather?")
        await user.sees("Run town__weather with these arguments?", '"city": "Oslo\\u202e"')
        assert ran(tmp_path) == []
        await user.click("always for this tool")
        await user.sees("▸ town__weather · city: Oslo", "It is sleeting.")
        assert "3 degrees" not in user.screen
        await user.click("▸ town__weather")
        await user.sees("3 degrees. [/b]")
        assert "\x1b" not in user.screen
        await user.enter("/tools")
        await user.sees("calculator (built in, by rule)", "town__weather (allowed)", "town__die (asks first)")
    assert "noisily" not in capfd.readouterr().err


async def test_typing_on_approves_nothing_and_escape_refuses(app, tmp_path, monkeypatch):
    monkeypatch.setattr("tui.screens.approve.QUIET_S", 600)
    async with app as user:
        await user.enter("Weather?")
        await user.sees("Run town__weather")
        await user.press(*"any", "enter", "escape")
        await user.sees("town__weather · refused", "I did not run")
    assert ran(tmp_path) == []


async def test_a_key_approves_after_a_pause(app, tmp_path, monkeypatch):
    monkeypatch.setattr("tui.screens.approve.QUIET_S", 0)
    async with app as user:
        await user.enter("Weather?")
        await user.sees("Run town__weather")
        await user.press("y")
        await user.sees("It is sleeting.")
    assert (len(ran(tmp_path)), load_settings().mcp["town"].allow) == (1, ())
