"""Metrics as `evaluate.Metric` classes. `evaluate.load` would download a script and run it, so these are our own."""

import math
from typing import Any, ClassVar

import datasets
import evaluate
import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

Values = NDArray[Any]
CALIBRATION_BINS = 10


class Measure(evaluate.Metric):
    """`measure` gives NaN where the figure is undefined. The bootstrap calls it directly, for speed."""

    key: ClassVar[str]
    dtype: ClassVar[str] = "float64"

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"keep_in_memory": True} | options)

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features(dict.fromkeys(("predictions", "references"), datasets.Value(self.dtype)))
        return evaluate.MetricInfo(description=self.__doc__ or "", citation="", features=features)

    def _compute(self, predictions: list[Any], references: list[Any]) -> dict[str, float]:
        return {self.key: self.measure(np.array(predictions), np.array(references))}

    def measure(self, predictions: Values, references: Values) -> float:
        raise NotImplementedError


class Accuracy(Measure):
    """The share of labels that are right."""

    key, dtype = "accuracy", "string"

    def measure(self, predictions: Values, references: Values) -> float:
        return float(np.mean(predictions == references))


class Mean(Measure):
    """The mean of the predictions, which for ones and zeros is a share."""

    key = "mean"

    def measure(self, predictions: Values, references: Values) -> float:
        return float(predictions.mean())


class Ratio(Measure):
    """The sum of the predictions over that of the references."""

    key = "ratio"

    def measure(self, predictions: Values, references: Values) -> float:
        return float(predictions.sum() / references.sum()) if references.sum() else math.nan


class F1(Measure):
    """The harmonic mean of precision and recall, for the class 1."""

    key = "f1"

    def measure(self, predictions: Values, references: Values) -> float:
        both = predictions.sum() + references.sum()
        return float(2 * (predictions * references).sum() / both) if both else math.nan


class Pearson(Measure):
    """The linear correlation."""

    key = "pearson"

    def measure(self, predictions: Values, references: Values) -> float:
        if not (np.ptp(predictions) and np.ptp(references)):
            return math.nan
        return float(np.corrcoef(predictions, references)[0, 1])


class Spearman(Pearson):
    """The correlation of ranks."""

    key = "spearman"

    def measure(self, predictions: Values, references: Values) -> float:
        return super().measure(rankdata(predictions), rankdata(references))


class Auroc(Measure):
    """The chance that an example of class 1 scores above one of class 0, a tie counting half."""

    key = "auroc"

    def measure(self, predictions: Values, references: Values) -> float:
        ones = int(references.sum())
        if ones in (0, len(references)):
            return math.nan
        return float(
            (rankdata(predictions)[references == 1].sum() - ones * (ones + 1) / 2) / ones / (len(references) - ones)
        )


class CalibrationError(Measure):
    """The mean gap between confidence and being right (1 or 0), over ten bins of confidence."""

    key = "calibration_error"

    def measure(self, predictions: Values, references: Values) -> float:
        bins = np.minimum((predictions * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
        return float(np.abs(np.bincount(bins, predictions - references)).sum() / len(references))
