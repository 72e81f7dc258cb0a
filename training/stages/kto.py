"""Kahneman-Tversky optimization (Ethayarajh et al. 2024), which learns from single replies that were liked or not.

The loss is 1 − σ(±β · (Δ − z)), where Δ = log π / π_start, and z is the mean Δ of replies to other prompts, if above 0.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from training.data.examples import Dialogue, Rated
from training.reports.drift import measure_drift
from training.runner.policy import PolicyTrainer, Record
from training.runner.stage import Change, Encoded, Sample, Stage
from training.runner.weights import Weights
from training.stages.length import ending_losses
from training.stages.reward import wins
from training.stages.sft import MOST_WRITTEN


class KtoTrainer(PolicyTrainer):
    beta: float

    def losses(self, records: Sequence[Record], shifts: Sequence[Tensor]) -> Tensor:
        own, others = torch.stack([shift.sum() for shift in shifts]).view(-1, 2).T
        signs, weights = own.new_tensor([(one["sign"], one["weight"]) for one in records]).T
        margins = self.beta * signs * (own - others.detach().mean().clamp(min=0))
        self.note("margin", margins.tolist())
        return torch.mul(weights, torch.sigmoid(-margins)) + ending_losses(shifts[::2])


class Kto(Stage):
    lora_rate, passes = 1e-4, 1
    curves = ("loss", "margin")

    def encode(self, examples: Sequence[Rated]) -> Iterator[Encoded]:
        """Liked and disliked replies weigh the same in all, however many there are of each."""
        counts, replies = Counter(one.liked for one in examples), [self.encoder.reply(one.reply) for one in examples]
        for place, one in enumerate(examples):
            prompt, own = self.encoder.prompt(one.prompt), replies[place]
            other = replies[place - len(examples) // 2][: len(own)]
            record = {"sign": 1 if one.liked else -1, "weight": len(examples) / len(counts) / counts[one.liked]}
            lengths = (len(prompt) + len(own), len(prompt) + len(other))
            yield Encoded({"prompt_ids": prompt, "replies": [own, other]} | record, lengths, one)

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        prompt, reply = map(self.tokenizer.decode, (encoded.record["prompt_ids"], encoded.record["replies"][0]))
        return [(f"{prompt}\n{'liked' if encoded.example.liked else 'disliked'}: ", False), (reply, True)]

    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        trainer = KtoTrainer(model, rows, self.tokenizer, **arguments)
        trainer.beta = self.plan.beta
        return trainer

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        """A reply is right if training moved its likelihood the way that it was rated. Untrained, all are ties."""
        records = [one.record for one in self.held_out]
        asked = [Dialogue(one.example.prompt) for one in self.held_out[:MOST_WRITTEN]]
        drift = measure_drift(self, result, asked, [(one["prompt_ids"], one["replies"][0]) for one in records])
        signs = [one["sign"] for one in records]
        right = wins([sign * shift for sign, shift in zip(signs, drift.shifts, strict=True)], [0] * len(signs))
        commonest = {"the commonest label": [float(sign == (1 if sum(signs) > 0 else -1)) for sign in signs]}
        return [
            Change("accuracy", [0.5] * len(right), right, (), commonest, self.groups),
            *drift.changes,
        ], drift.samples
