"""Drive the app as a person does, and read what is on its screen."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from chatbot import Conversation
from tests.support.scripted import said
from tui.app import open_app


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app, self.chat = pilot, pilot.app, pilot.app.chat

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def draft(self):
        return self.chat.editor.draft.text

    @property
    def saved(self):
        return said(Conversation.open(self.chat.conversation.store, self.chat.conversation.chat.id))

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text):
        for character in text:
            self.app.post_message(events.Key("space" if character == " " else character, character))
        await self.pilot.pause()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()

    async def enter(self, text):
        await self.type(text)
        await self.press("enter")

    async def ask(self, text):
        await self.enter(text)
        await self.settled()

    async def settled(self):
        await self.until(lambda: not self.chat.model.worker.pending() and "esc stop" not in self.screen)

    async def until(self, condition):
        for _ in range(1000):
            if condition():
                return
            await asyncio.sleep(0.02)
        raise AssertionError(f"It never happened. The screen:\n{self.screen}")

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def click(self, text):
        await self.sees(text)
        y, line = [(y, line) for y, line in enumerate(self.screen.splitlines()) if text in line][-1]
        await self.pilot.click(offset=(line.index(text), y))


@asynccontextmanager
async def driving(settings, backend=None, size=(80, 24), prepare=None, **options):
    with open_app(settings, prepare=prepare or (lambda settings, report: lambda: backend), **options) as app:
        async with app.run_test(size=size, notifications=True) as pilot:
            yield Driver(pilot)
