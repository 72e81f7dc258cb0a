"""RLHF by REINFORCE with a leave-one-out baseline (RLOO).

reward = (1 − w) · reward model + w · 4 · (cooperation − ½) − ½ if the reply never ends − β · log π / π_start
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from accelerate.utils import gather_object
from trl import RLOOConfig, RLOOTrainer

from chatbot.models.encoders import fetch_encoders
from chatbot.progress import Reporter
from pragmatics import Analyzer, Role, Utterance
from training.data.corpus import Corpus
from training.data.examples import Dialogue
from training.plan import Plan
from training.reports.collapse import find_collapse
from training.reports.decoding import Reply
from training.reports.drift import diversity, measure_drift
from training.runner.stage import Change, Encoded, Log, Sample, Stage
from training.runner.weights import Weights
from training.stages.reward import RewardModel, find_reward_model

LOG_ODDS = 4  # their slope at a half, which puts a score from 0 to 1 on the reward model's scale
UNFINISHED = 0.5  # reward models favour length, and without this a model learns never to stop


class TokenizedTrainer(RLOOTrainer):
    """A prompt is the number of an example, whose tokens are those that a chat would give the model."""

    prompts: Sequence[list[int]]

    def _tokenize_prompts(self, prompts: list[Any]) -> Any:
        return [self.prompts[int(number)] for number in prompts], None, {}


class Rlhf(Stage):
    lora_rate, passes = 1e-4, 5  # writing a token costs about three of reading one
    curves = ("reward", "kl", "length", "diversity")

    def __init__(self, plan: Plan, corpus: Corpus, report: Reporter) -> None:
        super().__init__(plan, corpus, report)
        if plan.maxim_weight < 1:
            find_reward_model(plan.reward_model, report)

    @cached_property
    def _reward_model(self) -> RewardModel:
        return RewardModel(self.plan.reward_model, self.report)

    @cached_property
    def _analyzer(self) -> Analyzer:
        fetch_encoders(self.report)
        return Analyzer()

    def encode(self, examples: Sequence[Dialogue]) -> Any:
        for number, example in enumerate(examples):
            length = len(self.encoder.prompt(example.prompt)) + self.plan.max_tokens
            yield Encoded({"prompt": str(number)}, (length,) * self.plan.samples, example)

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        prompt = self.tokenizer.decode(self.encoder.prompt(encoded.example.prompt))
        return [(prompt, False), ("(the model's own replies)", True)]

    def rewards(self, asked: Sequence[Dialogue], replies: Sequence[Reply]) -> dict[str, list[float]]:
        """The reward, and those of its parts that have any weight."""
        answers = [(one.prompt, reply.text) for one, reply in zip(asked, replies, strict=True)]
        weight, parts = self.plan.maxim_weight, {}
        total = [0 if reply.ended else -UNFINISHED for reply in replies]
        if weight < 1:
            parts["reward_model"] = self._reward_model.score(answers)
            total = [so_far + (1 - weight) * one for so_far, one in zip(total, parts["reward_model"], strict=True)]
        if weight > 0:
            parts["maxims"] = [self._cooperation(*answer) for answer in answers]
            total = [
                so_far + weight * LOG_ODDS * (one - 0.5) for so_far, one in zip(total, parts["maxims"], strict=True)
            ]
        return {"reward": total} | parts

    def _cooperation(self, prompt: Sequence[Utterance], reply: str) -> float:
        """A reply that the maxims cannot judge, such as one that is not English, gets no credit for that."""
        return self._analyzer.analyze_last([*prompt, Utterance(Role.ASSISTANT, reply)]).cooperation or 0

    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        asked = [one.example for one in self.encoded]
        self.rewards(asked[:1], [Reply([], "Hello.", True)])  # a bad reward model fails before the first step

        def reward(prompts: list[str], completions: list[str], completion_ids: list[list[int]], **_: Any) -> Any:
            pairs = zip(completion_ids, completions, strict=True)
            replies = [Reply(tokens, text.strip(), tokens[-1] in trainer.eos_token_ids) for tokens, text in pairs]
            self._replies = gather_object([one.text for one in replies])
            return self.rewards([asked[int(number)] for number in prompts], replies)["reward"]

        arguments["gradient_accumulation_steps"] *= self.plan.samples  # TRL counts replies, not prompts
        config = RLOOConfig(
            **arguments,
            beta=self.plan.beta,
            num_generations=self.plan.samples,
            max_completion_length=self.plan.max_tokens,
            normalize_advantages=True,
            shuffle_dataset=False,
            disable_dropout=True,
            pad_to_multiple_of=None,
        )
        trainer = TokenizedTrainer(model, [reward], config, rows, processing_class=self.tokenizer)
        trainer.prompts = [self.encoder.prompt(one.prompt) for one in asked]
        return trainer

    def noted(self, logged: Log) -> Log:
        figures = {"loss": logged["loss"], "reward": logged["reward"], "kl": logged["kl"]}
        figures |= {"length": logged["completions/mean_length"], "diversity": diversity(self._replies)}
        return figures | {"replies": self._replies}

    def fault(self, history: Sequence[Log]) -> str | None:
        if sign := find_collapse(history):
            return f"The run collapsed: {sign}. Raise --beta, lower --learning-rate, or mend the reward."
        return None

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        asked = [one.example for one in self.held_out]
        drift = measure_drift(self, result, asked)
        before, after = self.rewards(asked, drift.before), self.rewards(asked, drift.after)
        changes = [Change(name, before[name], after[name], groups=self.groups) for name in before]
        return changes + drift.changes, drift.samples
