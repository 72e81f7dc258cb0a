"""Commands that choose who answers: the model, its adapter and its persona."""

import os
from dataclasses import replace

from chatbot.errors import GriceError
from chatbot.models.names import chat_models, chosen_model, is_run, with_adapter
from tui.commands.files import suggest_files, typed_path
from tui.commands.registry import Call, command, matching
from tui.screens.chat import ChatScreen
from tui.widgets.suggestions import Suggestion


def _models(screen: ChatScreen, typed: str) -> list[Suggestion]:
    return matching(chat_models(screen.model.settings), typed)


@command("model", "Switch model, within this chat", "NAME", suggest=_models)
def model(call: Call) -> None:
    """An adapter belongs to the model that it came with."""
    call.screen.model.worker.load(replace(call.screen.model.settings, model=call.argument, adapter=""))


def _runs(screen: ChatScreen, typed: str) -> list[Suggestion]:
    """Folders only. One that is a run is an answer, and not just a step on the way to one."""
    if typed.strip().lower() in ("", "on", "off"):
        return []
    folders = [one for one in suggest_files(screen, typed) if not one.complete]
    if is_run(os.path.expanduser(typed)):
        return [Suggestion(typed, typed), *(one for one in folders if one.value != typed + os.sep)]
    return [replace(one, complete=is_run(one.value)) for one in folders]


@command("adapter", "Switch a trained adapter on or off", "[DIR]", suggest=_runs)
def adapter(call: Call) -> None:
    model, wanted = call.screen.model, typed_path(call.argument)
    in_use = chosen_model(model.settings).adapter
    model.adapted = model.settings if in_use else model.adapted
    if wanted.lower() == "off" or (in_use and not wanted):
        model.worker.load(with_adapter(model.settings, ""))
    elif wanted.lower() not in ("", "on"):
        model.worker.load(with_adapter(model.settings, wanted))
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
    call.screen.read_ahead.now()
