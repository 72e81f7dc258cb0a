"""Settings: flags outrank the environment, which outranks settings.toml."""

import difflib
import glob
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import platformdirs
from annotated_types import Interval, Predicate

from chatbot.errors import GriceError
from chatbot.files.text import read_text
from chatbot.messages import Persona
from pragmatics.text.data_files import table

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
STRONG_MODEL = "HuggingFaceTB/SmolLM3-3B"
ALIASES = {"quick": DEFAULT_MODEL, "strong": STRONG_MODEL}
# Below these, the strong model is too slow or too large to be the default. docs/models.md has the figures.
STRONG_BYTES, STRONG_CORES = 12 * 10**9, 6
BackendName = Literal["auto", "llama.cpp", "transformers"]
WeightsName = Literal["balanced", "fast", "precise", "full"]


def _matching(pattern: str) -> Predicate:
    return Predicate(lambda text: bool(re.fullmatch(pattern, text)))


# pydantic holds a value to its annotation. Text in an annotation tells the user what is wanted.
Name = Annotated[str, _matching(".+"), "a name"]
Context = Annotated[int, Interval(ge=256, le=2**24)]
Url = Annotated[str, _matching(r"https?://\S+"), "an address that starts with http:// or https://"]
Variable = Annotated[str, _matching(r"\w*"), "the name of an environment variable"]
Seconds = Annotated[float, Interval(ge=0.1, le=86_400), "a number of seconds from 0.1 to 86,400"]


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible server. `api_key_env` names the variable that holds its key."""

    url: Url
    model: str = ""
    api_key_env: Variable = ""
    timeout: Seconds = 120.0
    context: Context = 0
    share_knowledge: bool = False  # whether it may be sent memories, and passages of the files that were added


@dataclass(frozen=True)
class McpServer:
    """A program to start, or an address. `allow` names its tools that may run unasked."""

    command: str = ""
    args: Annotated[tuple[str, ...], 'a list of texts, such as ["--root", "notes"]'] = ()
    env: Annotated[Mapping[str, str], 'a table of texts, such as {TOKEN = "abc"}'] = field(default_factory=dict)
    url: Url = ""
    api_key_env: Variable = ""
    timeout: Seconds = 60.0
    allow: Annotated[tuple[str, ...], "a list of its tools' names"] = ()


def _home() -> Path:
    return Path(os.environ.get("GRICE_HOME") or platformdirs.user_data_dir("grice", False)).expanduser()


def _cache() -> Path:
    return Path(os.environ.get("GRICE_CACHE") or platformdirs.user_cache_dir("grice", False)).expanduser()


def _built_in_personas() -> dict[str, str]:
    return table(__file__, "personas")


@dataclass(frozen=True)
class Settings:
    model: Name = DEFAULT_MODEL
    adapter: str = ""
    backend: BackendName = "auto"
    weights: WeightsName = "balanced"
    context: Context = 4096
    max_tokens: Annotated[int, Interval(ge=1)] = 1024
    temperature: Annotated[float, Interval(ge=0, le=2)] = 0.4
    threads: Annotated[int, Interval(ge=0, le=512)] = 0
    read_ahead: bool = True
    plain: bool = False
    persona: Name = "default"
    theme: Name = "grice-dark"
    personas: Mapping[str, str] = field(default_factory=_built_in_personas)
    endpoints: Mapping[str, Endpoint] = field(default_factory=dict)
    home: Path = field(default_factory=_home)
    cache: Path = field(default_factory=_cache)
    best_of: Annotated[int, Interval(ge=1, le=16)] = 1
    think: bool = False
    tools: bool = False
    mcp: Mapping[str, McpServer] = field(default_factory=dict)
    speech_model: Name = "openai/whisper-small"

    @property
    def file(self) -> Path:
        return self.home / "settings.toml"

    @property
    def database(self) -> Path:
        return self.home / "chats.db"

    @property
    def index(self) -> Path:
        return self.home / "knowledge.db"

    @property
    def server_key(self) -> Path:
        return self.home / "server.key"

    @property
    def logs(self) -> Path:
        return self.home / "logs"

    @property
    def calibration(self) -> Path:
        return self.home / "calibration.json"

    def find_persona(self, name: str = "") -> Persona:
        wanted = name or self.persona
        for known, prompt in self.personas.items():
            if known.casefold() == wanted.casefold():
                return Persona(known, prompt)
        raise GriceError(
            f"No persona is called {wanted}. Choose from {', '.join(self.personas)}, or add it to {self.file}."
        )


SETTINGS = {one.name: one.type for one in fields(Settings) if one.default is not MISSING}  # not its tables or folders
ENDPOINT_SETTINGS = {one.name: one.type for one in fields(Endpoint)}


def read_value(kind: Any, value: object, where: str) -> Any:
    """A value from TOML, or its spelling in a flag or the environment, as the type `kind`."""
    from pydantic import TypeAdapter, ValidationError  # slow to import, and most starts have no value to read

    spelt = str(value).strip().lower() if get_origin(kind) is Literal else str(value).strip()
    try:
        return TypeAdapter(kind).validate_python(value if isinstance(value, dict | list) else spelt)
    except ValidationError:  # whose own message quotes the value, which may be a key
        raise GriceError(f"{where} must be {_wanted(kind)}. Correct or remove it.") from None


def _wanted(kind: Any) -> str:
    match get_args(kind):
        case choices if get_origin(kind) is Literal:
            return "one of " + ", ".join(choices)
        case (*_, str(words)):
            return words
        case (number, Interval(ge=least, le=most)):
            return f"{_wanted(number)} from {least}" + (f" to {most:,}" if most else "")
    return {str: "text", bool: "true or false", int: "a whole number", float: "a number"}[kind]


def load_settings(**flags: object) -> Settings:
    """Settings from all three sources. A flag that is None was not given."""
    file = Settings().file
    table = table_of(_parse(file), str(file))
    personas = table_of(table.pop("personas", {}), f"[personas] in {file}", fold=False)
    endpoints = table_of(table.pop("endpoints", {}), f"[endpoints] in {file}", fold=False)
    mcp = table_of(table.pop("mcp", {}), f"[mcp] in {file}", fold=False)
    values = read_options(table, SETTINGS, str(file))
    given = {}
    for key, kind in SETTINGS.items():
        variable = f"GRICE_{key.upper()}"
        if flags.get(key) is not None:
            given[key] = read_value(kind, flags[key], "--" + key.replace("_", "-"))
        elif os.environ.get(variable):
            given[key] = read_value(kind, os.environ[variable], variable)
    own = {name: read_value(str, text, f"The persona {name} in {file}") for name, text in personas.items()}
    replaced = {name.casefold() for name in own}
    servers = {name: _endpoint(entry, f"[endpoints.{name}] in {file}") for name, entry in endpoints.items()}
    if "context" in given:
        servers = {name: replace(server, context=given["context"]) for name, server in servers.items()}
    if (values | given).get("adapter") == "none":
        values.pop("adapter", None)
        given.pop("adapter", None)
    if not (values | given).keys() & {"model", "adapter"}:
        given["model"] = default_model(_cache())
    return Settings(
        **values | given,
        personas={name: text for name, text in _built_in_personas().items() if name not in replaced} | own,
        endpoints=servers,
        mcp={name: _mcp_server(name, entry, f"[mcp.{name}] in {file}") for name, entry in mcp.items()},
    )


def default_threads() -> int:
    """One for each physical core that this process may use. More only wait for each other."""
    import psutil

    cores: int = psutil.cpu_count(logical=False) or 1
    process = psutil.Process()
    return min(cores, len(process.cpu_affinity())) if hasattr(process, "cpu_affinity") else cores


def default_model(cache: Path) -> str:
    """The one that has been fetched, if only one has. Otherwise the strong one, on a machine that suits it."""
    fetched = [name for name in ALIASES.values() if glob.glob(f"models/{name.split('/')[1]}-*/*.gguf", root_dir=cache)]
    if len(fetched) == 1:
        return fetched[0]
    import psutil

    suits = psutil.virtual_memory().total >= STRONG_BYTES and default_threads() >= STRONG_CORES
    return STRONG_MODEL if suits else DEFAULT_MODEL


def save_setting(settings: Settings, key: str, value: str | list[str], *tables: str) -> None:
    """Change one value in the file, or add to one list, keeping the user's comments and order."""
    import tomlkit

    from chatbot.files.atomic import replacing

    _parse(settings.file)
    table: Any = (document := tomlkit.parse(_text(settings.file)))

    def spelt(name: str) -> str:
        return name if name in table else next((own for own in table if _fold(own) == name), name)

    for name in tables:
        if spelt(name) not in table:
            raise GriceError(f"{settings.file} no longer has [{'.'.join(tables)}]. Put it back, or start Grice again.")
        table = table[spelt(name)]
    table[spelt(key)] = value if isinstance(value, str) else [*table.get(spelt(key), ()), *value]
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


def read_options(table: Mapping[str, object], kinds: Mapping[str, Any], where: str) -> dict[str, Any]:
    for key in table:
        if key not in kinds:
            close = difflib.get_close_matches(key, kinds, 1)
            remedy = f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(kinds)}."
            raise GriceError(f"{where} has an unknown setting, {key}. {remedy}")
    return {key: read_value(kinds[key], value, f"{key} in {where}") for key, value in table.items()}


def _endpoint(entry: object, where: str) -> Endpoint:
    values = read_options(table_of(entry, where), ENDPOINT_SETTINGS, where)
    if "url" not in values:
        raise GriceError(f'{where} has no url. Add one, such as url = "http://localhost:11434/v1".')
    return Endpoint(**values)


def _mcp_server(name: str, entry: object, where: str) -> McpServer:
    server = McpServer(**read_options(table_of(entry, where), {one.name: one.type for one in fields(McpServer)}, where))
    if len(name) > 30 or not re.fullmatch(r"[A-Za-z0-9-]+(?:_[A-Za-z0-9-]+)*", name):
        raise GriceError(f"{where} needs a name of up to 30 letters, digits and hyphens. Rename it.")
    if bool(server.command) == bool(server.url):
        raise GriceError(f'{where} needs either a command or a url, such as command = "uvx".')
    return server
