"""Replies as they stream, and what can be done with them."""

import threading

import pytest

from chatbot import Conversation, GriceError
from chatbot.messages import Move, ReplyNotes
from chatbot.progress import Progress
from tests.support.driver import driving
from tests.support.scripted import AWKWARD, ESCAPES, HOLD, ScriptedBackend, ask


@pytest.mark.parametrize("size", [(80, 24), (200, 60), (40, 12)])
async def test_a_reply_streams_as_markdown(app, backend, size):
    backend.replies = [["**Bold** start", HOLD, "\n\n- and an end"]]
    async with app(size=size) as user:
        await user.enter("hello")
        await user.sees("Bold start", "writing…")
        backend.release.set()
        await user.sees("• and an end", "/4,096")


async def test_markup_is_shown_as_typed_everywhere(app, backend):
    backend.replies = [AWKWARD, [GriceError("oops " + AWKWARD)]]
    async with app(size=(200, 60)) as user:
        await user.ask(AWKWARD)
        await user.until(lambda: user.screen.count(AWKWARD) == 3)  # title, message and reply
        await user.ask("again")
        await user.sees("oops " + AWKWARD)
        await user.enter("/theme " + AWKWARD)
        await user.sees("called " + AWKWARD)
        await user.enter("/chats [/INST]")
        await user.until(lambda: sum("see [/INST] and" in line[:34] for line in user.screen.splitlines()[1:]) == 2)
        await user.press("ctrl+d")
        await user.sees(f"Delete “{AWKWARD}”")


async def test_escape_sequences_never_reach_the_screen(app, backend, tmp_path):
    (tmp_path / "a\x1b[2J.txt").write_text(ESCAPES)
    backend.name, backend.replies = "m\x1b[2J", [f"{ESCAPES}\n```\x1b[2J\n{ESCAPES}\n```\n[a](b\x1b) &#27;"]
    async with app(size=(200, 60)) as user:
        user.chat.action_command(f"attach {tmp_path}/a\x1b[2J.txt")
        await user.paste(ESCAPES)
        await user.ask("")
        await user.sees("before ␛[2J␛]0;owned␇", "&#27;")
        assert not {"\x1b", "\x07", "\x9b"} & set(user.screen)


async def test_escape_stops_and_the_next_prompt_is_valid(app, backend):
    backend.replies = [["1, 2,", HOLD, " 3"]]
    async with app() as user:
        await user.enter("Count to 5000")
        await user.sees("1, 2,")
        await user.press("escape")
        await user.sees("stopped · continue")
        await user.ask("Shorter")
        assert [message.content for message in backend.requests[1].messages] == ["Count to 5000", "1, 2,", "Shorter"]


async def test_messages_sent_during_a_reply_are_saved_at_once_and_answered_in_order(app, backend):
    backend.replies = [["First", HOLD, " done"]]
    async with app() as user:
        for text in ("one", "two", "three"):
            await user.enter(text)
        await user.sees("queued")
        assert user.saved == ["one", "First", "two", "", "three", ""]
        backend.release.set()
        await user.settled()
        assert user.saved == ["one", "First done", "two", "Re: two", "three", "Re: three"]
        assert backend.requests[1].messages[1].content == "First done"


async def test_a_cut_reply_is_marked_and_can_be_continued(app, backend):
    backend.replies = [[""] * 1023 + ["Once upon", " lost"], " a time"]
    async with app() as user:
        await user.ask("story")
        await user.sees("cut at the token limit")
        await user.click("continue")
        await user.sees("Once upon a time")
        await user.until(lambda: "cut at" not in user.screen)


async def test_the_turns_that_the_model_no_longer_sees_are_shown(settings):
    async with driving(settings, ScriptedBackend(context_size=256), size=(100, 60)) as user:
        await user.ask("My cat is Miso")
        while not user.chat.conversation.context_use.left_out:
            await user.ask("so " * 20)
        left_out = user.chat.conversation.context_use.left_out
        await user.sees(f"no longer sees the {left_out} messages above", f"{left_out} left out")
        unseen = [view.message.content for view in user.chat.transcript.views if view.has_class("unseen")]
        assert (unseen[0], len(unseen)) == ("My cat is Miso", left_out)


async def test_an_old_turn_is_edited_and_both_branches_stay_reachable(app):
    async with app() as user:
        await user.ask("Lisbon")
        await user.ask("Weather?")
        await user.type("unsent")
        await user.press("up", "up", "up", "up", "e", "ctrl+u")
        await user.ask("Porto")
        await user.sees("Re: Porto", "2/2")
        assert "Weather?" not in user.screen
        assert user.draft == "unsent"
        await user.press("up", "up", "left")
        await user.sees("Re: Lisbon", "Re: Weather?", "1/2")
        await user.press("right")
        await user.sees("Re: Porto")


async def test_retry_rate_and_branch(app, backend):
    backend.replies = ["First try", "Second try"]
    async with app() as user:
        await user.ask("one")
        await user.press("ctrl+r")
        await user.sees("Second try", "2/2", "retry")
        await user.enter("/previous")
        await user.enter("/bad")
        await user.sees("First try", "▼ bad")
        await user.ask("two")
        await user.press("up", "up", "up", "b")
        await user.ask("other")
        assert user.saved == ["one", "First try", "other", "Re: other"]
        conversation = user.chat.conversation
        assert [m.content for m in conversation.store.messages(conversation.chat.id) if m.rating == -1] == ["First try"]
        await user.enter("/next")
        await user.sees("Re: two")


async def test_a_reply_or_a_code_block_is_copied_exactly(app, backend):
    backend.replies = [reply := "Try:\n\n1. this\n   ```py\n   if x:\n       y = 'naïve 東京'\n   ```\n\n```\ntwo\n```"]
    async with app() as user:
        await user.ask("code")
        await user.press("ctrl+t")
        assert user.app.clipboard == reply
        await user.press("up", "1")
        assert user.app.clipboard == "if x:\n    y = 'naïve 東京'"
        await user.click("copy 2")
        await user.until(lambda: user.app.clipboard == "two")


async def test_a_json_reply_is_copied_as_the_code_block_that_it_is_shown_as(app, backend, conversation):
    backend.replies = ['["fig"]']
    conversation.update(ask(conversation, backend, "fruit").id, notes=ReplyNotes((Move("form", "As JSON."),)))
    async with app(resume=True) as user:
        await user.sees("copy 1")
        await user.press("up", "1")
        assert user.app.clipboard == '["fig"]'


async def test_the_screen_works_while_the_model_loads(settings, backend):
    loaded = threading.Event()

    def prepare(settings, report):
        report(Progress("Downloading", 10**9, 2 * 10**9))
        loaded.wait(30)
        return lambda: backend

    async with driving(settings, prepare=prepare) as user:
        await user.sees("Downloading", "50% of 2.0 GB")
        await user.enter("early")
        await user.sees("waiting for the model")
        assert user.saved == ["early", ""]
        loaded.set()
        await user.sees("Re: early")


async def test_switching_model_within_a_chat_and_a_switch_that_fails(settings):
    backends = {settings.model: ScriptedBackend("first"), "second": ScriptedBackend("second")}

    def prepare(settings, report):
        if settings.model not in backends:
            raise GriceError("Unknown model.")
        return lambda: backends[settings.model]

    async with driving(settings, prepare=prepare) as user:
        await user.ask("one")
        await user.enter("/model typo")
        await user.sees("Unknown model.", "● first")
        await user.enter("/model second")
        await user.ask("two")
        assert [message.model for message in user.chat.conversation.messages[1::2]] == ["first", "second"]
        assert len(backends["second"].requests[0].messages) == 3
        assert backends[settings.model].closed


async def test_an_adapter_is_switched_on_and_off(settings, tmp_path):
    (tmp_path / "adapter_config.json").write_text('{"base_model_name_or_path": "some/base"}')
    (tmp_path / "adapter_model.safetensors").touch()

    def prepare(settings, report):
        return lambda: ScriptedBackend(settings.model + " adapted" * bool(settings.adapter))

    async with driving(settings, prepare=prepare) as user:
        await user.enter("/adapter on")
        await user.sees("No adapter has been chosen")
        for typed, name in ((tmp_path, "some/base adapted"), ("off", "some/base"), ("on", "some/base adapted")):
            await user.enter(f"/adapter {typed}")
            await user.until(lambda name=name: user.chat.model.name == name and not user.chat.model.loading)
            await user.ask("hello")
            assert user.chat.conversation.messages[-1].model == name


async def test_retry_loads_a_model_that_failed_to_load(settings, backend):
    network = []

    def prepare(settings, report):
        if not network:
            raise GriceError("No network.")
        return lambda: backend

    async with driving(settings, prepare=prepare) as user:
        await user.ask("hello")
        await user.sees("No network. · retry")
        network.append("back")
        await user.press("ctrl+r")
        await user.sees("Re: hello")


async def test_a_long_chat_opens_at_its_end_and_reads_back_to_its_start(app, store, backend):
    conversation = Conversation(store)
    for number in range(30):
        ask(conversation, backend, f"question {number}.")
    async with app(resume=True) as user:
        await user.sees("Re: question 29.")
        assert len(user.chat.transcript.views) < 25
        for _ in range(30):
            await user.press("pageup")
        await user.sees("Re: question 0.")


async def test_copy_and_retry_leave_an_earlier_reply_streaming(app, backend):
    backend.replies = [["First", HOLD, " done"]]
    async with app() as user:
        await user.enter("one")
        await user.sees("First")
        await user.enter("two")
        await user.press("ctrl+t", "ctrl+r", "up", "escape")
        backend.release.set()
        await user.settled()
        assert (user.app.clipboard, user.saved) == ("First", ["one", "First done", "two", "Re: two"])


async def test_a_key_for_a_message_of_a_chat_just_left_does_nothing(app):
    async with app() as user:
        await user.ask("hello")
        view = user.chat.transcript.views[-1]
        await user.press("ctrl+n")
        user.chat.post_message(view.Commanded("good", view.message))
        await user.ask("still here")
        assert user.saved == ["still here", "Re: still here"]
