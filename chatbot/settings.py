"""Settings: flags outrank the environment, which outranks settings.toml."""

import difflib
import math
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import platformdirs

from chatbot.errors import GriceError
from chatbot.files.text import read_text
from chatbot.messages import Persona
from pragmatics.text.data_files import table

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
BACKENDS = ("auto", "llama.cpp", "transformers")
WEIGHTS = ("balanced", "fast", "precise", "full")


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible server. `api_key_env` names the variable that holds its key."""

    url: str
    model: str = ""
    api_key_env: str = ""
    timeout: float = 120.0
    context: int = 0


def _home() -> Path:
    return Path(os.environ.get("GRICE_HOME") or platformdirs.user_data_dir("grice", False)).expanduser()


def _cache() -> Path:
    return Path(os.environ.get("GRICE_CACHE") or platformdirs.user_cache_dir("grice", False)).expanduser()


def _built_in_personas() -> dict[str, str]:
    return table(__file__, "personas")


@dataclass(frozen=True)
class Settings:
    model: str = DEFAULT_MODEL
    adapter: str = ""
    backend: str = "auto"
    weights: str = "balanced"
    context: int = 4096
    max_tokens: int = 1024
    temperature: float = 0.4
    threads: int = 0
    read_ahead: bool = True
    plain: bool = False
    persona: str = "default"
    theme: str = "grice-dark"
    personas: Mapping[str, str] = field(default_factory=_built_in_personas)
    endpoints: Mapping[str, Endpoint] = field(default_factory=dict)
    home: Path = field(default_factory=_home)
    cache: Path = field(default_factory=_cache)
    best_of: int = 1

    @property
    def file(self) -> Path:
        return self.home / "settings.toml"

    @property
    def database(self) -> Path:
        return self.home / "chats.db"

    def find_persona(self, name: str = "") -> Persona:
        wanted = name or self.persona
        for known, prompt in self.personas.items():
            if known.casefold() == wanted.casefold():
                return Persona(known, prompt)
        raise GriceError(
            f"No persona is called {wanted}. Choose from {', '.join(self.personas)}, or add it to {self.file}."
        )


@dataclass(frozen=True)
class Rule:
    kind: type
    wanted: str
    least: float = 0
    most: float = math.inf
    pattern: str = "(?s).*"

    def read(self, value: object, where: str) -> Any:
        """A value from TOML, or its spelling in the environment, as the setting's own type."""
        spelt = str(value).strip()
        try:
            if isinstance(value, dict | list) or not re.fullmatch(self.pattern, spelt):
                raise ValueError(spelt)
            if self.kind is bool:
                return spelt.lower() in ("true", "1", "yes", "on")
            result = self.kind(spelt)
            if self.kind is not str and not self.least <= result <= self.most:
                raise ValueError(spelt)
        except ValueError:
            raise GriceError(f"{where} must be {self.wanted}. Correct or remove it.") from None
        return result.lower() if self.pattern.startswith("(?i)") else result


def one_of(choices: Iterable[str]) -> Rule:
    return Rule(str, "one of " + ", ".join(choices), pattern="(?i)" + "|".join(map(re.escape, choices)))


TEXT = Rule(str, "text")
NAME = Rule(str, "a name", pattern=".+")
SWITCH = Rule(bool, "true or false", pattern="(?i)true|false|1|0|yes|no|on|off")
CONTEXT = Rule(int, "a whole number from 256", least=256, most=2**24)
RULES = {
    "model": NAME,
    "adapter": TEXT,
    "backend": one_of(BACKENDS),
    "weights": one_of(WEIGHTS),
    "context": CONTEXT,
    "max_tokens": Rule(int, "a whole number from 1", least=1),
    "temperature": Rule(float, "a number from 0 to 2", most=2),
    "threads": Rule(int, "a whole number from 0 to 512", most=512),
    "read_ahead": SWITCH,
    "plain": SWITCH,
    "best_of": Rule(int, "a whole number from 1 to 16", least=1, most=16),
    "persona": NAME,
    "theme": NAME,
}
ENDPOINT_RULES = {
    "url": Rule(str, "an address that starts with http:// or https://", pattern=r"https?://\S+"),
    "model": TEXT,
    "api_key_env": Rule(str, "the name of an environment variable", pattern=r"\w*"),
    "timeout": Rule(float, "a number of seconds from 0.1", least=0.1, most=86_400),
    "context": CONTEXT,
}


def load_settings(**flags: object) -> Settings:
    """Settings from all three sources. A flag that is None was not given."""
    file = Settings().file
    table = table_of(_parse(file), str(file))
    personas = table_of(table.pop("personas", {}), f"[personas] in {file}", fold=False)
    endpoints = table_of(table.pop("endpoints", {}), f"[endpoints] in {file}", fold=False)
    values = read_options(table, RULES, str(file))
    given = {}
    for key, rule in RULES.items():
        variable = f"GRICE_{key.upper()}"
        if flags.get(key) is not None:
            given[key] = rule.read(flags[key], "--" + key.replace("_", "-"))
        elif os.environ.get(variable):
            given[key] = rule.read(os.environ[variable], variable)
    own = {name: TEXT.read(text, f"The persona {name} in {file}") for name, text in personas.items()}
    replaced = {name.casefold() for name in own}
    servers = {name: _endpoint(entry, f"[endpoints.{name}] in {file}") for name, entry in endpoints.items()}
    if "context" in given:
        servers = {name: replace(server, context=given["context"]) for name, server in servers.items()}
    return Settings(
        **values | given,
        personas={name: text for name, text in _built_in_personas().items() if name not in replaced} | own,
        endpoints=servers,
    )


def save_setting(settings: Settings, key: str, value: str) -> None:
    """Change one value in the file, keeping the user's comments and order."""
    import tomlkit

    from chatbot.files.atomic import replacing

    table = _parse(settings.file)
    document = tomlkit.parse(_text(settings.file))
    document[next((spelt for spelt in table if _fold(spelt) == key), key)] = value
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(settings.file.resolve()) as scratch:
        scratch.write_text(tomlkit.dumps(document), "utf-8")


def _text(file: Path) -> str:
    if not file.exists():
        return ""
    with file.open("rb") as stream:
        return read_text(stream, str(file))


def _parse(file: Path) -> dict[str, Any]:
    text = _text(file)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        remedy = "Correct it, or move it away to use the defaults."
        if re.search(r'"[A-Za-z]:\\\w', text):
            remedy = "Put Windows paths in single quotes, where a backslash is no escape."
        raise GriceError(f"{file} is not valid TOML: {error}. {remedy}") from error


def _fold(key: str) -> str:
    return key.lower().replace("-", "_")


def table_of(value: object, where: str, fold: bool = True) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise GriceError(f"{where} must be a table of keys and values. Correct or remove it.")
    return {_fold(key) if fold else key: item for key, item in value.items()}


def read_options(table: Mapping[str, object], rules: Mapping[str, Rule], where: str) -> dict[str, Any]:
    for key in table:
        if key not in rules:
            close = difflib.get_close_matches(key, rules, 1)
            remedy = f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(rules)}."
            raise GriceError(f"{where} has an unknown setting, {key}. {remedy}")
    return {key: rules[key].read(value, f"{key} in {where}") for key, value in table.items()}


def _endpoint(entry: object, where: str) -> Endpoint:
    values = read_options(table_of(entry, where), ENDPOINT_RULES, where)
    if "url" not in values:
        raise GriceError(f'{where} has no url. Add one, such as url = "http://localhost:11434/v1".')
    return Endpoint(**values)
