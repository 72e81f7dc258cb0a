"""A thinking model's reasoning in the app."""

from chatbot.backends.protocol import Reasoning
from tests.support.scripted import HOLD

THOUGHT = "Perhaps:\n```py\nwrong()\n```"
ANSWER = "```py\nright()\n```"


async def test_reasoning_is_folded_and_is_no_part_of_the_reply(app, backend):
    backend.replies = [[Reasoning(THOUGHT), HOLD, ANSWER]]
    async with app() as user:
        await user.enter("Which?")
        await user.sees("▸ thinking…")
        assert "wrong" not in user.screen
        await user.click("thinking…")
        await user.sees("wrong()")
        backend.release.set()
        await user.settled()
        await user.sees("▾ thought · 4 words", "right()")
        assert "copy 2" not in user.screen
        await user.press("up", "1")
        assert user.app.clipboard == "right()"
        await user.press("c", "space")
        assert user.app.clipboard == ANSWER
        await user.until(lambda: "wrong" not in user.screen)


async def test_thinking_with_no_answer_shows_its_failure(app, backend):
    backend.replies = [[Reasoning(THOUGHT)]]
    async with app() as user:
        await user.ask("Which?")
        await user.sees("▸ thought", user.chat.conversation.messages[-1].error[:40], "retry")
