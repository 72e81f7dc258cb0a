"""A pretrained encoder in torch, with one adapter: for training, and for the classifiers that users train."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, PeftModel, get_peft_model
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
        for module in self.model.modules():
            if hasattr(module, "pos_ebd_size"):
                module.register_forward_pre_hook(_nearby_positions_only, with_kwargs=True)

    def new_adapter(self, rank: int, layers: int) -> list[torch.nn.Parameter]:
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
        self.adapters = get_peft_model(body, config)
        return [parameter for parameter in body.parameters() if parameter.requires_grad]

    def load_adapter(self, folder: Path) -> None:
        self.adapters = PeftModel.from_pretrained(self.model.base_model, folder)

    def embed(self, texts: Sequence[Text]) -> Tensor:
        """For each text, the mean of its tokens' vectors and then its first token's."""
        vectors = torch.zeros(len(texts), self.width, device=self.model.device)
        for places, batch in self._batches(texts):
            hidden = self.model.base_model(**batch).last_hidden_state.float()
            mask = batch["attention_mask"].unsqueeze(-1)
            vectors[places] = torch.cat([(hidden * mask).sum(1) / mask.sum(1), hidden[:, 0]], -1)
        return vectors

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
