"""A trainer for the stages that move a chat model away from where it began: RLHF, DPO and KTO."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import torch
import transformers
from torch import Tensor
from trl.trainer.utils import disable_dropout_in_model, use_adapter

from training.runner.packing import Group, reply_logprobs

Record = Mapping[str, Any]
REFERENCE = "reference"


class PolicyTrainer(transformers.Trainer):
    """Each record has `prompt_ids` and `replies`. A step is handed over whole, and learnt from a part at a time."""

    def __init__(self, model: Any, rows: Any, tokenizer: Any, **arguments: Any) -> None:
        self._at_once = arguments["per_device_train_batch_size"]
        arguments["per_device_train_batch_size"] *= arguments.pop("gradient_accumulation_steps")
        disable_dropout_in_model(model)
        self._reference = _keep_reference(model)
        self._figures: dict[str, list[float]] = defaultdict(list)
        config = transformers.TrainingArguments(**arguments, remove_unused_columns=False)
        super().__init__(model, config, data_collator=list, train_dataset=rows, processing_class=tokenizer)

    def prepared(self, records: Sequence[Record]) -> Sequence[Record]:
        return records

    @abstractmethod
    def losses(self, records: Sequence[Record], shifts: Sequence[Tensor]) -> Tensor:
        """`shifts` has log π / π_start for each token of each of the records' replies."""

    def note(self, name: str, values: Sequence[float]) -> None:
        self._figures[name] += values

    def training_step(self, model: Any, inputs: Sequence[Record], num_items_in_batch: Any = None) -> Tensor:
        records, bare = self.prepared(inputs), self.accelerator.unwrap_model(model)
        model.train()
        total = torch.zeros((), device=self.args.device)
        for start in range(0, len(records), self._at_once):
            part = records[start : start + self._at_once]
            groups: list[Group] = [(one["prompt_ids"], one["replies"]) for one in part]
            with torch.no_grad(), use_adapter(bare, self._reference):
                before = reply_logprobs(model, bare, groups)
            with self.accelerator.no_sync(model) if start + len(part) < len(records) else nullcontext():
                shifts = list(map(torch.sub, reply_logprobs(model, bare, groups), before))
                loss = self.losses(part, shifts).mean() * len(part) / len(records)
                self.accelerator.backward(loss)
            total += loss.detach()
        return total

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        for name, values in self._figures.items():
            mean = torch.tensor(values, dtype=torch.float32, device=self.args.device).mean()
            logs[name] = self.accelerator.reduce(mean, "mean").item()
        self._figures.clear()
        super().log(logs, start_time)


def _keep_reference(model: Any) -> str | None:
    """The name of a frozen copy of the adapter as it starts. A new one changes nothing, and needs no copy."""
    if not any(weights.any() for name, weights in model.named_parameters() if "lora_B" in name):
        return None
    model.add_adapter(REFERENCE, model.peft_config["default"])
    for name, weights in model.named_parameters():
        if ".default." in name:
            model.get_parameter(name.replace(".default.", f".{REFERENCE}.")).data = weights.data.clone()
    return REFERENCE
