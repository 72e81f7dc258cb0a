"""Commands that choose who answers: the model, its adapter and its persona."""

import os
from dataclasses import replace

from chatbot.errors import GriceError
from chatbot.models.cache import cached_models
from chatbot.models.names import chosen_model, known_models
from pragmatics.models.downloads import ENCODERS, MULTILINGUAL_ENCODER
from tui.commands.files import suggest_files, typed_path
from tui.commands.registry import Call, command, matching
from tui.screens.chat import ChatScreen
from tui.widgets.suggestions import Suggestion


def _models(screen: ChatScreen, typed: str) -> list[Suggestion]:
    settings = screen.model.settings
    fetched = [model for model in cached_models(settings.cache) if model.source or model.converted_sizes()]
    notes = dict.fromkeys(known_models(settings), "will download")
    notes |= {model.name: "ready" for model in fetched} | dict.fromkeys(settings.endpoints, "endpoint")
    seq2seq = [model.name for model in fetched if "int8" in model.converted_sizes()]
    notes = {name: note for name, note in notes.items() if name not in (*ENCODERS, MULTILINGUAL_ENCODER, *seq2seq)}
    return matching(notes | {settings.model: "in use"}, typed)


@command("model", "Switch model, within this chat", "NAME", suggest=_models)
def model(call: Call) -> None:
    call.screen.model.switch(call.argument)


def _runs(screen: ChatScreen, typed: str) -> list[Suggestion]:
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
    call.screen.read_ahead.now()
