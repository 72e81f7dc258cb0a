"""Choose the engine for a model, and load it. Engines are imported only when chosen: they are slow to."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from chatbot.backends.engine import Lora, has_gpu
from chatbot.backends.protocol import Backend
from chatbot.errors import GriceError, UnconvertibleError
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_adapter, fetch_gguf, fetch_source
from chatbot.models.names import BASELINE, chosen_model, is_reward_model, model_type, template_of
from chatbot.progress import Progress, Reporter, unreported
from chatbot.settings import Settings


def open_backend(settings: Settings, report: Reporter = unreported) -> Backend:
    """Load `settings.model`, downloading and converting it first if need be."""
    return prepare_backend(settings, report)()


def prepare_backend(
    settings: Settings, report: Reporter = unreported, *, in_helper: bool = False
) -> Callable[[], Backend]:
    """Do all but take the memory, so that a model in use can be kept until the next is sure to exist."""
    named = chosen_model(settings)
    adapter = named.adapter
    if named.endpoint:
        if adapter:
            raise GriceError("An endpoint cannot take an adapter. Leave out --adapter, or use a local model.")
        from chatbot.backends.endpoint import EndpointBackend

        endpoint = EndpointBackend(named.name, named.endpoint, settings.context)
        return lambda: endpoint
    if adapter and is_reward_model(adapter):
        raise GriceError(f"{adapter} is a reward model, which only scores replies. Give a chat model.")
    if model_type(Path(named.name)) == BASELINE:
        raise GriceError(f"{named.name} cannot chat. Give it to the command grice summarize, translate or eval.")

    model = CachedModel(settings.cache, named.name)
    name = f"{model.name} + {adapter.name}" if adapter else model.name
    if settings.backend != "transformers" and not (settings.backend == "auto" and _only_torch_has_gpu()):
        try:
            lora = Lora(str(fetch_adapter(adapter, model, report)), template_of(adapter)) if adapter else None
            file = fetch_gguf(model, settings.weights, report)
            return partial(_on_llamacpp, name, file, lora, settings, report, in_helper)
        except UnconvertibleError as error:
            if settings.backend == "llama.cpp":
                raise GriceError(
                    f"{model.name} cannot be converted for llama.cpp: {error}. Use --backend transformers."
                ) from error
    source = fetch_source(model, report)
    if source.is_dir():
        return partial(_on_transformers, name, source, adapter, settings, report)
    if adapter or settings.backend == "transformers":
        raise GriceError(f"{model.name} is a GGUF file, which only llama.cpp runs. Leave out --backend and --adapter.")
    return partial(_on_llamacpp, name, source, None, settings, report, in_helper)


def _on_llamacpp(
    name: str, file: Path, lora: Lora | None, settings: Settings, report: Reporter, in_helper: bool
) -> Backend:
    report(Progress("Loading"))
    from chatbot.backends.llamacpp import LlamaCppBackend

    return LlamaCppBackend(name, file, settings.context, settings.threads, in_helper, lora)


def _on_transformers(name: str, folder: Path, adapter: Path | None, settings: Settings, report: Reporter) -> Backend:
    report(Progress("Loading"))
    from chatbot.backends.pytorch import TransformersBackend

    return TransformersBackend(name, folder, settings.context, settings.threads, adapter)


def _only_torch_has_gpu() -> bool:
    """llama.cpp's wheel drives Apple's GPUs itself, but not NVIDIA's."""
    if not shutil.which("nvidia-smi"):  # spares everyone else the seconds that importing torch takes
        return False
    import torch

    return torch.cuda.is_available() and not has_gpu()
