"""Options that several commands share, and what the shell offers for them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click
from click.shell_completion import CompletionItem

from chatbot.errors import GriceError
from chatbot.models.names import known_models
from chatbot.settings import ALIASES, SETTINGS, BackendName, Settings, WeightsName, load_settings, read_value
from chatbot.store import Store
from chatbot.summarization.methods import Method
from tui.render.wording import one_line

Command = TypeVar("Command", bound=Callable[..., Any])
Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def _completer(offer: Callable[[Settings], dict[str, str]]) -> Completer:
    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
        try:
            offers = offer(load_settings())
        except (GriceError, OSError):  # the command itself will say what is wrong
            return []
        return [
            CompletionItem(value, help=one_line(about) or None)
            for value, about in offers.items()
            if value.startswith(typed)
        ]

    return complete


def _recent_chats(settings: Settings) -> dict[str, str]:
    with Store(settings.database) as store:
        return {summary.chat.id: summary.chat.title for summary in store.recent(200)}


complete_chat = _completer(_recent_chats)
_complete_known_model = _completer(lambda settings: dict.fromkeys(known_models(settings), "") | ALIASES)


def complete_model(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    return _complete_known_model(context, parameter, typed) or [CompletionItem(typed, type="file")]


def _checked(context: click.Context, parameter: click.Parameter, value: object) -> object:
    return read_flag(SETTINGS[str(parameter.name)], parameter, value)


def read_flag(kind: Any, parameter: click.Parameter, value: object) -> object:
    """A flag is validated as its setting is, and a bad one is wrong usage."""
    try:
        return None if value is None else read_value(kind, value, parameter.opts[-1])
    except GriceError as error:
        raise click.UsageError(str(error)) from error


def _setting(*names: str, **details: Any) -> Callable[[Command], Command]:
    return click.option(*names, callback=_checked, **details)


class NewFile(click.Path):
    """A file to be written, which is refused before the work if it cannot be, or would replace another."""

    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, path_type=Path)
        self._suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        file = Path(str(super().convert(value, param, ctx)))
        if self._suffixes and file.suffix.lower() not in self._suffixes:
            self.fail(f"{file} must end in {' or '.join(self._suffixes)}.", param, ctx)
        if file.exists() or not file.parent.is_dir():
            raise GriceError(f"{file} exists already, or its folder does not. Choose another name.")
        return file


NEW_FILE, IMAGE = NewFile(), NewFile(".png", ".svg", ".pdf")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, an object a line.")
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first. In a script it never asks.")
model_option = _setting(
    "-m",
    "--model",
    metavar="MODEL",
    shell_complete=complete_model,
    help="quick, strong, a Hub name, a folder, a GGUF file or an endpoint's name.",
)
weights_option = _setting(
    "--weights",
    type=click.Choice(get_args(WeightsName), case_sensitive=False),
    help="How a model is converted for llama.cpp.",
)
backend_option = _setting(
    "--backend", type=click.Choice(get_args(BackendName), case_sensitive=False), help="The engine for a local model."
)
method_option = click.option(
    "--method",
    type=click.Choice(Method, case_sensitive=False),
    default=Method.AUTO,
    help="How to summarize. By default it is chosen from the input.",
)
words_option = click.option("-w", "--words", type=click.IntRange(1), metavar="N", help="The most words in a summary.")
run_option = click.option("--adapter", metavar="RUN", help="A training run, which takes the place of --model.")


def reply_options(command: Command) -> Command:
    options = [
        model_option,
        _setting("--adapter", type=click.Path(file_okay=False), metavar="DIR", help="A peft adapter, or none."),
        backend_option,
        weights_option,
        _setting(
            "--persona",
            metavar="NAME",
            shell_complete=_completer(lambda settings: dict(settings.personas)),
            help="A named system prompt.",
        ),
        _setting("--temperature", metavar="T", help="From 0 (the likeliest word each time) to 2."),
        _setting("--max-tokens", metavar="N", help="The longest reply."),
        _setting("--context", metavar="N", help="How many tokens the model can see."),
        _setting("--best-of", metavar="N", help="Write N replies, and give the one that best keeps the maxims."),
        click.option("--think", is_flag=True, default=None, help="Let a local model that can think do so first."),
        click.option("--tools", is_flag=True, default=None, help="Let the model call the built-in tools itself."),
        click.option("--plain", is_flag=True, default=None, help="Turn the pragmatics layer off."),
    ]
    for option in reversed(options):
        command = option(command)
    return command
