"""The two pretrained encoders. Each is loaded once, and carries every adapter made for it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer
from torch import Tensor

from pragmatics.models.downloads import locate
from pragmatics.models.labels import WINDOW, Text

BATCH_TOKENS = 1024


def _nearby_positions_only(attention: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> None:
    """DeBERTa scores every relative position, of which a short text uses few. Dropping the rest changes no result."""
    middle = len(options["rel_embeddings"]) // 2
    reach = attention.pos_ebd_size = min(middle, arguments[0].size(1))
    options["rel_embeddings"] = options["rel_embeddings"][middle - reach : middle + reach]


class Encoder:
    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = locate(name)
        self.name = name
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        classifies = "Classification" in str(transformers.AutoConfig.from_pretrained(folder).architectures)
        loader: Any = transformers.AutoModelForSequenceClassification if classifies else transformers.AutoModel
        # On a CPU, fused attention is the slower kind for texts this short.
        self.model = loader.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, attn_implementation="eager"
        ).requires_grad_(False)
        self.width: int = 2 * self.model.config.hidden_size
        self.adapters: PeftModel | None = None
        self._adapted: list[LoraLayer] = []
        for module in self.model.modules():
            if hasattr(module, "pos_ebd_size"):
                module.register_forward_pre_hook(_nearby_positions_only, with_kwargs=True)

    def new_adapter(self, name: str, rank: int, layers: int) -> list[torch.nn.Parameter]:
        """Low-rank changes to the linear maps of the top `layers` layers. Returns what there is to train."""
        body, first = self.model.base_model, self.model.config.num_hidden_layers - layers
        targets = [
            path
            for path, module in body.named_modules()
            if isinstance(module, torch.nn.Linear)
            and (layer := re.search(r"\.(\d+)\.", path))
            and int(layer[1]) >= first
        ]
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets)
        self.adapters = get_peft_model(body, config, name)
        self._find_adapted()
        return [parameter for parameter in body.parameters() if parameter.requires_grad]

    def load_adapter(self, name: str, folder: Path) -> None:
        if self.adapters is None:
            self.adapters = PeftModel.from_pretrained(self.model.base_model, folder, name)
        else:
            self.adapters.load_adapter(folder, name)
        self._find_adapted()

    def _find_adapted(self) -> None:
        self._adapted = [module for module in self.model.modules() if isinstance(module, LoraLayer)]

    def _use(self, adapter: str | None) -> None:
        """Layer by layer, since peft's own switch walks the whole model, which takes as long as reading a sentence."""
        names = [adapter] if adapter else []
        for layer in self._adapted:
            if layer.active_adapters != names:
                layer.set_adapter(names, inference_mode=not torch.is_grad_enabled())

    def embed(self, texts: Sequence[Text], adapter: str | None = None) -> Tensor:
        """For each text, the mean of its tokens' vectors and then its first token's."""
        vectors = torch.zeros(len(texts), self.width, device=self.model.device)
        self._use(adapter)
        for places, batch in self._batches(texts):
            hidden = self.model.base_model(**batch).last_hidden_state.float()
            mask = batch["attention_mask"].unsqueeze(-1)
            vectors[places] = torch.cat([(hidden * mask).sum(1) / mask.sum(1), hidden[:, 0]], -1)
        return vectors

    def classify(self, texts: Sequence[Text]) -> list[dict[str, float]]:
        """The log-probability of each of the pretrained model's own labels."""
        labels = self.model.config.id2label
        scores = torch.zeros(len(texts), len(labels))
        self._use(None)
        for places, batch in self._batches(texts):
            scores[places] = self.model(**batch).logits.log_softmax(-1)
        return [{labels[number]: score for number, score in enumerate(row)} for row in scores.tolist()]

    def _batches(self, texts: Sequence[Text]) -> Iterator[tuple[list[int], dict[str, Tensor]]]:
        """Texts of like length go together, so that little is spent on padding."""
        if not texts:
            return
        tokens = self.tokenizer(list(texts), truncation=True, max_length=WINDOW, split_special_tokens=True)
        lengths = [len(ids) for ids in tokens["input_ids"]]
        waiting = sorted(range(len(texts)), key=lengths.__getitem__)
        while waiting:
            longest = lengths[waiting[-1]]
            places: list[int] = []
            padding = 0
            while waiting and len(places) * longest < BATCH_TOKENS and padding + longest - lengths[waiting[-1]] < 128:
                places.append(waiting.pop())
                padding += longest - lengths[places[-1]]
            batch = self.tokenizer.pad({key: [rows[place] for place in places] for key, rows in tokens.items()})
            yield places, {key: torch.tensor(rows, device=self.model.device) for key, rows in batch.items()}
