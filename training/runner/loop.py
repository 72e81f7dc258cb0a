"""Drive a stage's trainer through the planned steps, with checkpoints from which a run goes on exactly.

The trainers' own checkpoints are pickles, and a kill can leave one half written. So they keep none. Instead, a step's
examples, learning rate and random numbers follow from its number, and a trainer is given only the steps that are left.
"""

import itertools
import math
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

import datasets
import torch
import transformers
from accelerate import PartialState
from accelerate.utils import broadcast

from chatbot.errors import GriceError
from chatbot.progress import Progress
from training.data.batches import batches, steps_in_epoch
from training.runner.checkpoints import load_checkpoint, save_checkpoint, steps_taken
from training.runner.costs import Costs
from training.runner.folder import CHECKPOINT_FILE, saving_model
from training.runner.history import HistoryWriter, read_history
from training.runner.precision import in_bf16, on_gpu
from training.runner.stage import Log, Stage


def processes() -> Any:
    """The others wait while the first measures a stage, which can take far longer than torch's usual patience."""
    return PartialState(cpu=not on_gpu(), timeout=timedelta(days=1))


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    peak_rate: float
    warmup: int
    decays: bool
    costs: Costs

    @classmethod
    def of(cls, stage: Stage) -> Self:
        plan, workers = stage.plan, processes().num_processes
        share = math.ceil(min(plan.batch, len(stage.training)) / workers)
        epoch = steps_in_epoch(len(stage.training), share * workers)
        steps = plan.max_steps or math.ceil(plan.epochs * epoch) or stage.usual_steps(epoch)
        decays = plan.decay or not plan.max_steps
        warmup = min(stage.warmup, 1 + steps // 5) if decays else stage.warmup
        return cls(steps, share * workers, stage.learning_rate, warmup, decays, stage.costs(share))

    def rate(self, taken: int) -> float:
        return self.peak_rate * min(1, (taken + 1) / self.warmup) * (1 - taken / self.steps if self.decays else 1)


def train(stage: Stage, schedule: Schedule, out: Path) -> list[Log]:
    """Take the steps that are left, save the model, and return the whole run's history."""
    history = read_history(out, steps_taken(out / CHECKPOINT_FILE))
    order = batches([max(one.lengths) * stage.bucketed for one in stage.training], schedule.batch, stage.plan.seed)
    left = list(itertools.islice(order, len(history), len(history) if stage.fault(history) else schedule.steps))
    stage.report(Progress("Loading"))
    transformers.set_seed(stage.plan.seed)
    rows = datasets.Dataset.from_list([dict(one.record) for one in stage.training])
    trainer = stage.trainer(stage.trainable(), rows, **_arguments(schedule, max(1, len(left)), out))
    trainer.train_dataset = trainer.train_dataset.select([place for batch in left for place in batch] or [0])
    trainer.remove_callback(transformers.PrinterCallback)
    if left:
        trainer.add_callback(_Steps(stage, schedule, left, history, out))
        trainer.train()
    else:
        load_checkpoint(out / CHECKPOINT_FILE, trainer.create_optimizer())
    state = trainer.accelerator.get_state_dict(trainer.model)
    if processes().is_main_process:
        with saving_model(out) as scratch:
            stage.save(trainer.accelerator.unwrap_model(trainer.model), state, scratch)
    trainer.accelerator.free_memory()
    return history


def _arguments(schedule: Schedule, steps: int, out: Path) -> dict[str, Any]:
    at_once = schedule.costs.at_once
    return {
        "output_dir": str(out),
        "max_steps": steps,
        "per_device_train_batch_size": at_once,
        "gradient_accumulation_steps": schedule.batch // processes().num_processes // at_once,
        "train_sampling_strategy": "sequential",
        "lr_scheduler_type": "constant",
        "optim": "adamw_torch",
        "use_cpu": not on_gpu(),
        "bf16": in_bf16(),
        "activation_checkpointing": schedule.costs.recompute,
        "ddp_find_unused_parameters": False,
        "dataloader_pin_memory": False,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "save_strategy": "no",
        "report_to": "none",
        "disable_tqdm": True,
    }


class _Steps(transformers.TrainerCallback):
    def __init__(self, stage: Stage, schedule: Schedule, left: list[list[int]], history: list[Log], out: Path) -> None:
        self._stage, self._schedule, self._left, self._history, self._out = stage, schedule, iter(left), history, out
        self._main = processes().is_main_process
        self._began = self._saved = time.monotonic()

    def on_train_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        load_checkpoint(self._out / CHECKPOINT_FILE, parts["optimizer"])
        if self._main:
            self._writer = HistoryWriter(self._out, self._history, ("loss", "rate", *self._stage.curves))
        self._stage.report(Progress("Training", len(self._history), self._schedule.steps))

    def on_step_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        self._began, taken = time.monotonic(), len(self._history)
        transformers.set_seed(hash((self._stage.plan.seed, taken, processes().process_index)) % 2**32)
        for group in parts["optimizer"].param_groups:
            group["lr"] = self._schedule.rate(taken)

    def on_log(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        if "loss" not in parts["logs"]:  # the summary at the end
            return
        step, figures = len(self._history) + 1, self._stage.noted(parts["logs"])
        if not math.isfinite(figures["loss"]):
            raise GriceError(f"The loss is not a number at step {step}. Try a lower --learning-rate, in a new --out.")
        tokens = sum(sum(self._stage.training[place].lengths) for place in next(self._left))
        spent = {"tokens": tokens, "seconds": time.monotonic() - self._began, "rate": self._schedule.rate(step - 1)}
        self._history.append({"step": step, **figures, **spent})
        control.should_training_stop |= bool(self._stage.fault(self._history))
        self._record(self._history[-1])
        due = control.should_training_stop or time.monotonic() - self._saved >= self._stage.plan.save_every
        if broadcast(torch.tensor(int(due), device=args.device)):  # the processes' clocks differ
            save_checkpoint(self._out / CHECKPOINT_FILE, parts["optimizer"], step, self._main)
            self._saved = time.monotonic()

    def _record(self, log: Log) -> None:
        if not self._main:
            return
        self._writer.add(log)
        figures = ", ".join(f"{name} {log[name]:.3g}" for name in self._stage.curves)
        self._stage.report(Progress("Training", log["step"], self._schedule.steps, f"step {log['step']:,}: {figures}"))
