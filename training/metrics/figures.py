"""A metric over some examples, beside its baselines and its bootstrap interval."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from training.metrics.measures import Measure

RESAMPLES = 1000


@dataclass(frozen=True)
class Figure:
    """One value for each example. `groups` says which examples are not independent of each other."""

    name: str
    metric: Measure
    predictions: Sequence[Any]
    references: Sequence[Any]
    baselines: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    groups: Sequence[str] = ()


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
