"""Choose the engine for a model, and load it. Engines are imported only when chosen: they are slow to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from chatbot.backends.engine import Lora
from chatbot.backends.gpu import GpuError, check_room, cpu_instead, only_torch_has_gpu
from chatbot.backends.protocol import Backend
from chatbot.errors import GriceError, UnconvertibleError
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_adapter, fetch_gguf, fetch_source
from chatbot.models.interim import fetch_soonest
from chatbot.models.names import BASELINE, chosen_model, is_reward_model, model_type, template_of
from chatbot.progress import Progress, Reporter, unreported
from chatbot.settings import Settings


def open_backend(settings: Settings, report: Reporter = unreported) -> Backend:
    """Load `settings.model`, downloading and converting it first if need be."""
    return prepare_backend(settings, report)()


def prepare_backend(
    settings: Settings, report: Reporter = unreported, *, in_helper: bool = False, hurry: bool = False
) -> Callable[[], Backend]:
    """Do all but take the memory, so that a model in use can be kept until the next is sure to exist.

    In a `hurry`, interim weights stand in while the chosen ones are made in the background.
    """
    named = chosen_model(settings)
    adapter = named.adapter
    if named.endpoint:
        if adapter:
            raise GriceError("An endpoint cannot take an adapter. Leave out --adapter, or use a local model.")
        from chatbot.backends.endpoint import EndpointBackend

        endpoint = EndpointBackend(named.name, named.endpoint, settings.context, report)
        return lambda: endpoint
    if adapter and is_reward_model(adapter):
        raise GriceError(f"{adapter} is a reward model, which only scores replies. Give a chat model.")
    if model_type(Path(named.name)) == BASELINE:
        raise GriceError(f"{named.name} cannot chat. Give it to the command grice summarize, translate or eval.")
    return _LocalLoader(CachedModel(settings.cache, named.name), adapter, settings, report, in_helper, hurry).prepare()


@dataclass(frozen=True)
class _LocalLoader:
    model: CachedModel
    adapter: Path | None
    settings: Settings
    report: Reporter
    in_helper: bool
    hurry: bool

    @property
    def name(self) -> str:
        return f"{self.model.name} + {self.adapter.name}" if self.adapter else self.model.name

    def prepare(self, cuda: bool = True) -> Callable[[], Backend]:
        model, adapter, backend = self.model, self.adapter, self.settings.backend
        if backend == "llama.cpp" or (backend == "auto" and not (cuda and only_torch_has_gpu())):
            try:
                lora = Lora(str(fetch_adapter(adapter, model, self.report)), template_of(adapter)) if adapter else None
                file = (fetch_soonest if self.hurry else fetch_gguf)(model, self.settings.weights, self.report)
                return partial(self._on_llamacpp, file, lora)
            except UnconvertibleError as error:
                if backend == "llama.cpp":
                    raise GriceError(
                        f"{model.name} cannot be converted for llama.cpp: {error}. Use --backend transformers."
                    ) from error
        source = fetch_source(model, self.report)
        if source.is_dir():
            return self._prepare_transformers(source, cuda)
        if adapter or backend == "transformers":
            raise GriceError(
                f"{model.name} is a GGUF file, which only llama.cpp runs. Leave out --backend and --adapter."
            )
        return partial(self._on_llamacpp, source, None)

    def _prepare_transformers(self, folder: Path, cuda: bool) -> Callable[[], Backend]:
        try:
            if cuda:
                check_room(folder, self.settings.context)
        except GpuError as error:
            self.report(cpu_instead(self.name, error))
            return self.prepare(cuda=False)
        return partial(self._on_transformers, folder, cuda)

    def _on_llamacpp(self, file: Path, lora: Lora | None) -> Backend:
        self.report(Progress("Loading"))
        from chatbot.backends.llamacpp import LlamaCppBackend

        context, threads = self.settings.context, self.settings.threads
        k_quants = file.parent == self.model.folder and self.settings.weights == "balanced"
        ends, think = self.model.end_tokens(), self.settings.think
        return LlamaCppBackend(self.name, file, context, threads, self.in_helper, lora, ends, k_quants, think)

    def _on_transformers(self, folder: Path, cuda: bool) -> Backend:
        self.report(Progress("Loading"))
        from chatbot.backends.pytorch import TransformersBackend, release_gpu

        context, threads = self.settings.context, self.settings.threads
        try:
            return TransformersBackend(self.name, folder, context, threads, self.adapter, cuda, self.settings.think)
        except GpuError as error:
            self.report(cpu_instead(self.name, error))
        release_gpu()  # only here, since the error's traceback held on to the weights
        return self.prepare(cuda=False)()
