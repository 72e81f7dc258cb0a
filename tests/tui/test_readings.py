"""The pragmatics layer in the app and in `grice ask`."""

import threading
from contextlib import closing
from dataclasses import replace

import pytest

from chatbot import Conversation, GriceError
from chatbot.chat.remote_analyzer import RemoteAnalyzer
from chatbot.progress import unreported
from pragmatics import DialogueAct, Finding, Maxim, Maxims, Role, Turn, Utterance
from tests.support.command import records
from tests.support.scripted import HOLD, ScriptedAnalyzer, ask
from tui.render.readings import sure_finding


@pytest.fixture
def settings(settings):
    return replace(settings, plain=False)


async def test_a_reply_gets_one_line_with_a_sure_finding_and_no_meters(app):
    async with app(analyze=ScriptedAnalyzer) as user:
        await user.ask("Capital of Peru")
        await user.sees("question · fact?", "! Padding [/b] here")
        assert user.screen.count("━") == 10  # the bar of the context


@pytest.mark.parametrize("maxim", [Maxim(0.7, (Finding(0, 1, "Padding."),)), Maxim(0.1), Maxim(None)])
def test_a_slight_fault_or_a_low_score_alone_is_not_shown_under_a_reply(maxim):
    assert not sure_finding(Turn(Role.ASSISTANT, "x", maxims=Maxims(maxim, maxim, maxim, maxim)))


async def test_analysis_waits_for_the_replys_first_token(app, backend):
    backend.replies.append([HOLD, "Lima."])
    async with app(analyze=ScriptedAnalyzer) as user:
        await user.enter("Capital of Peru")
        await user.sees("reading…")
        await user.pilot.pause(0.3)
        assert "question · fact?" not in user.screen
        backend.release.set()
        await user.sees("question · fact?")


async def test_the_labels_on_screen_come_before_all_else(app, backend, conversation):
    analyzed, release = [], threading.Event()

    class Slow(ScriptedAnalyzer):
        def analyze_last(self, messages):
            release.wait(30)
            analyzed.append(messages[-1].content)
            return super().analyze_last(messages)

    for number in range(30):
        ask(conversation, backend, f"question {number}.")
    async with app(analyze=Slow, resume=True) as user:
        await user.until(lambda: user.chat.model.backend and user.chat.analyst.busy)
        await user.enter("/find question 7.")
        await user.sees("Re: question 7.")
        await user.press("escape")
        await user.type("a draft ")
        assert not any(prompt[-1].content == "a draft " for prompt in backend.warmed)
        release.set()
        await user.until(lambda: backend.warmed and backend.warmed[-1][-1].content == "a draft ")
        await user.sees("question · fact?", "! Padding")
        assert all(abs(int(text.split()[-1][:-1]) - 7) < 4 for text in analyzed[1:4])
        assert len(analyzed) < 14


async def test_the_panel_gives_each_findings_reason(app):
    async with app(analyze=ScriptedAnalyzer, size=(120, 40)) as user:
        await user.ask("Capital of Peru")
        await user.click("! Padding")
        await user.sees("Padding [/b] here.", "Quantity ━", "0.30", "unverified")
        assert "Search chats" not in user.screen


async def test_one_key_corrects_a_label_and_the_correction_is_stored(app, store):
    async with app(analyze=ScriptedAnalyzer) as user:
        await user.ask("Capital of Peru")
        await user.press("up", "up", "a")
        await user.enter("request")
        await user.sees("request ✓ · fact?")
        chat = user.chat.conversation.chat.id
    assert Conversation.open(store, chat).messages[0].act == "request"
    assert records("chats", "show", chat)[0]["messages"][0]["act"] == "request"


async def test_the_chat_goes_on_when_the_layer_cannot_start(app):
    def offline(report):
        raise GriceError("There is no network.")

    async with app(analyze=offline) as user:
        await user.sees("There is no network.")
        await user.ask("Hello")
        assert len(user.saved) == 2


@pytest.mark.slow
def test_the_helper_process_gives_whole_results_and_reports_its_end():
    said = [Utterance(Role.USER, "Why did you stop? What is 2 + 2?"), Utterance(Role.ASSISTANT, "2 + 2 = 5.")]
    with closing(RemoteAnalyzer(unreported)) as analyzer:
        assert analyzer.support([("It is shut.", "It is open.")])[0]["contradicted"] > 0.5
        asked, replied = analyzer.analyze_last(said[:1]), analyzer.analyze_last(said)
    assert asked.act is DialogueAct.QUESTION
    assert asked.presuppositions[0].statement
    assert replied.maxims.quality.findings == (Finding(0, 9, "Wrong arithmetic: 2 + 2 is 4.", kind="arithmetic"),)
    with pytest.raises(GriceError, match="stopped"):
        analyzer.analyze_last(said)


def test_ask_scores_its_reply_unless_plain(endpoint, monkeypatch):
    monkeypatch.delenv("GRICE_PLAIN")
    (scored,), (plain,) = records("ask", "Name a fruit."), records("ask", "--plain", "Name a fruit.")
    assert list(scored["maxims"]) == ["quantity", "quality", "relation", "manner"]
    assert 0 <= scored["cooperation"] <= 1
    assert (plain["maxims"], plain["cooperation"]) == (None, None)
