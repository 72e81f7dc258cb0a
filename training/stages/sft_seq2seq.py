"""Supervised fine-tuning of BART, T5 or Marian, on summaries or translations."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoModelForSeq2SeqLM

from chatbot.backends.batching import by_length
from chatbot.progress import counting
from chatbot.translation.languages import language_name
from training.data.examples import Rewrite
from training.data.tokens import IGNORED
from training.reports.decoding import READ_TOKENS, inputs_of
from training.reports.rewrites import SHORTEST, overlap_change
from training.runner.packing import padded
from training.runner.precision import placed
from training.runner.stage import Attempt, Change, Encoded, Sample, Stage
from training.runner.weights import Weights
from training.stages.sft import MOST_WRITTEN


class SftSeq2Seq(Stage):
    lora_rate, full_rate = 1e-3, 1e-4

    @cached_property
    def tokenizer(self) -> Any:
        return self.start.tokenizer()

    @cached_property
    def task(self) -> tuple[str, dict[str, Any]]:
        """Its name and settings in a checkpoint's configuration. T5 is told its task by a prefix."""
        first = self.corpus.training[0]
        assert isinstance(first, Rewrite)
        name, prefix = first.task, "summarize: "
        if first.languages:
            prefix = "translate {} to {}: ".format(*map(language_name, first.languages))
        own = (getattr(self.config, "task_specific_params", None) or {}).get(name, {})
        return name, {"prefix": prefix if "t5" in self.config.model_type else ""} | own

    def encode_one(self, example: Rewrite) -> Encoded:
        tokens = self.tokenizer(self.task[1]["prefix"] + example.source, split_special_tokens=True).input_ids
        labels = self.tokenizer(text_target=example.target, split_special_tokens=True).input_ids
        return Encoded({"input_ids": tokens, "labels": labels}, (len(tokens), len(labels)), example)

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        source, target = (self.tokenizer.decode(encoded.record[name]) for name in ("input_ids", "labels"))
        return [(source + "\n", False), (target, True)]

    def trainable(self) -> Any:
        model = self.start.trainable(AutoModelForSeq2SeqLM, "SEQ_2_SEQ_LM", self.plan.rank, self.plan.full)
        if self.plan.full and self.config.model_type == "marian":
            # Its decoder starts from the pad token, whose embedding CTranslate2 takes to be zero.
            pad = torch.tensor([self.config.pad_token_id])
            model.get_input_embeddings().weight.register_hook(lambda grad: grad.index_fill(0, pad.to(grad.device), 0))
        return model

    def trained(self, weights: Weights) -> Any:
        return placed(weights.load(AutoModelForSeq2SeqLM))

    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        collator = transformers.DataCollatorForSeq2Seq(self.tokenizer)
        return transformers.Trainer(model, transformers.TrainingArguments(**arguments), collator, rows)

    def save(self, model: Any, state: Mapping[str, Any], out: Path) -> None:
        """Whole, since CTranslate2 takes no adapter, and for this task alone, with the lengths that it has learnt."""
        if not self.plan.full:
            model = model.merge_and_unload()
            state = model.state_dict()
        name, settings = self.task
        lengths = torch.tensor([float(one.lengths[1]) for one in self.training])
        learnt = {"min_length": int(lengths.quantile(SHORTEST)), "max_length": 2 * int(lengths.max())}
        model.config.task_specific_params = {name: settings | learnt}
        model.save_pretrained(out, state_dict=state)
        self.tokenizer.save_pretrained(out)

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        examples = [one.example for one in self.held_out[:MOST_WRITTEN]]
        before, after = self._tried(self.untrained()), self._tried(self.trained(result))
        changes = [
            Change("loss", before.losses, after.losses, [one.lengths[1] for one in self.held_out]),
            overlap_change(examples, before.texts, after.texts),
        ]
        return changes, list(map(Sample, (one.source for one in examples), before.texts, after.texts))

    @torch.inference_mode()
    def _tried(self, model: Any) -> Attempt:
        """The loss of every example, and greedy outputs for the first few."""
        losses: dict[int, float] = {}
        texts: dict[int, str] = {}
        cut = list(by_length([one.lengths[0] for one in self.held_out], 2 * READ_TOKENS))
        for batch in counting("Measuring", cut, self.report):
            records = [self.held_out[place].record for place in batch]
            inputs = inputs_of([one["input_ids"] for one in records], self.tokenizer.pad_token_id, model.device)
            labels = padded([one["labels"] for one in records], IGNORED, model.device)
            logits = model(**inputs, labels=labels).logits.float().transpose(1, 2)
            each = torch.nn.functional.cross_entropy(logits, labels, reduction="none").sum(1)
            losses.update(zip(batch, each.tolist(), strict=True))
            if asked := [row for row, place in enumerate(batch) if place < MOST_WRITTEN]:
                some = {name: tensor[asked] for name, tensor in inputs.items()}
                written = model.generate(**some, num_beams=1, min_length=0, max_new_tokens=self.plan.max_tokens)
                decoded = self.tokenizer.batch_decode(written, skip_special_tokens=True)
                texts.update(zip((batch[row] for row in asked), decoded, strict=True))
        return Attempt([losses[place] for place in sorted(losses)], [texts[place] for place in sorted(texts)])
