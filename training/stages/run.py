"""One stage from start to end: check, train, save, and measure what was saved."""

import pkgutil
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chatbot.errors import GriceError
from chatbot.models.names import is_reward_model
from chatbot.progress import Progress, Reporter
from training.baselines.catalog import SELECTOR
from training.data.corpus import Corpus
from training.data.examples import Rewrite
from training.plan import Plan
from training.reports.provenance import versions
from training.runner.allocator import ask_for_huge_pages, map_tensors, release_memory
from training.runner.folder import (
    CHECKPOINT_FILE,
    check_folder,
    digest,
    identity,
    read_metrics,
    working_in,
    write_metrics,
)

if TYPE_CHECKING:
    from training.runner.costs import Costs
    from training.runner.stage import Stage

SHOWN_SAMPLES = 3
Warn = Callable[[str], None]


def open_stage(plan: Plan, corpus: Corpus, report: Reporter) -> "Stage":
    """The libraries take seconds to import, so this comes after the checks of the data and the folder."""
    report(Progress("Loading"))
    ask_for_huge_pages()
    import datasets
    import transformers

    from chatbot.backends.seq2seq import ARCHITECTURES

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    datasets.disable_progress_bars()
    rewrites = isinstance(corpus.training[0], Rewrite)
    stage: Stage = pkgutil.resolve_name(f"training.{_kind(plan, rewrites)}")(plan, corpus, report)
    if plan.model and rewrites != (stage.config.model_type in ARCHITECTURES):
        raise GriceError(
            f"The rows are summaries or translations, and {plan.model} is not BART, T5 or Marian. "
            "Give one with --model, such as google-t5/t5-small."
            if rewrites
            else f"{plan.model} learns only from summaries or translations, by sft. See docs/training.md."
        )
    if plan.model and stage.start.adapter and is_reward_model(stage.start.adapter) and plan.stage != "reward":
        raise GriceError(f"{plan.model} is a reward model. Give it with --reward-model, and a chat model with --model.")
    return stage


def _kind(plan: Plan, rewrites: bool) -> str:
    """The stage's module and class. Only that one is imported."""
    if plan.stage == "classifier":
        return "baselines.classifying:Classifying"
    if plan.arch and not rewrites:
        raise GriceError(f"{plan.arch} learns only from summaries or translations. See docs/baselines.md.")
    if plan.arch:
        return "baselines.selecting:Selecting" if plan.arch == SELECTOR else "baselines.rewriting:Rewriting"
    return "stages.sft_seq2seq:SftSeq2Seq" if rewrites else f"stages.{plan.stage}:{plan.stage.title()}"


def check_fit(plan: Plan, corpus: Corpus, report: Reporter) -> None:
    stage = open_stage(plan, corpus, report)
    from training.runner.loop import Schedule

    Schedule.of(stage).costs.check_fit()


def preview(plan: Plan, corpus: Corpus, report: Reporter) -> dict[str, Any]:
    """What a run would do. It loads no weights and writes nothing."""
    stage = open_stage(plan, corpus, report)
    from training.runner.costs import flops_here, memory_here
    from training.runner.loop import Schedule, processes

    schedule, held_out = Schedule.of(stage), stage.held_out
    tokens = sum(sum(one.lengths) for one in stage.training) * schedule.steps * schedule.batch // len(stage.training)
    speed = flops_here(schedule.costs.halved) * processes().num_processes
    return {
        "stage": plan.stage,
        "n_train": len(stage.training),
        "n_held_out": len(held_out),
        "too_long": len(stage.encoded) - len(stage.training) + sum(one.cut for one in stage.training),
        "max_length": stage.max_length,
        "example": [{"text": text, "loss": learnt} for text, learnt in stage.shown(stage.training[0])],
        "steps": schedule.steps,
        "tokens": tokens,
        "parameters": schedule.costs.parameters,
        "estimated_seconds": round(tokens * schedule.costs.flops_a_token / speed),
        "estimated_memory_bytes": schedule.costs.memory,
        "memory_bytes": memory_here(),
        "warnings": stage.warnings,
    }


def run_stage(
    plan: Plan, corpus: Corpus, out: Path, resume: bool, report: Reporter, warn: Warn
) -> dict[str, Any] | None:
    """Returns what it writes to metrics.json. Of several processes, all but the first return None."""
    recorded = _recorded(plan, corpus)
    check_folder(out, recorded, resume)
    if (done := read_metrics(out)) and (done["stopped"] or done["steps"] >= plan.max_steps):
        return done
    if done and not (out / CHECKPOINT_FILE).exists():
        raise GriceError(f"The run in {out} has no checkpoint to go on from. Give it as --model, with a new --out.")
    stage = open_stage(plan, corpus, report)
    from training.runner.loop import Schedule, processes, train
    from training.runner.precision import LARGE

    schedule, main = Schedule.of(stage), processes().is_main_process
    schedule.costs.check_fit()
    if schedule.costs.parameters > LARGE:  # a small model would lose more time than the memory is worth
        map_tensors()
    stage.held_out  # noqa: B018  a fault in it should not wait for the end of training
    told = len(stage.warnings)
    for warning in stage.warnings if main else []:
        warn(warning)
    processes().wait_for_everyone()  # or a late one would find the folder taken
    with working_in(out, recorded) if main else nullcontext():
        release_memory()
        history = train(stage, schedule, out)
        release_memory()
        metrics = _finish(stage, history, out, recorded, schedule.costs) if main else None
    for warning in stage.warnings[told:]:
        warn(warning)
    return metrics


def _recorded(plan: Plan, corpus: Corpus) -> dict[str, Any]:
    """All that decides the weights. At a level rate the number of steps does not, so such a run can be extended."""
    free = ["save_every", "held_out", "skip_bad", "private", *["max_steps"] * (not plan.decay)]
    recorded = {name: value for name, value in asdict(plan).items() if name not in free}
    for name in ("model", "reward_model", "vectors"):
        if recorded[name] and (folder := Path(recorded[name]).expanduser().resolve()).is_dir():
            recorded[name] = identity(folder)
    return recorded | {"level": bool(plan.max_steps), "data": digest(*corpus.training)}


def _finish(stage: "Stage", history: list[Any], out: Path, recorded: dict[str, Any], costs: "Costs") -> dict[str, Any]:
    from training.reports.results import plot_curves, summarize_changes, write_card
    from training.runner.loop import processes
    from training.runner.precision import in_bf16
    from training.runner.weights import Weights

    plan, adapter = stage.plan, (out / "adapter_config.json").exists()
    result = Weights(stage.start.name, stage.start.folder, out) if adapter else Weights(str(out), out)
    changes, samples = stage.measure(result)
    seconds, tokens = (sum(log[name] for log in history) for name in ("seconds", "tokens"))
    mixed = not plan.arch and (in_bf16() or costs.halved)
    metrics = {
        "stage": plan.stage,
        "model": plan.model,
        "arch": plan.arch or None,
        "parameters": costs.parameters,
        "base_model": stage.start.name if plan.model else None,
        "adapter": adapter,
        "data": plan.data,
        "n_train": len(stage.training),
        "max_length": stage.max_length,
        "steps": len(history),
        "held_out": summarize_changes(changes),
        "samples": [] if plan.private else [asdict(sample) for sample in samples[:SHOWN_SAMPLES]],
        "stopped": stage.fault(history),
        "warnings": stage.warnings,
        "seconds": round(seconds, 1),
        "tokens_per_s": None if plan.stage == "rlhf" else round(tokens / seconds, 1),
        "device": f"{processes().device.type} in {'bfloat16' if mixed else 'float32'}",
        "processes": processes().num_processes,
        "seed": plan.seed,
        "versions": versions("trl", "accelerate"),
    } | stage.facts
    plot_curves(history, stage.curves, out / "curves.png")
    write_card(out, metrics, recorded)
    write_metrics(out, metrics)
    return metrics
