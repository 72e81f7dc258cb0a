"""The table of commands, and reading and completing what is typed after a slash."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from chatbot.messages import Message
from pragmatics import Role
from tui.screens.chat import ChatScreen
from tui.widgets.suggestions import Suggestion

# A path such as /etc/hosts is not a command.
SLASH = re.compile(r"/(?P<name>[A-Za-z]*)(?:(?P<space> +)(?P<argument>.*))?")
WITH_TEXT = re.compile(r"/(?P<name>[A-Za-z]+)(?P<space>\s+)(?P<argument>.*)", re.DOTALL)


@dataclass(frozen=True)
class Call:
    screen: ChatScreen
    argument: str = ""
    selected: Message | None = None

    @property
    def last_written(self) -> Message | None:
        """The latest reply that has any text."""
        messages = reversed(self.screen.conversation.messages)
        return next((one for one in messages if one.role is Role.ASSISTANT and one.content), None)


Run = Callable[[Call], None]
Suggest = Callable[[ChatScreen, str], list[Suggestion]]


@dataclass(frozen=True)
class Command:
    """An `argument` that is not in brackets is needed, and is asked for when it is missing."""

    name: str
    about: str
    run: Run
    argument: str = ""
    key: str = ""
    suggest: Suggest | None = None
    takes_text: bool = False  # its argument may run over several lines

    @property
    def needs_argument(self) -> bool:
        return self.argument[:1].isalpha()

    def offers(self, screen: ChatScreen, typed: str) -> list[Suggestion]:
        try:
            return self.suggest(screen, typed) if self.suggest else []
        except (OSError, ValueError, TypeError):  # an impossible path or a damaged cache, as running it will say
            return []


COMMANDS: dict[str, Command] = {}


def command(
    name: str, about: str, argument: str = "", key: str = "", suggest: Suggest | None = None, takes_text: bool = False
) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        COMMANDS[name] = Command(name, about, run, argument, key, suggest, takes_text)
        return run

    return register


def typed_command(text: str) -> re.Match[str] | None:
    long = WITH_TEXT.fullmatch(text)
    known = COMMANDS.get(long["name"].lower()) if long else None
    return long if known and known.takes_text else SLASH.fullmatch(text)


def matching(choices: Mapping[str, str], typed: str) -> list[Suggestion]:
    """The choices that hold what was typed, an exact one first."""
    typed = typed.strip().casefold()
    names = sorted((name for name in choices if typed in name.casefold()), key=lambda name: name.casefold() != typed)
    return [Suggestion(name, name, choices[name]) for name in names]


def suggestions(screen: ChatScreen, text: str) -> list[Suggestion]:
    typed = SLASH.fullmatch(text)
    if typed is None:
        return []
    name = typed["name"].lower()
    if not typed["space"]:
        return [
            Suggestion(
                f"/{one.name}" + " " * one.needs_argument,
                f"/{one.name} {one.argument}",
                one.about,
                not one.needs_argument,
            )
            for one in sorted(COMMANDS.values(), key=lambda one: one.name != name)
            if one.name.startswith(name)
        ]
    offers = COMMANDS[name].offers(screen, typed["argument"]) if name in COMMANDS else []
    return [replace(one, value=f"/{name} {one.value}") for one in offers]
