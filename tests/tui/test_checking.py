"""Moves, repair and verify in the app."""

from dataclasses import replace

import pytest

from chatbot import Conversation
from tests.support.scripted import HOLD, ScriptedAnalyzer

FIRST = "The tower was built in 1901."


@pytest.fixture
def settings(settings):
    return replace(settings, plain=False)


async def test_the_panel_says_which_moves_were_made_and_why(app):
    async with app(analyze=ScriptedAnalyzer, size=(120, 40)) as user:
        await user.ask("What is 6 * 7?")
        await user.press("f2")
        await user.sees("6 × 7 is 42.", "» sum", "Computed exactly")


@pytest.mark.parametrize(("key", "shown", "pick"), [("1", FIRST, -1), ("2", "Old [/b].", 1), ("escape", FIRST, 0)])
async def test_one_key_shows_a_repair_beside_its_original(app, backend, store, key, shown, pick):
    backend.replies += [FIRST, "Old [/b]."]
    async with app(analyze=ScriptedAnalyzer) as user:
        await user.ask("Describe the tower.")
        await user.press("f3")
        await user.sees("Quantity was weakest", "Old [/b].")
        await user.settled()
        assert any(FIRST in line and "Old [/b]." in line for line in user.screen.splitlines())
        await user.press(key)
        await user.until(lambda: user.saved[-1] == shown and "1 original" not in user.screen)
        tree = Conversation.open(store, user.chat.conversation.chat.id).tree
        assert [tree[one].pick for one in tree.siblings(user.chat.conversation.messages[-1])] == [0, pick]


async def test_leaving_an_unfinished_repair_stops_it(app, backend):
    backend.replies += [FIRST, ["Old", HOLD]]
    async with app(analyze=ScriptedAnalyzer) as user:
        await user.ask("Describe the tower.")
        await user.press("f3")
        await user.sees("Quantity was weakest")
        await user.press("2", "escape")
        await user.settled()
        assert user.saved[-1] == FIRST


async def test_verify_marks_a_claim_that_changes(app, backend):
    backend.replies += [FIRST, *(FIRST.replace("1901", year) for year in ("1850", "1889", "1923"))]
    async with app(analyze=ScriptedAnalyzer) as user:
        await user.ask("Describe the tower.")
        await user.enter("/verify")
        await user.sees(f"? {FIRST}", "0 of 1 claim held")
