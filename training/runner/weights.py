"""The model that a stage starts from or ends with: its tokenizer, its weights, and a LoRA adapter on them."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import peft
import torch
import transformers
from safetensors.torch import load_file

from chatbot.errors import GriceError
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_source
from chatbot.models.names import resolve, template_of
from chatbot.progress import Reporter
from chatbot.settings import load_settings
from training.runner.precision import in_bf16, is_halved, widen_activations

LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
# For a model with no template. It needs no new tokens, which an adapter could not learn to write.
TEMPLATE = (
    "OPENING{% for message in messages %}{{ message.role | capitalize }}:\n{{ message.content }}"
    "{% if message.role == 'assistant' %}ENDING{% endif %}{{ '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ 'Assistant:\\n' }}{% endif %}"
)


def count_parameters(config: Any) -> int:
    with torch.device("meta"):
        return int(transformers.AutoModel.from_config(config, trust_remote_code=False).num_parameters())


@dataclass(frozen=True)
class Weights:
    """`name` and `folder` are those of the whole model, under the `adapter` if there is one."""

    name: str
    folder: Path
    adapter: Path | None = None

    @classmethod
    def find(cls, name: str, report: Reporter) -> Self:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        settings = load_settings()
        named = resolve(name, settings)
        folder = None if named.endpoint else fetch_source(CachedModel(settings.cache, named.name), report)
        if folder is None or folder.is_file():
            raise GriceError(f"{name} is an endpoint or a GGUF file. Training needs a Hugging Face model or a run.")
        return cls(named.name, folder, named.adapter)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, RuntimeError, KeyError) as error:
            cause = textwrap.shorten(str(error), 200)
            raise GriceError(f"{self.adapter or self.name} cannot be loaded for this: {cause} Try another.") from error

    @cached_property
    def config(self) -> Any:
        with self._loading():
            return transformers.AutoConfig.from_pretrained(self.folder, **LOCAL)

    def tokenizer(self) -> Any:
        own = self.adapter and template_of(self.adapter)
        with self._loading():
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.adapter if own else self.folder, **LOCAL)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer

    def chat_tokenizer(self) -> Any:
        tokenizer = self.tokenizer()
        if not tokenizer.chat_template:
            template = TEMPLATE.replace("OPENING", tokenizer.cls_token or "")
            tokenizer.chat_template = template.replace("ENDING", tokenizer.eos_token or tokenizer.sep_token)
        return tokenizer

    def bare(self, kind: Any, full: bool = False, **options: Any) -> tuple[Any, set[str]]:
        """Without the adapter, and with the names of the modules that it has no weights for.

        Frozen weights may go to bfloat16. Those to be trained in `full` stay in float32.
        """
        halved = not full and is_halved(self.config, count_parameters(self.config))
        dtype = torch.bfloat16 if halved else torch.float32
        with self._loading():
            model, found = kind.from_pretrained(
                self.folder, dtype=dtype, use_safetensors=True, output_loading_info=True, **LOCAL, **options
            )
        if halved and not in_bf16():
            widen_activations(model)
        model.name_or_path = self.name  # which peft records, and which should hold on another machine
        lacking = {*found["missing_keys"], *(entry[0] for entry in found["mismatched_keys"])}
        return model, {name.rpartition(".")[0] for name in lacking}

    def load(self, kind: Any, full: bool = False, **options: Any) -> Any:
        """With the adapter merged in, if it is to be trained in `full`."""
        model, _ = self.bare(kind, full, **options)
        if not self.adapter:
            return model
        with self._loading():
            model = peft.PeftModel.from_pretrained(model, self.adapter)
        return model.merge_and_unload().requires_grad_(True) if full else model

    def adapted(self, model: Any, task: str, rank: int, heads: set[str]) -> Any:
        """A bare model with an adapter to train. An earlier stage's is carried on, so that a run has only one."""
        config: Any = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
        if self.adapter:
            config = peft.PeftConfig.from_pretrained(str(self.adapter))
        config.task_type, config.inference_mode = task, False
        config.modules_to_save = sorted({*heads, *(config.modules_to_save or ())}) or None
        model = peft.get_peft_model(model, config)
        for weights in model.parameters():  # a head is copied in the format of the frozen weights
            weights.data = weights.data.float() if weights.requires_grad else weights.data
        if self.adapter:
            fresh = peft.get_peft_model_state_dict(model, save_embedding_layers=False)
            with self._loading():
                peft.set_peft_model_state_dict(model, fresh | load_file(self.adapter / "adapter_model.safetensors"))
        return model

    def trainable(self, kind: Any, task: str, rank: int, full: bool) -> Any:
        if not full:
            return self.adapted(self.bare(kind)[0], task, rank, set())
        model = self.load(kind, full=True)
        for name, weights in model.named_parameters():
            # Marian's positions are computed, and never saved. Loading unfreezes them.
            weights.requires_grad_(name not in (model._keys_to_ignore_on_save or ()))
        return model
