"""Commands on whole chats."""

import asyncio
import os
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.chat.conversation import Conversation
from chatbot.errors import GriceError
from chatbot.transcripts.export import export_text, format_for, save_export
from tui.commands.registry import Call, command
from tui.screens.dialogs import Ask, Confirm

if TYPE_CHECKING:
    from tui.screens.chat import ChatScreen


@command("new", "Start a new chat", key="ctrl+n")
def new(call: Call) -> None:
    if call.screen.conversation.store is not call.screen.store:
        call.screen.tell("This new chat will be saved. /private starts one that is not.")
    call.screen.start_chat(call.screen.store)


@command("private", "Start a chat that is never written to disk")
def private(call: Call) -> None:
    call.screen.start_chat(call.screen.private_store)


@command("chats", "List and search your chats", "[TEXT]", key="ctrl+o")
def chats(call: Call) -> None:
    call.screen.toggle_chat_list(call.argument)


@command("find", "Find text in this chat", "[TEXT]", key="ctrl+f")
def find(call: Call) -> None:
    call.screen.find(call.argument)


def _saved(call: Call) -> Conversation:
    if not call.screen.conversation.tree:
        raise GriceError("This chat has no messages yet. Send one first.")
    return call.screen.conversation


@command("rename", "Rename this chat", "[TITLE]")
def rename(call: Call) -> None:
    rename_chat(call.screen, _saved(call), call.argument)


def rename_chat(screen: "ChatScreen", conversation: Conversation, title: str = "") -> None:
    def apply(title: str | None) -> None:
        if title:
            with screen.reporting():
                conversation.rename(title)
                screen.redraw(chats=True)

    if title:
        apply(title)
    else:
        screen.app.push_screen(Ask("Rename this chat", value=conversation.chat.title), apply)


@command("delete", "Delete this chat for good")
def delete(call: Call) -> None:
    delete_chat(call.screen, _saved(call))


def delete_chat(screen: "ChatScreen", conversation: Conversation) -> None:
    async def apply(confirmed: bool | None) -> None:
        if not confirmed:
            return
        with screen.reporting():
            screen.model.worker.stop(screen.model.worker.pending(conversation))
            if conversation is screen.conversation:
                screen.start_chat(conversation.store)
            # Scrubbing rewrites the database, which takes a moment when it is large.
            await asyncio.to_thread(conversation.store.delete, conversation.chat.id)
        screen.redraw(chats=True)

    screen.app.push_screen(Confirm(f"Delete “{conversation.chat.title}” for good?"), apply)


@command("export", "Save this chat as FILE.md or FILE.jsonl", "FILE")
def export(call: Call) -> None:
    path = Path(os.path.expanduser(call.argument))
    save_export(export_text([_saved(call)], format_for(path)), path)
    call.screen.tell(f"Saved {path.resolve()}")
