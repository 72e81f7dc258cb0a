"""What programs may rely on, as a set of lines. docs/library.md says the same in words."""

import dataclasses
import enum
import inspect

import click

import chatbot
import pragmatics
from pragmatics.classifier import Classifier
from tests.support.command import records
from tests.support.documents import ARTICLE
from tests.support.reference import contexts

MADE_BY_CALLERS = ("Assistant", "Attachment", "Classifier", "Conversation", "Draft", "Store", "Utterance")
OWN_FIELDS = (
    "Chat.leaf_id",
    "Chat.persona",
    "Message.notes",
    "Message.stats",
    "Message.translation",
    "Reading.progress",
)
METHODS = {
    "Analyzer": ["analyze", "analyze_last"],
    "Assistant": ["write"],
    "Backend": ["close"],
    "Classifier": ["label"],
    "Conversation": ["open", "send", "retry", "messages"],
    "Maxims": ["items"],
    "Message": ["shown"],
    "Settings": ["database"],
    "Store": ["close"],
}


def _parameters(name, function):
    """A parameter keeps its name, its place and its having a default."""
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        by_place = parameter.kind is not parameter.KEYWORD_ONLY
        yield f"{name}({parameter.name}{f' at {place}' * by_place})"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name} is optional)"


def library():
    public = {f"{one.__name__}.{name}": getattr(one, name) for one in (chatbot, pragmatics) for name in one.__all__}
    for name, thing in (public | {"pragmatics.classifier.Classifier": Classifier}).items():
        yield name
        if isinstance(thing, enum.EnumType):
            yield from (f"{name}.{member.name} = {member.value}" for member in thing)
        elif dataclasses.is_dataclass(thing):
            fields = (f"{name}.{field.name}" for field in dataclasses.fields(thing))
            yield from (field for field in fields if not field.endswith(OWN_FIELDS))
        if thing.__name__ in MADE_BY_CALLERS or inspect.isfunction(thing):
            yield from _parameters(name, thing)
        for method in METHODS.get(thing.__name__, []):
            yield f"{name}.{method}"
            if callable(getattr(thing, method)):
                yield from _parameters(f"{name}.{method}", getattr(thing, method))


def command_line():
    for context in contexts():
        yield context.command_path
        for parameter in context.command.params:
            flags = [*parameter.opts, *parameter.secondary_opts] * isinstance(parameter, click.Option)
            choices = getattr(parameter.type, "choices", ())
            yield from (f"{context.command_path} {flag}" for flag in flags)
            yield from (f"{context.command_path} {parameter.opts[-1]} {choice}" for choice in choices)


def _fields(record, path):
    for name, value in record.items():
        yield f"{path}.{name}"
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, dict):
            yield from _fields(first, f"{path}.{name}")


def json_fields(runs):
    """Of the commands that are quick. A turn of `analyze` has the fields of a Turn."""
    commands = {
        "ask": (
            "ask",
            "hello",
            "--private",
            "--model",
            runs / "chat",
            "--max-tokens",
            2,
            "--plain",
            "--backend",
            "llama.cpp",
        ),
        "words neighbours": ("words", "neighbours", "cat", "--model", runs / "vectors"),
        "train": ("train", "all", "--recipe", "recipe.toml", "--out", "runs/chat"),
        "chats list": ("chats", "list"),
        "feedback": ("feedback",),
        "models": ("models",),
        "summarize": ("summarize", "--method", "extractive"),
        "translate": ("translate", "--from", "en", "--to", "de", "--model", runs / "attention"),
        "eval": ("eval", "classifier", "--model", runs / "softmax", "--data", runs.parent / "tickets.csv"),
    }
    for name, arguments in commands.items():
        yield from _fields(records(*arguments, stdin=ARTICLE)[0], f"{name} --json ")


def surface(runs):
    return {*library(), *command_line(), *json_fields(runs)}
