"""Work out what `--model` names: an endpoint, a file, a folder or a model on the Hub."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from chatbot.errors import GriceError
from chatbot.models.cache import cached_models
from chatbot.settings import ALIASES, DEFAULT_MODEL, Endpoint, Settings
from pragmatics.models.downloads import ENCODERS, SEARCH_MODELS

SUGGESTED = (*ALIASES.values(), "HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct")
BASELINE = "grice-baseline"  # the model type of a classic network
# owner/repository, then a GGUF file in it as /path.gguf or :Q4_K_M.
HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*(/\w[\w.-]*)?+)(?<!\.gguf)([:/](?P<file>.+))?", re.ASCII)


@dataclass(frozen=True)
class ModelName:
    """A model's full name. That of a local file or folder is its absolute path."""

    name: str
    endpoint: Endpoint | None = None
    adapter: Path | None = None


def known_models(settings: Settings) -> list[str]:
    cached = [model.name for model in cached_models(settings.cache)]
    return list(dict.fromkeys([*cached, *settings.endpoints, *SUGGESTED]))


def chat_models(settings: Settings) -> dict[str, str]:
    """The known models that can chat, each with its state."""
    fetched = [model for model in cached_models(settings.cache) if model.source or model.converted_sizes()]
    states = dict.fromkeys(known_models(settings), "will download")
    states |= {model.name: "ready" for model in fetched} | dict.fromkeys(settings.endpoints, "endpoint")
    others = (*ENCODERS, *SEARCH_MODELS, *(model.name for model in fetched if "int8" in model.converted_sizes()))
    return {name: state for name, state in states.items() if name not in others} | {settings.model: "in use"}


def short_name(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


def split_name(name: str) -> tuple[str, str | None]:
    """A Hub name's repository, and the GGUF file or quantization that is wanted of it."""
    parts = HUB_NAME.fullmatch(name)
    assert parts is not None
    return parts["repository"], parts["file"]


def resolve(name: str, settings: Settings) -> ModelName:
    server, _, served = name.partition(":")
    if endpoint := settings.endpoints.get(server):
        return ModelName(name, replace(endpoint, model=served or endpoint.model))
    path = Path(os.path.expanduser(name))
    if os.path.exists(path):
        return _local(_last_stage(path.resolve()), settings)
    if name.casefold() in ALIASES:
        return ModelName(ALIASES[name.casefold()])
    for known in known_models(settings):
        if name.casefold() in (known.casefold(), short_name(known).casefold()) and known != name:
            return resolve(known, settings)
    if "://" in name:
        raise GriceError(
            f"{name} is an address. Give it a name under [endpoints] in {settings.file}, and use that name."
        )
    if not HUB_NAME.fullmatch(name):
        raise GriceError(f"There is no model at {name}. Give a Hub name, a folder, a GGUF file or an endpoint's name.")
    return ModelName(name)


def _local(path: Path, settings: Settings) -> ModelName:
    if path.is_file():
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise GriceError(f"{path} is not a GGUF file. Give a GGUF file, or the folder of a Hugging Face model.")
    elif not (path / "config.json").exists():
        if not (path / "adapter_config.json").exists():
            raise GriceError(f"{path} has no config.json. Give the folder of a Hugging Face model, or a GGUF file.")
        if not (base := base_of(path)):
            raise GriceError(
                f"{path} does not name its base model. Give that with --model, and this folder with --adapter."
            )
        return replace(resolve(base, settings), adapter=find_adapter(str(path)))
    elif not any(any(path.glob(pattern)) for pattern in ("tokenizer*", "vocab*")):
        raise GriceError(f"{path} has no tokenizer.json. Save the model's tokenizer into the same folder.")
    return ModelName(str(path))


def _field(file: Path, name: str) -> str:
    with suppress(OSError, ValueError, AttributeError):
        return str(json.loads(file.read_bytes()).get(name) or "")
    return ""


def _last_stage(path: Path) -> Path:
    """A run of several stages stands for the model that it ended with."""
    return path / _field(path / "metrics.json", "final")


def is_run(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in ("adapter_config.json", "metrics.json"))


def base_of(adapter: Path) -> str:
    """The model that an adapter says it was trained on, if it names one. The two may have been moved together."""
    base = _field(adapter / "adapter_config.json", "base_model_name_or_path")
    beside = adapter.with_name(short_name(base) or adapter.name)
    if os.path.isabs(base) and not os.path.exists(base) and (beside / "config.json").exists():
        return str(beside)
    return "" if base and Path(base).resolve() == adapter else base


def model_type(folder: Path) -> str:
    return _field(folder / "config.json", "model_type")


def is_reward_model(adapter: Path) -> bool:
    return _field(adapter / "adapter_config.json", "task_type") == "SEQ_CLS"


def template_of(adapter: Path) -> str:
    """The chat template that it was trained with, if it keeps one."""
    file = adapter / "chat_template.jinja"
    return file.read_text("utf-8") if file.exists() else ""


def chosen_model(settings: Settings) -> ModelName:
    """An adapter brings its own base model, unless another than the default is chosen."""
    if not settings.adapter:
        return resolve(settings.model, settings)
    adapter = find_adapter(settings.adapter)
    base = base_of(adapter) if settings.model == DEFAULT_MODEL else ""
    return replace(resolve(base if _could_be_had(base) else settings.model, settings), adapter=adapter)


def with_adapter(settings: Settings, adapter: str) -> Settings:
    """Put an adapter on the model that it was trained on. With none, go on with the bare model."""
    base = base_of(find_adapter(adapter)) if adapter else ""
    return replace(settings, model=base or chosen_model(settings).name, adapter=adapter)


def _could_be_had(name: str) -> bool:
    return os.path.exists(name) or bool(HUB_NAME.fullmatch(name))


def find_adapter(folder: str) -> Path:
    path = _last_stage(Path(os.path.expanduser(folder)).resolve())
    if (path / "config.json").exists() and not (path / "adapter_config.json").exists():
        raise GriceError(f"{folder} is a whole model, not an adapter. Give it with --model.")
    for needed in ("adapter_config.json", "adapter_model.safetensors"):
        if not (path / needed).exists():
            raise GriceError(f"{folder} has no {needed}. Give the folder of a peft adapter saved as safetensors.")
    return path
