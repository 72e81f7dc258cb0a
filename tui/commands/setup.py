"""Commands that set the chat up: files, model, persona and looks."""

import glob
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.documents import read_attachment
from chatbot.errors import GriceError
from chatbot.models.cache import cached_models
from chatbot.models.names import chosen_model, known_models
from pragmatics.downloads import ENCODERS, MULTILINGUAL_ENCODER
from tui.commands.registry import Call, command, matching
from tui.screens.help import HelpScreen
from tui.widgets.suggestions import Suggestion
from tui.wording import CONTROL

if TYPE_CHECKING:
    from tui.screens.chat import ChatScreen

MOST_FILES = 200


def suggest_files(screen: "ChatScreen", typed: str) -> list[Suggestion]:
    paths = sorted(glob.glob(glob.escape(os.path.expanduser(typed)) + "*"))[:MOST_FILES]
    names = [path + os.sep * os.path.isdir(path) for path in paths if not CONTROL.search(path)]
    return [Suggestion(name, name, complete=not name.endswith(os.sep)) for name in names]


def typed_path(typed: str) -> str:
    """A file dragged onto a terminal arrives quoted, or with its spaces escaped."""
    return typed if os.path.exists(typed) else typed.strip("'\"").replace("\\ ", " ")


@command("attach", "Attach a file to your next message", "FILE", suggest=suggest_files)
def attach(call: Call) -> None:
    editor = call.screen.editor
    editor.set_attachments((*editor.draft.attachments, read_attachment(Path(typed_path(call.argument)))))


@command("detach", "Remove the files from your next message")
def detach(call: Call) -> None:
    call.screen.editor.set_attachments(())


def _models(screen: "ChatScreen", typed: str) -> list[Suggestion]:
    settings = screen.model.settings
    notes = dict.fromkeys(known_models(settings), "will download")
    notes |= {model.name: "ready" for model in cached_models(settings.cache)} | dict.fromkeys(
        settings.endpoints, "endpoint"
    )
    not_chat = [model.name for model in cached_models(settings.cache) if "int8" in model.converted_sizes()]
    notes = {name: note for name, note in notes.items() if name not in (*ENCODERS, MULTILINGUAL_ENCODER, *not_chat)}
    return matching(notes | {screen.model.settings.model: "in use"}, typed)


@command("model", "Switch model, within this chat", "NAME", suggest=_models)
def model(call: Call) -> None:
    call.screen.model.switch(call.argument)


def _runs(screen: "ChatScreen", typed: str) -> list[Suggestion]:
    """Folders only. One that is a run is an answer, and not just a step on the way to one."""
    if typed.strip().lower() in ("", "on", "off"):
        return []
    folders = [one for one in suggest_files(screen, typed) if not one.complete]
    if _is_run(os.path.expanduser(typed)):
        return [Suggestion(typed, typed), *(one for one in folders if one.value != typed + os.sep)]
    return [replace(one, complete=_is_run(one.value)) for one in folders]


def _is_run(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in ("adapter_config.json", "metrics.json"))


@command("adapter", "Switch a trained adapter on or off", "[DIR]", suggest=_runs)
def adapter(call: Call) -> None:
    model, wanted = call.screen.model, typed_path(call.argument)
    in_use = chosen_model(model.settings).adapter
    model.adapted = model.settings if in_use else model.adapted
    if wanted.lower() == "off" or (in_use and not wanted):
        model.adapt("")
    elif wanted.lower() not in ("", "on"):
        model.adapt(wanted)
    elif model.adapted:
        model.worker.load(replace(model.settings, model=model.adapted.model, adapter=model.adapted.adapter))
    else:
        raise GriceError("No adapter has been chosen yet. Give its folder: /adapter DIR")


@command(
    "persona",
    "Set this chat's persona",
    "NAME",
    suggest=lambda screen, typed: matching(screen.model.settings.personas, typed),
)
def persona(call: Call) -> None:
    call.screen.conversation.set_persona(call.screen.model.settings.find_persona(call.argument))
    call.screen.redraw()
    call.screen.read_ahead()


def _themes(screen: "ChatScreen", typed: str) -> list[Suggestion]:
    themes = sorted(
        screen.app.available_themes.values(), key=lambda theme: (not theme.name.startswith("grice"), theme.name)
    )
    return matching({theme.name: "dark" if theme.dark else "light" for theme in themes}, typed)


@command("theme", "Change the colours", "NAME", suggest=_themes)
def theme(call: Call) -> None:
    if call.argument not in call.screen.app.available_themes:
        raise GriceError(f"No theme is called {call.argument}. Type /theme and a space to see them.")
    call.screen.app.theme = call.argument


@command("panel", "Show or hide how turns were read and scored", key="f2")
def panel(call: Call) -> None:
    call.screen.toggle_panel()


@command("help", "Show keys and commands", key="f1")
def show_help(call: Call) -> None:
    call.screen.app.push_screen(HelpScreen())


@command("quit", "Quit; your draft is kept", key="ctrl+q")
def quit_app(call: Call) -> None:
    call.screen.app.exit()
