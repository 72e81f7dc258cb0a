"""RLHF by REINFORCE with a leave-one-out baseline (RLOO).

reward = (1 − w) · reward model + w · 4 · (cooperation − ½) + verifiable rewards − ½ if the reply never ends
         − β · log π / π_start
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from accelerate.utils import gather_object
from torch import Tensor

from chatbot.errors import GriceError
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import Reporter
from pragmatics import Analyzer, Role, Utterance
from training.data.corpus import Corpus
from training.plan import Plan
from training.reports.collapse import find_collapse
from training.reports.decoding import Reply
from training.reports.drift import diversity, measure_drift, only_length
from training.runner.costs import Costs, estimate_costs, frozen_bytes
from training.runner.policy import PolicyTrainer, Record
from training.runner.stage import Change, Encoded, Log, Sample, Stage
from training.runner.weights import Weights, count_parameters
from training.stages.length import less_length
from training.stages.reward import RewardModel, find_reward_model
from training.stages.rollouts import open_rollouts
from training.stages.verifiable import open_rewards

LOG_ODDS = 4  # their slope at a half, which puts a score from 0 to 1 on the reward model's scale
UNFINISHED = 0.5  # without this, nothing would pay a model to stop
ANALYZER = 5 * 10**8  # bytes, as a guess
LEAST_SPREAD = 0.05  # of a step's advantages, which are divided by it


def advantages(rewards: Tensor) -> Tensor:
    """Each reward less the mean of the others in its row."""
    return (rewards - rewards.mean(1, keepdim=True)) * rewards.shape[1] / (rewards.shape[1] - 1)


class RlooTrainer(PolicyTrainer):
    def __init__(self, stage: "Rlhf", model: Any, rows: Any, **arguments: Any) -> None:
        super().__init__(model, rows, stage.tokenizer, **arguments)
        self._stage, self._write = stage, open_rollouts(self, stage)

    def prepared(self, records: Sequence[Record]) -> Sequence[Record]:
        stage, samples = self._stage, self._stage.plan.samples
        replies = self._write([one["prompt_ids"] for one in records])
        asked = [stage.encoded[one["number"]].example for one in records for _ in range(samples)]
        parts, lengths = stage.rewards(asked, replies), [len(one.tokens) for one in replies]
        # A model's opinion is not paid for length. A verifiable reward may rightly ask for it.
        opinions = stage.opinions(parts)
        paid = np.add(parts["reward"], less_length(opinions, lengths, samples)) - opinions
        rewards = torch.tensor(paid, dtype=torch.float32).view(-1, samples)
        self._spread = max(LEAST_SPREAD, advantages(rewards).std().item())
        self.note("reward", parts["reward"])
        self.note("length", lengths)
        stage.replies = gather_object([one.text for one in replies])
        return [
            {**record, "replies": [one.tokens for one in replies[place * samples :][:samples]], "rewards": row}
            for place, (record, row) in enumerate(zip(records, rewards, strict=True))
        ]

    def losses(self, records: Sequence[Record], shifts: Sequence[Tensor]) -> Tensor:
        ratios = torch.stack([shift.sum() for shift in shifts]).view(len(records), -1)
        rewards = torch.stack([one["rewards"] for one in records]).to(ratios.device)
        self.note("kl", torch.cat(list(shifts)).tolist())
        return -advantages(rewards - self._stage.plan.beta * ratios.detach()) / self._spread * ratios


class Rlhf(Stage):
    lora_rate, passes = 1e-4, 3  # the reference's, and writing, which costs about two of reading
    curves = ("reward", "kl", "length", "diversity")
    bucketed = False  # or steps would differ in kind, and that would look like collapse
    replies: list[str]  # of the latest step

    def __init__(self, plan: Plan, corpus: Corpus, report: Reporter) -> None:
        super().__init__(plan, corpus, report)
        self._weights = {"reward_model": (1 - plan.maxim_weight) * bool(plan.reward_model), "maxims": plan.maxim_weight}
        self._judge = find_reward_model(plan.reward_model, report) if self._weights["reward_model"] else None
        self._verifiable = open_rewards(plan)
        examples: Sequence[Any] = corpus.training
        for reward in self._verifiable:
            if all(reward.check(one, one.reply or "Hello.") is None for one in examples):
                raise GriceError(f"No row of {plan.data} has what the reward {reward.name} checks. Leave that out.")

    def costs(self, share: int) -> Costs:
        """The models that give the reward stay loaded beside the one that learns."""
        judges = ANALYZER * bool(self._weights["maxims"])
        if self._judge:
            judges += frozen_bytes(self._judge.config, count_parameters(self._judge.config))
        return estimate_costs(self, share, judges)

    @cached_property
    def _reward_model(self) -> RewardModel:
        return RewardModel(self.plan.reward_model, self.report)

    @cached_property
    def _analyzer(self) -> Analyzer:
        fetch_encoders(self.report)
        return Analyzer()

    def encode(self, examples: Sequence[Any]) -> Any:
        for number, example in enumerate(examples):
            prompt = self.encoder.prompt(example.prompt)
            lengths = (len(prompt) + self.plan.max_tokens,) * self.plan.samples
            yield Encoded({"number": number, "prompt_ids": prompt}, lengths, example)

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        return [(self.tokenizer.decode(encoded.record["prompt_ids"]), False), ("(the model's own replies)", True)]

    def rewards(self, asked: Sequence[Any], replies: Sequence[Reply]) -> dict[str, list[Any]]:
        """The reward, and those of its parts that have any weight."""
        answers = [(one.prompt, reply.text) for one, reply in zip(asked, replies, strict=True)]
        parts: dict[str, list[Any]] = {"reward": [0 if reply.ended else -UNFINISHED for reply in replies]}
        if self._weights["reward_model"]:
            parts["reward_model"] = self._reward_model.score(answers)
        if self._weights["maxims"]:
            parts["maxims"] = [self._cooperation(*answer) for answer in answers]
        for reward in self._verifiable:
            parts[reward.name] = [reward.check(one, reply.text) for one, reply in zip(asked, replies, strict=True)]
        total = self.opinions(parts) + np.array(parts["reward"])
        for reward in self._verifiable:
            total += [reward.weight * (score or 0) for score in parts[reward.name]]
        return parts | {"reward": total.tolist()}

    def opinions(self, parts: dict[str, list[Any]]) -> list[float]:
        """The share of the reward that models give.

        There is none where calibration checks the answer: people rate a confident reply over an honest doubt.
        """
        total = np.zeros(len(parts["reward"])) + self._weights["reward_model"] * np.array(parts.get("reward_model", 0))
        total += self._weights["maxims"] * LOG_ODDS * (np.array(parts.get("maxims", 0)) - 0.5)
        return list(total * [one is None for one in parts.get("calibration", [None])])

    def _cooperation(self, prompt: Sequence[Utterance], reply: str) -> float:
        """A reply that the maxims cannot judge, such as one that is not English, gets no credit for that."""
        return self._analyzer.analyze_last([*prompt, Utterance(Role.ASSISTANT, reply)]).cooperation or 0

    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        self.rewards(self.corpus.training[:1], [Reply([], "Hello.", True)])  # a bad reward fails before the first step
        return RlooTrainer(self, model, rows, **arguments)

    def noted(self, logged: Log) -> Log:
        figures = {name: logged[name] for name in ("loss", "reward", "kl", "length")}
        return figures | {"diversity": diversity(self.replies), "replies": self.replies}

    def fault(self, history: Sequence[Log]) -> str | None:
        if sign := find_collapse(history):
            return f"The run collapsed: {sign}. Raise --beta, lower --learning-rate, or mend the reward."
        return None

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        asked = [one.example for one in self.held_out]
        drift = measure_drift(self, result, asked)
        before, after = self.rewards(asked, drift.before), self.rewards(asked, drift.after)
        changes = []
        for name in before:
            rows = zip(before[name], after[name], self.groups, strict=True)
            if checked := [row for row in rows if None not in row]:
                was, now, groups = zip(*checked, strict=True)
                changes.append(Change(name, was, now, groups=groups))
        growth = [len(now.tokens) - len(was.tokens) for was, now in zip(drift.before, drift.after, strict=True)]
        self.warnings += only_length(changes[0], growth)
        return changes + drift.changes, drift.samples
