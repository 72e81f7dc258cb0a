"""Commands that summarize and translate. Two send a request in plain words, which the policy takes up."""

import os
from pathlib import Path

from chatbot.errors import GriceError
from chatbot.messages import Attachment, Draft
from chatbot.translation.languages import ENGLISH, TABLE, find_language, language_name
from pragmatics import Intent, Role
from tui.commands.checking import require_layer
from tui.commands.files import suggest_files, typed_path, with_file
from tui.commands.registry import Call, command, matching
from tui.screens.chat import ChatScreen
from tui.widgets.suggestions import Suggestion


def _languages(screen: ChatScreen, typed: str) -> list[Suggestion]:
    named = matching({names[0]: code for code, names in TABLE["languages"].items()}, typed)
    return sorted(named, key=lambda one: TABLE["languages"].get(typed.lower(), [""])[0] != one.value)


def _send(call: Call, intent: Intent, request: str, what: str) -> None:
    """`request` has a place for what is to be worked on."""
    screen = call.screen
    require_layer(call)
    files, text, path = screen.editor.draft.attachments, request.format("this") + ".", ""
    first, _, rest = what.partition(" ")
    if what.lower() == "chat" and screen.conversation.messages:
        files, text = (), request.format("our chat") + "."
    elif what and os.path.isfile(os.path.expanduser(typed_path(what))):
        path = typed_path(what)
    elif intent is Intent.SUMMARIZE and "." in first and os.path.isfile(os.path.expanduser(first)):
        path, text = first, f"{request.format('this')} {rest}"
    elif len(what.split()) == 1 and (Path(what).suffix[1:].isalpha() or os.sep in what):
        raise GriceError(f"There is no file {what}. Check its name.")
    elif what and what.lower() != "chat":
        files, text = (), f"{request.format('this')}:\n\n{what}"
    elif not files:
        if not any(one.role is Role.ASSISTANT and one.content for one in screen.conversation.messages):
            raise GriceError("There is no reply yet. Give a file's name, or paste a text after the command.")
        text = request.format("your last reply") + "."

    def send(*more: Attachment) -> None:
        sent = screen.conversation.send(Draft(text, (*files, *more)))
        screen.conversation.update(str(sent.parent_id), intent=intent)
        if files:
            screen.editor.set_attachments(tuple(one for one in screen.editor.draft.attachments if one not in files))
        screen.answer(sent)

    with_file(screen, path, send) if path else send()


@command(
    "summarize",
    "Summarize a file, a text, the chat or the last reply",
    "[FILE|TEXT|chat]",
    suggest=suggest_files,
    takes_text=True,
)
def summarize(call: Call) -> None:
    _send(call, Intent.SUMMARIZE, "Summarize {}", call.argument)


@command(
    "translate",
    "Translate a file, a text, the chat or the last reply",
    "LANG [FILE|TEXT|chat]",
    suggest=_languages,
    takes_text=True,
)
def translate(call: Call) -> None:
    name, what, *_ = [*call.argument.removeprefix("to ").split(None, 1), ""]
    _send(call, Intent.TRANSLATE, f"Translate {{}} into {language_name(find_language(name.rstrip(':')))}", what)


@command("language", "Chat in another language; English turns that off", "LANG", suggest=_languages)
def language(call: Call) -> None:
    from chatbot.translation.routes import goes_both_ways

    code = ENGLISH if call.argument.lower() == "off" else find_language(call.argument)
    if code != ENGLISH and not goes_both_ways(code, ENGLISH, call.screen.model.settings.model):
        raise GriceError(f"Grice knows no models that translate {language_name(code)} both ways. Choose another.")
    call.screen.conversation.set_language("" if code == ENGLISH else code)
    call.screen.redraw()


@command("original", "Show a translated message in English, or back", key="f4")
def original(call: Call) -> None:
    views = (view for view in reversed(call.screen.transcript.views) if view.message.translation)
    view = call.screen.transcript.view_of(call.selected.id) if call.selected else next(views, None)
    if view is None or not view.message.translation:
        raise GriceError("That is for the messages of a chat in another language. See /language.")
    view.turn_over()
