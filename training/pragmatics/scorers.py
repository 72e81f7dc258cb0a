"""Fit one logistic regression, to ratings of single replies and to choices between two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from pragmatics.models.labels import Array

Features = Mapping[str, float]


@dataclass(frozen=True)
class Verdict:
    """`fine` is the share of people who found it so; with a `rival`, who preferred it to that (Bradley and Terry)."""

    features: Features
    fine: float
    weight: float = 1
    rival: Features | None = None


def fit(verdicts: Sequence[Verdict], priors: Features, pull: float, ceiling: float = 1) -> dict[str, float]:
    """Each weight is drawn to its prior, or to 0. It keeps its prior's sign, so that no fault can raise a score.

    The chance of being fine is taken to be the score times `ceiling`.
    """
    keys = ["bias", *sorted({*priors, *(key for one in verdicts for key in (*one.features, *(one.rival or ())))})]

    def row(features: Features) -> Array:
        return np.array([1, *(features.get(key, 0) for key in keys[1:])])

    values = np.array([row(one.features) - (row(one.rival) if one.rival else 0) for one in verdicts], float)
    fine, weights, most = np.array([(one.fine, one.weight, 1 if one.rival else ceiling) for one in verdicts], float).T
    prior = np.array([priors.get(key, 0) for key in keys], float)
    pulls = pull / np.maximum(1, abs(prior)) * (np.arange(len(keys)) > 0)

    def loss(point: Array) -> tuple[float, Array]:
        score = expit(values @ point).clip(1e-9, 1 - 1e-9)
        misfit = -weights @ (fine * np.log(most * score) + (1 - fine) * np.log1p(-most * score))
        slopes = weights * (most * score - fine) * (1 - score) / (1 - most * score)
        return misfit + pulls @ (point - prior) ** 2, slopes @ values + 2 * pulls * (point - prior)

    bounds = [(0 if one > 0 else None, 0 if one < 0 else None) for one in prior]
    best = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
    return {key: round(float(weight), 4) for key, weight in zip(keys, best, strict=True)}
