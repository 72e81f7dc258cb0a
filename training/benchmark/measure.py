"""One row of the benchmark, and the text that the benchmark runs on."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from pragmatics.text.data_files import table

SAMPLES = table(__file__, "samples")


@dataclass(frozen=True)
class Measure:
    """`least` and `most` bound the ratio of the value to its baseline, where there is a target."""

    name: str
    unit: str
    value: float
    against: str
    baseline: float
    n: int
    least: float | None = None
    most: float | None = None

    @property
    def ratio(self) -> float:
        return self.value / self.baseline

    @property
    def met(self) -> bool | None:
        if self.least is not None:
            return self.ratio >= self.least
        return None if self.most is None else self.ratio <= self.most


def medians(
    name: str,
    unit: str,
    values: Sequence[float],
    against: str,
    baselines: Sequence[float],
    least: float | None = None,
    most: float | None = None,
) -> Measure:
    return Measure(
        name, unit, statistics.median(values), against, statistics.median(baselines), len(values), least, most
    )
