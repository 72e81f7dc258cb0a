"""Choose the models that take a text from one language to another."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass

from chatbot.backends.engines import Engines
from chatbot.backends.seq2seq import read_json
from chatbot.errors import GriceError
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_source
from chatbot.models.names import short_name
from chatbot.settings import ALIASES
from chatbot.translation.languages import ENGLISH, TABLE, language_name

UNAVAILABLE = "unavailable"  # a file among a model's own, left by a download that failed
RETRY_AFTER_S = 7 * 86_400


class NoRouteError(GriceError):
    pass


@dataclass(frozen=True)
class Leg:
    """A model that is not `trusted` with its pair has its work checked for being in the right language."""

    model: str
    source: str
    target: str
    prefix: str = ""
    by_chat: bool = False
    trusted: bool = True


def listed_legs(source: str, target: str) -> Iterator[Leg]:
    pair = f"{source}-{target}"
    for route in TABLE["routes"]:
        if pair in route["pairs"].split():
            yield Leg(route["model"].format(pair=pair), source, target, route.get("prefix", ""))


def chat_pairs(model: str) -> list[str] | None:
    """None for a model that the table does not know."""
    model = ALIASES.get(model.casefold(), model)
    return next((pairs.split() for name, pairs in TABLE["chat"].items() if re.search(name, model, re.I)), None)


def choices(source: str, target: str, chat: str) -> Iterator[Leg]:
    """The best first. `chat` is the chat model in use."""
    yield from listed_legs(source, target)
    if f"{source}-{target}" in (chat_pairs(chat) or ()):
        yield Leg(chat, source, target, by_chat=True)


def goes_both_ways(one: str, other: str, chat: str) -> bool:
    return any(choices(one, other, chat)) and any(choices(other, one, chat))


class Router:
    """`missed` gathers the models that would have been used, had they downloaded."""

    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self.missed: list[str] = []

    def route(self, source: str, target: str, model: str | None = None) -> list[Leg]:
        if model:
            return [self._named(model, source, target)]
        if direct := self._leg(source, target):
            return [direct]
        halves = [(source, ENGLISH), (ENGLISH, target)] if ENGLISH not in (source, target) else []
        if halves and all(any(choices(*half, self._engines.settings.model)) for half in halves):
            legs = [leg for half in halves if (leg := self._leg(*half))]
            if len(legs) == len(halves):
                return legs
        pair = f"{language_name(source)} into {language_name(target)}"
        if self.missed:
            raise NoRouteError(
                f"Translating {pair} needs {self.missed[-1]}, which could not be downloaded. "
                f"Try: grice models fetch {self.missed[-1]}"
            )
        raise NoRouteError(f"Grice knows no model that translates {pair}. Give one to grice translate with --model.")

    def _leg(self, source: str, target: str) -> Leg | None:
        legs = list(choices(source, target, self._engines.settings.model))
        usable = (leg for leg in legs if leg.by_chat or self._can_have(leg.model, last=leg is legs[-1]))
        return next(usable, None)

    def _can_have(self, name: str, last: bool) -> bool:
        """Where another model will do, a failed download is not tried again for a week, lest every use wait for it."""
        model = CachedModel(self._engines.settings.cache, name)
        mark = model.folder / UNAVAILABLE
        if last or model.source or not (mark.exists() and time.time() - mark.stat().st_mtime < RETRY_AFTER_S):
            try:
                return bool(fetch_source(model, self._engines.report))
            except GriceError:
                mark.touch()
        self.missed.append(name)
        return False

    def _named(self, model: str, source: str, target: str) -> Leg:
        """The user's own choice, unless it is known not to have the pair."""
        name = self._engines.full_name(model)
        if listed := next((leg for leg in listed_legs(source, target) if leg.model == name), None):
            return listed
        pairs, by_chat = chat_pairs(name), True
        if pairs is None and self._engines.is_seq2seq(name):
            pairs, by_chat = self._own_pairs(name), False
        if pairs is not None and f"{source}-{target}" not in pairs:
            raise NoRouteError(
                f"{short_name(name)} does not translate {language_name(source)} into {language_name(target)}. "
                "Leave out --model, or give a model that does."
            )
        return Leg(name, source, target, by_chat=by_chat, trusted=pairs is not None)

    def _own_pairs(self, name: str) -> list[str] | None:
        """Those that a checkpoint says it was trained on."""
        folder = fetch_source(CachedModel(self._engines.settings.cache, name), self._engines.report)
        tasks = " ".join(read_json(folder, "config.json").get("task_specific_params") or ())
        tokenizer = read_json(folder, "tokenizer_config.json")
        pairs = [
            *re.findall(r"translation_(\w+)_to_(\w+)", tasks),
            (tokenizer.get("source_lang"), tokenizer.get("target_lang")),
        ]
        return ["-".join(map(str, pair)) for pair in pairs if set(pair) <= TABLE["languages"].keys()] or None
