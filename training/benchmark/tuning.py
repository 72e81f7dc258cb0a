"""Grice's SFT and RLHF against TRL's trainers with their defaults: the same model, adapter, examples and batch."""

import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import datasets
import transformers
from trl import RLOOConfig, RLOOTrainer, SFTConfig, SFTTrainer

from chatbot.backends.prompt import as_dicts
from chatbot.progress import Reporter
from training.benchmark.measure import Measure
from training.data.corpus import read_corpus
from training.plan import Plan
from training.reports.drift import diversity
from training.runner.loop import Schedule, train
from training.runner.precision import cpu_has_bf16, in_bf16, on_gpu
from training.runner.stage import Stage
from training.stages.options import make_plan
from training.stages.run import open_stage


def measure_tuning(model: str, data: str, steps: int, report: Reporter) -> Measure:
    """One pass over as many examples, drawn at random, as fill the steps. Padding does not count as tokens."""
    stage = _drawn(make_plan("sft", {"data": data, "model": model, "skip_bad": True}), steps, report)
    rows = [{"messages": as_dicts(one.example.messages)} for one in stage.training]
    ours, theirs = _ours(stage), _theirs(stage, SFTTrainer, SFTConfig, rows, {}, num_train_epochs=1)
    tokens = sum(one.lengths[0] for one in stage.training)
    return Measure("SFT", "tokens/s", tokens / ours, "a default TRL script", tokens / theirs, len(rows), least=1)


def variety(messages: object, reply: str, row: object) -> float:
    """A reward that takes no time."""
    return diversity([reply])


def measure_rlhf(model: str, data: str, steps: int, report: Reporter) -> Measure:
    given = {"data": data, "model": model, "skip_bad": True, "maxim_weight": 0, "rewards": f"{__name__}:variety"}
    stage = _drawn(plan := make_plan("rlhf", given), steps, report)
    rows = [{"prompt": as_dicts(one.example.prompt)} for one in stage.training]
    schedule = Schedule.of(stage)

    def reward(completions: list[Any], **_: Any) -> list[float]:
        return [variety(None, one[0]["content"], None) for one in completions]

    options = {"num_generations": plan.samples, "max_completion_length": plan.max_tokens, "beta": plan.beta}
    options |= {"per_device_train_batch_size": schedule.batch * plan.samples, "max_steps": schedule.steps}
    ours, theirs = _ours(stage), _theirs(stage, RLOOTrainer, RLOOConfig, rows, {"reward_funcs": reward}, **options)
    hourly = 3600 * schedule.steps
    return Measure("RLHF", "steps/h", hourly / ours, "TRL's RLOOTrainer", hourly / theirs, schedule.steps, least=2)


def _drawn(plan: Plan, steps: int, report: Reporter) -> Stage:
    corpus = read_corpus(plan)
    fitting = open_stage(plan, corpus, report).training
    drawn = random.Random(0).sample(fitting, min(len(fitting), steps * plan.batch))
    return open_stage(plan, replace(corpus, training=[one.example for one in drawn]), report)


def _ours(stage: Stage) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return float(sum(log["seconds"] for log in train(stage, Schedule.of(stage), Path(folder))))


def _theirs(stage: Stage, trainer: Any, config: Any, rows: list[Any], parts: dict[str, Any], **options: Any) -> float:
    """Of its defaults, two are off where they would slow it: recomputing activations, and bfloat16 without support."""
    hardware = {"use_cpu": not on_gpu(), "bf16": in_bf16() or cpu_has_bf16(), "activation_checkpointing": False}
    whole, _ = stage.start.bare(transformers.AutoModelForCausalLM, full=True)
    with tempfile.TemporaryDirectory() as folder:
        peer = trainer(
            stage.start.adapted(whole, "CAUSAL_LM", stage.plan.rank, set()),
            args=config(folder, save_strategy="no", disable_tqdm=True, **hardware, **options),
            train_dataset=datasets.Dataset.from_list(rows),
            processing_class=stage.tokenizer,
            **parts,
        )
        peer.remove_callback(transformers.PrinterCallback)
        began = time.perf_counter()
        peer.train()
        return time.perf_counter() - began
