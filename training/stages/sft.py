"""Supervised fine-tuning: next-token loss on the assistant's turns."""

from collections.abc import Sequence
from typing import Any

from trl import SFTConfig, SFTTrainer

from chatbot.backends.protocol import TOP_K, TOP_P
from chatbot.settings import Settings
from training.data.examples import Dialogue
from training.reports.decoding import Labelled, count_labels, surprisals, write_replies
from training.runner.packing import token_losses
from training.runner.stage import Attempt, Change, Encoded, Sample, Stage
from training.runner.weights import Weights

MOST_WRITTEN = 50  # held-out prompts that are answered


class LabelledTrainer(SFTTrainer):
    """On a CPU, TRL runs the output layer over prompts and padding too, and again for the gradient."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        if self.args.device.type == "cuda":
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        losses = token_losses(model, self.accelerator.unwrap_model(model), inputs["input_ids"], inputs["labels"])
        return losses.sum() / num_items_in_batch * self.accelerator.num_processes


def next_token_trainer(model: Any, tokenizer: Any, rows: Any, **arguments: Any) -> Any:
    config = SFTConfig(**arguments, dataset_kwargs={"skip_prepare_dataset": True}, pad_to_multiple_of=None)
    return LabelledTrainer(model, config, train_dataset=rows, processing_class=tokenizer)


def labelled(encoded: Sequence[Encoded]) -> list[Labelled]:
    return [(one.record["input_ids"], one.record["labels"]) for one in encoded]


class Sft(Stage):
    def encode_one(self, example: Dialogue) -> Encoded:
        tokens, labels = self.encoder.dialogue(example.messages, example.learnt)
        return Encoded({"input_ids": tokens, "labels": labels}, (len(tokens),), example)

    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        return next_token_trainer(model, self.tokenizer, rows, **arguments)

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        examples, asked = labelled(self.held_out), [one.example.prompt for one in self.held_out[:MOST_WRITTEN]]
        prompts = list(map(self.encoder.prompt, asked))
        as_in_chat = {"temperature": Settings.temperature, "top_k": TOP_K, "top_p": TOP_P}

        def tried(model: Any) -> Attempt:
            replies = write_replies(model, self.tokenizer, prompts, self.plan.max_tokens, self.report, **as_in_chat)
            stops = [float(one.ended and bool(one.text)) for one in replies]
            return Attempt(surprisals(model, examples, self.report), [one.text for one in replies], stops)

        before, after = tried(self.untrained()), tried(self.trained(result))
        changes = [
            Change("loss", before.losses, after.losses, count_labels(examples), groups=self.groups),
            Change("stops", before.stops, after.stops),
        ]
        return changes, list(map(Sample, (prompt[-1].content for prompt in asked), before.texts, after.texts))
