"""Summaries, translations and other languages in the app."""

import asyncio
import threading
from dataclasses import replace

import pytest

from chatbot.progress import Progress
from tests.support.documents import ARTICLE, pdf
from tests.support.scripted import ScriptedAnalyzer


@pytest.fixture
def settings(settings, monkeypatch):
    monkeypatch.setattr("chatbot.translation.routes.Router._can_have", lambda self, name, last: "t5" in name)
    return replace(settings, plain=False)


async def test_a_pdf_is_summarized(app, tmp_path):
    (tmp_path / "news.pdf").write_bytes(pdf(*[ARTICLE.splitlines()] * 60))
    async with app(analyze=ScriptedAnalyzer) as user:
        await user.enter(f"/summarize {tmp_path}/news.pdf")
        await user.sees("The town council voted", "Extractive")


async def test_a_text_of_several_lines_is_translated_and_survives_a_mistake(app):
    async with app(analyze=ScriptedAnalyzer) as user:
        user.chat.editor.composer.paste("/translate Klingon The house is red.\nIt is late.")
        await user.press("enter")
        await user.sees("no language called Klingon")
        assert user.chat.editor.draft.text.endswith("It is late.")
        user.chat.editor.load(replace(user.chat.editor.draft, text="/translate de The house is red.\nIt is late."))
        await user.press("enter")
        await user.sees("Das Haus ist rot.", "spät", "by t5-small")


async def test_the_english_original_is_a_key_away(app, backend):
    backend.replies += ["Describe the house.", "The house is red."]
    async with app(analyze=ScriptedAnalyzer) as user:
        await user.enter("/language de")
        await user.enter("Beschreibe bitte das Haus.")
        await user.sees("German", "Das Haus ist rot.")
        await user.press("f4")
        await user.sees("The house is red.")


async def test_a_recording_is_attached_without_holding_up_the_screen(app, tmp_path, monkeypatch):
    (tmp_path / "talk.ogg").write_bytes(b"OggS\0")
    heard = threading.Event()
    monkeypatch.setattr("chatbot.speech.listening._segments", lambda *_: heard.wait(20) and [(0, "Hello there.")])
    async with app() as user:
        await user.enter(f"/attach {tmp_path}/talk.ogg")
        await user.press("h", "i")
        heard.set()
        await user.sees("▤ talk.ogg")
        assert (user.chat.editor.draft.text, user.chat.editor.draft.attachments[0].text) == ("hi", "Hello there.")


async def test_a_key_says_the_reply_and_stops_it(app, backend, monkeypatch):
    said, stopped = [], threading.Event()

    def say(text, language, report):
        said.append((text, language))
        try:
            while not stopped.wait(0.01):
                report(Progress("Speaking"))
        finally:
            stopped.set()

    monkeypatch.setattr("chatbot.speech.speaking.say", say)
    backend.replies += ["Das Haus ist rot und sehr alt."]
    async with app(analyze=ScriptedAnalyzer) as user:
        await user.enter("Describe the house.")
        await user.sees("sehr alt.")
        await user.press("f5", "f5")
        assert await asyncio.to_thread(stopped.wait, 20)
    assert said == [("Das Haus ist rot und sehr alt.", "de")]
