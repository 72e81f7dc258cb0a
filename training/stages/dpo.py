"""Direct preference optimization: the loss is −log σ(β · (Δ(chosen) − Δ(rejected))), where Δ = log π / π_start."""

from collections.abc import Sequence
from typing import Any

from trl import DPOConfig, DPOTrainer

from pragmatics import Role, Utterance
from training.data.corpus import longer_wins
from training.data.examples import Dialogue, Pair
from training.reports.decoding import answered, surprisals
from training.reports.drift import measure_drift
from training.runner.stage import Change, Encoded, Log, Sample, Stage
from training.runner.weights import Weights
from training.stages.reward import wins
from training.stages.sft import MOST_WRITTEN

SIDES = ("chosen_ids", "rejected_ids")


class TokenizedTrainer(DPOTrainer):
    def _prepare_dataset(self, dataset: Any, *arguments: Any, **options: Any) -> Any:
        """The rows come as tokens. TRL's own step would read a control token in a message as one."""
        return dataset


class Dpo(Stage):
    lora_rate, passes = 1e-4, 1
    curves = ("loss", "accuracy", "margin")

    def encode_one(self, example: Pair) -> Encoded:
        prompt = self.encoder.prompt(example.prompt)
        replies = list(map(self.encoder.reply, (example.chosen, example.rejected)))
        record = {"prompt_ids": prompt, **dict(zip(SIDES, replies, strict=True))}
        return Encoded(record, tuple(len(prompt) + len(reply) for reply in replies), example)

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        prompt, chosen, rejected = map(self.tokenizer.decode, encoded.record.values())
        return [(f"{prompt}\nchosen: ", False), (chosen, True), ("\nrejected: ", False), (rejected, True)]

    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        config = DPOConfig(**arguments, beta=self.plan.beta, max_length=None, pad_to_multiple_of=None)
        return TokenizedTrainer(model, args=config, train_dataset=rows, processing_class=self.tokenizer)

    def noted(self, logged: Log) -> Log:
        return {"loss": logged["loss"], "accuracy": logged["rewards/accuracies"], "margin": logged["rewards/margins"]}

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        """A pair is right if training raised its chosen reply more than its rejected one. Untrained, all are ties."""
        records, pairs = [one.record for one in self.held_out], [one.example for one in self.held_out]
        margins: list[list[float]] = []

        def note_margins(model: Any) -> None:
            chosen, rejected = (
                surprisals(model, [answered(one["prompt_ids"], one[side]) for one in records], self.report)
                for side in SIDES
            )
            margins.append([worse - better for better, worse in zip(chosen, rejected, strict=True)])

        asked = [Dialogue((*one.prompt, Utterance(Role.ASSISTANT, one.chosen))) for one in pairs[:MOST_WRITTEN]]
        drift = measure_drift(self, result, asked, note_margins)
        longer = {"the longer reply wins": list(map(longer_wins, pairs))}
        accuracy = Change("accuracy", [0.5] * len(pairs), wins(*margins), baselines=longer, groups=self.groups)
        return [accuracy, *drift.changes], drift.samples
