"""Run a task, and put its figures beside their baselines and intervals."""

import importlib
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from chatbot.errors import GriceError
from training.evaluation.trial import Figure, Outcome, Trial
from training.reports.provenance import versions

RESAMPLES = 1000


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


def report_figures(found: Sequence[Figure], seed: int) -> dict[str, Any]:
    figures = {figure.name: figure for figure in found if figure.references}
    return {
        "metrics": {name: _value(figure, figure.predictions) for name, figure in figures.items()},
        "intervals": {name: interval(figure, seed) for name, figure in figures.items()},
        "baselines": {
            name: {baseline: _value(figure, predictions) for baseline, predictions in figure.baselines.items()}
            for name, figure in figures.items()
        },
        "counts": {name: len(figure.references) for name, figure in figures.items()},
    }


def _value(figure: Figure, predictions: Sequence[Any]) -> float | None:
    cast = str if figure.metric.dtype == "string" else float
    found = figure.metric.compute(
        predictions=list(map(cast, predictions)), references=list(map(cast, figure.references))
    )
    value = found[figure.metric.key]
    return None if math.isnan(value) else round(value, 4)


def interval(figure: Figure, seed: int) -> list[float] | None:
    """The middle 95% of the figure, over samples of whole groups drawn with replacement."""
    members = defaultdict(list)
    for place, group in enumerate(figure.groups or range(len(figure.references))):
        members[group].append(place)
    groups = list(members.values())
    if len(groups) < 2:
        return None
    owners = np.repeat(range(len(groups)), [len(group) for group in groups])
    places = np.concatenate(groups)
    predictions, references = (
        np.array(values, figure.metric.dtype.replace("string", "str"))
        for values in (figure.predictions, figure.references)
    )
    chance = np.random.default_rng(seed)
    values = []
    for _ in range(RESAMPLES):
        times = np.bincount(chance.integers(len(groups), size=len(groups)), minlength=len(groups))
        drawn = np.repeat(places, times[owners])
        values.append(figure.metric.measure(predictions[drawn], references[drawn]))
    defined = [value for value in values if not math.isnan(value)]
    return [round(float(end), 4) for end in np.percentile(defined, [2.5, 97.5])] if defined else None
