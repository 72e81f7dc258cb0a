"""Choose the engine for a model, and load it. Engines are imported only when chosen: they are slow to."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from chatbot.backends.protocol import Backend
from chatbot.errors import GriceError, UnconvertibleError
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_gguf, fetch_source
from chatbot.models.names import find_adapter, resolve
from chatbot.progress import Progress, Reporter, unreported
from chatbot.settings import Settings


def open_backend(settings: Settings, report: Reporter = unreported) -> Backend:
    """Load `settings.model`, downloading and converting it first if need be."""
    return prepare_backend(settings, report)()


def prepare_backend(
    settings: Settings, report: Reporter = unreported, *, in_helper: bool = False
) -> Callable[[], Backend]:
    """Do all but take the memory, so that a model in use can be kept until the next is sure to exist."""
    named = resolve(settings.model, settings)
    adapter = find_adapter(settings.adapter) if settings.adapter else named.adapter
    if adapter and (named.endpoint or settings.backend == "llama.cpp"):
        raise GriceError(
            "An adapter needs the transformers backend. Leave out --adapter, or use a local model with --backend auto."
        )
    if named.endpoint:
        from chatbot.backends.endpoint import EndpointBackend

        endpoint = EndpointBackend(named.name, named.endpoint, settings.context)
        return lambda: endpoint

    model = CachedModel(settings.cache, named.name)
    if settings.backend == "transformers" or adapter:
        source = fetch_source(model, report)
        if source.is_file():
            raise GriceError(
                f"{model.name} is a GGUF file, which only llama.cpp runs. Leave out --backend and --adapter."
            )
    elif settings.backend == "auto" and _only_torch_has_gpu():
        source = fetch_source(model, report)
    else:
        try:
            source = fetch_gguf(model, settings.weights, report)
        except UnconvertibleError as error:
            if settings.backend == "llama.cpp":
                raise GriceError(
                    f"{model.name} cannot be converted for llama.cpp: {error}. Use --backend transformers."
                ) from error
            source = fetch_source(model, report)
    return partial(_load, model.name, source, adapter, settings, report, in_helper)


def _load(
    name: str, source: Path, adapter: Path | None, settings: Settings, report: Reporter, in_helper: bool
) -> Backend:
    report(Progress("Loading"))
    if source.is_file():
        from chatbot.backends.llamacpp import LlamaCppBackend

        return LlamaCppBackend(name, source, settings.context, settings.threads, in_helper)
    from chatbot.backends.pytorch import TransformersBackend

    label = f"{name} + {adapter.name}" if adapter else name
    return TransformersBackend(label, source, settings.context, settings.threads, adapter)


def _only_torch_has_gpu() -> bool:
    """llama.cpp's wheel drives Apple's GPUs itself, but not NVIDIA's."""
    if not shutil.which("nvidia-smi"):  # spares everyone else the seconds that importing torch takes
        return False
    import torch

    from chatbot.backends.engine import has_gpu

    return torch.cuda.is_available() and not has_gpu()
