"""Grice's SFT against TRL's SFTTrainer with its defaults: the same model, adapter, examples and batch."""

import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import datasets
import transformers
from trl import SFTConfig, SFTTrainer

from chatbot.backends.prompt import as_dicts
from chatbot.progress import Reporter
from training.benchmark.measure import Measure
from training.data.corpus import read_corpus
from training.runner.loop import Schedule, train
from training.runner.weights import in_bf16, on_gpu
from training.stages.options import make_plan
from training.stages.run import open_stage


def measure_tuning(model: str, data: str, steps: int, report: Reporter) -> Measure:
    """One pass over as many examples, drawn at random, as fill the steps. Padding does not count as tokens."""
    plan = make_plan("sft", {"data": data, "model": model, "skip_bad": True})
    corpus = read_corpus(plan)
    fitting = open_stage(plan, corpus, report).training
    drawn = random.Random(0).sample(fitting, min(len(fitting), steps * plan.batch))
    stage = open_stage(plan, replace(corpus, training=[one.example for one in drawn]), report)
    with tempfile.TemporaryDirectory() as folder:
        ours = sum(log["seconds"] for log in train(stage, Schedule.of(stage), Path(folder)))
        # TRL's defaults are for a GPU. Recomputing activations would only slow it here.
        hardware: dict[str, Any] = {"use_cpu": not on_gpu(), "bf16": in_bf16(), "activation_checkpointing": False}
        config = SFTConfig(folder, num_train_epochs=1, save_strategy="no", disable_tqdm=True, **hardware)
        rows = datasets.Dataset.from_list([{"messages": as_dicts(one.example.messages)} for one in drawn])
        peer = SFTTrainer(stage.trainable(), config, train_dataset=rows, processing_class=stage.tokenizer)
        peer.remove_callback(transformers.PrinterCallback)
        began = time.perf_counter()
        peer.train()
        theirs = time.perf_counter() - began
    tokens = sum(one.lengths[0] for one in drawn)
    return Measure("SFT", "tokens/s", tokens / ours, "a default TRL script", tokens / theirs, len(drawn), least=1)
