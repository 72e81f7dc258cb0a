"""Run a task, and put its figures beside their baselines and intervals."""

import importlib
from typing import Any

from chatbot.errors import GriceError
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import report_figures
from training.reports.provenance import versions


def run_task(task: str, trial: Trial) -> tuple[dict[str, Any], Outcome]:
    outcome: Outcome = importlib.import_module(f"training.evaluation.tasks.{task}").run(trial)
    if not outcome.examples:
        raise GriceError(f"No row of {trial.data} has a label that {task} measures. See docs/evaluation.md.")
    summary = {
        "task": task,
        "data": trial.data,
        "split": trial.split,
        "model": outcome.model or trial.model,
        "n": len(outcome.examples),
        **report_figures(outcome.figures, trial.seed),
        "seed": trial.seed,
        "versions": versions("evaluate", "scikit-learn"),
    }
    return summary, outcome
