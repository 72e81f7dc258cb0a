"""Commands on whole chats."""

import os
from pathlib import Path

from chatbot.chat.conversation import Conversation
from chatbot.errors import GriceError
from chatbot.transcripts.export import export_text, format_for, save_export
from tui.commands.registry import Call, command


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
    call.screen.rename_chat(_saved(call), call.argument)


@command("delete", "Delete this chat for good")
def delete(call: Call) -> None:
    call.screen.delete_chat(_saved(call))


@command("export", "Save this chat as FILE.md or FILE.jsonl", "FILE")
def export(call: Call) -> None:
    path = Path(os.path.expanduser(call.argument))
    save_export(export_text([_saved(call)], format_for(path)), path)
    call.screen.tell(f"Saved {path.resolve()}")
