"""Direct preference optimization: the loss is −log σ(β · (Δ(chosen) − Δ(rejected))), where Δ = log π / π_start."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from pragmatics import Role, Utterance
from training.data.corpus import longer_wins
from training.data.examples import Dialogue, Pair
from training.reports.drift import measure_drift, only_length
from training.runner.policy import PolicyTrainer, Record
from training.runner.stage import Change, Encoded, Sample, Stage
from training.runner.weights import Weights
from training.stages.length import ending_losses, length_odds
from training.stages.reward import wins
from training.stages.sft import MOST_WRITTEN


class DpoTrainer(PolicyTrainer):
    beta: float

    def losses(self, records: Sequence[Record], shifts: Sequence[Tensor]) -> Tensor:
        chosen, rejected = torch.stack([shift.sum() for shift in shifts]).view(-1, 2).T
        margins = self.beta * (chosen - rejected)
        self.note("margin", margins.tolist())
        self.note("accuracy", wins(chosen.tolist(), rejected.tolist()))
        odds = margins.new_tensor([one["length_odds"] for one in records])
        return -torch.nn.functional.logsigmoid(margins + odds) + ending_losses(shifts).view(-1, 2).sum(1)


class Dpo(Stage):
    lora_rate, passes = 1e-4, 1
    curves = ("loss", "accuracy", "margin")

    def encode_one(self, example: Pair) -> Encoded:
        prompt = self.encoder.prompt(example.prompt)
        replies = list(map(self.encoder.reply, (example.chosen, example.rejected)))
        lengths = tuple(len(prompt) + len(reply) for reply in replies)
        return Encoded({"prompt_ids": prompt, "replies": replies}, lengths, example)

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        prompt, chosen, rejected = map(
            self.tokenizer.decode, (encoded.record["prompt_ids"], *encoded.record["replies"])
        )
        return [(f"{prompt}\nchosen: ", False), (chosen, True), ("\nrejected: ", False), (rejected, True)]

    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        # A preference for shorter replies is left to be learnt.
        odds = length_odds([one.example for one in self.training], either_way=False)
        trainer = DpoTrainer(model, rows.add_column("length_odds", odds), self.tokenizer, **arguments)
        trainer.beta = self.plan.beta
        return trainer

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        """A pair is right if training raised its chosen reply more than its rejected one. Untrained, all are ties."""
        pairs = [one.example for one in self.held_out]
        asked = [Dialogue((*one.prompt, Utterance(Role.ASSISTANT, one.chosen))) for one in pairs[:MOST_WRITTEN]]
        given = [(one.record["prompt_ids"], reply) for one in self.held_out for reply in one.record["replies"]]
        drift = measure_drift(self, result, asked, given)
        longer = list(map(longer_wins, pairs))
        right = wins(drift.shifts[::2], drift.shifts[1::2])
        accuracy = Change("accuracy", [0.5] * len(pairs), right, (), {"the longer reply wins": longer}, self.groups)
        self.warnings += only_length(accuracy, [one - 0.5 for one in longer])
        return [accuracy, *drift.changes], drift.samples
