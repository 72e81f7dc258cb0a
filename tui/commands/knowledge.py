"""Commands for the user's sources and memories, and for opening a citation."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from chatbot.errors import GriceError
from chatbot.progress import Reporter
from chatbot.store import Store
from tui.commands.background import in_background
from tui.commands.files import suggest_files, typed_path
from tui.commands.registry import Call, command, matching
from tui.commands.replies import chosen_reply
from tui.render.wording import counted, held
from tui.screens.chat import ChatScreen
from tui.screens.dialogs import Confirm
from tui.screens.passage import Listing, Passage
from tui.widgets.suggestions import Suggestion


def _saved(screen: ChatScreen, stack: ExitStack) -> Store:
    """The saved chats, even where the app was opened as private."""
    return stack.enter_context(Store(screen.model.settings.database)) if screen.store.private else screen.store


def _suggest(screen: ChatScreen, typed: str) -> list[Suggestion]:
    verb, space, rest = typed.partition(" ")
    if space:
        files = (
            suggest_files(screen, rest)
            if verb in ("add", "remove") and not os.path.exists(os.path.expanduser(rest))
            else []
        )
        return [replace(one, value=f"{verb} {one.value}") for one in files]
    verbs = {"add": "a file, a folder or a Kiwix archive", "search": "some words", "remove": "what was added"}
    return [replace(one, value=f"{one.value} ", complete=False) for one in matching(verbs, typed)] if typed else []


@command("knowledge", "List your sources, or add, search or remove them", "[add|search|remove …]", suggest=_suggest)
def knowledge(call: Call) -> None:
    from chatbot.knowledge import managing

    screen, settings = call.screen, call.screen.model.settings
    verb, _, rest = (part.strip() for part in call.argument.strip().partition(" "))
    if verb not in ("", "list", "add", "search", "remove"):
        verb, rest = "add", call.argument.strip()
    if verb in ("add", "search", "remove") and not rest:
        raise GriceError(f"Say what to {verb}, as in: /knowledge {verb} {'rent' if verb == 'search' else '~/notes'}")

    def work(report: Reporter) -> Callable[[], object]:
        if verb == "remove":
            with ExitStack() as stack:
                root, blanked = managing.remove_source(settings, typed_path(rest), _saved(screen, stack), report)
            return lambda: screen.tell(f"Removed {root}, and blanked {counted(blanked, 'message')}.")
        if verb == "add":
            (added,) = managing.add_sources(settings, [typed_path(rest)], report)
            return lambda: screen.tell(f"Added {held(added.files, added.skipped)}. From {added.path}")
        if verb == "search":
            lines = [f"{one.name}, {one.place}: {one.text}" for one in managing.search_sources(settings, rest, report)]
        else:
            lines = [f"{one.path}: {held(one.files, one.skipped)}" for one in managing.list_sources(settings, report)]
        empty = "Nothing was found." if rest else "None yet. Add some with /knowledge add PATH."
        return lambda: screen.app.push_screen(Listing("Your sources", lines or [empty]))

    if verb == "remove":
        question = Confirm(f"Remove {rest}, and blank the saved replies that cite it?")
        screen.app.push_screen(question, lambda yes: in_background(screen, work) if yes else None)
        return
    if verb == "add":
        screen.tell("Indexing… You can go on chatting.")
    in_background(screen, work)


@command("memory", "List what Grice remembers, or add or remove a memory", "[add TEXT|remove ID]")
def memory(call: Call) -> None:
    from chatbot.chat.personal import memories_for

    screen, conversation = call.screen, call.screen.conversation
    verb, _, rest = call.argument.strip().partition(" ")
    if verb in ("", "list"):
        lines = [f"{one.place}. {one.text}" for one in memories_for(conversation, screen.model.settings)]
        screen.app.push_screen(Listing("Memories", lines or ["None yet. Say “Remember that…” to keep one."]))
    elif verb not in ("add", "remove") or not rest.strip():
        raise GriceError("Use /memory, /memory add TEXT or /memory remove ID.")
    elif conversation.store.private:
        raise GriceError("A private chat keeps nothing and changes nothing. Use /new first.")
    elif verb == "add":
        screen.tell(f"Kept as memory {conversation.store.remember(rest).place}.")
    else:
        conversation.store.forget(*rest.split())
        conversation.reload()
        screen.redraw(chats=True)
        screen.tell("Forgotten.")


@command("source", "Open the reply's source, or its Nth, at the passage", "[N]")
def source(call: Call) -> None:
    from chatbot.knowledge.managing import text_around

    screen, sources, number = call.screen, chosen_reply(call).grounds.sources, call.argument.strip() or "1"
    if not (number.isdecimal() and 1 <= int(number) <= len(sources)):
        raise GriceError(f"This reply cites {counted(len(sources), 'source')}.")
    cited = sources[int(number) - 1]
    files = [file for message in screen.conversation.messages for file in message.attachments]

    def work(report: Reporter) -> Callable[[], object]:
        text = text_around(cited, files, screen.model.settings)
        return lambda: screen.app.push_screen(Passage(f"{cited.name}, {cited.place}", text, cited.text))

    in_background(screen, work)
