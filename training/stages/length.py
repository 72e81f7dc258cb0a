"""Keep a stage from learning that longer is better."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import brentq
from scipy.special import expit
from torch import Tensor

from training.data.examples import Pair


def length_odds(pairs: Sequence[Pair], either_way: bool = True) -> list[float]:
    """For each pair, the log-odds that length alone gives its chosen reply, by logistic regression on log length.

    A stage adds them to its margin in training and nowhere else, so that it learns only what length leaves open.
    """
    ratios = np.log([len(one.chosen) / len(one.rejected) for one in pairs])
    bound = np.abs(ratios).sum() + 1
    slope = brentq(lambda slope: ratios @ expit(-slope * ratios) - slope, -bound, bound)  # with a unit normal prior
    return [float(slope * ratio) if either_way or slope > 0 else 0.0 for ratio in ratios]


def less_length(scores: Sequence[float], lengths: Sequence[int], group: int) -> list[float]:
    """Without any linear gain from being longer than the other replies to the same prompt, which are in a `group`."""
    values, sizes = (np.array(one, float).reshape(-1, group) for one in (scores, lengths))
    extra = sizes - sizes.mean(1, keepdims=True)
    slope = max(0, (extra * values).sum()) / max(1e-9, (extra**2).sum())
    return list(map(float, (values - slope * extra).ravel()))


def ending_losses(shifts: Sequence[Tensor]) -> Tensor:
    """Lowering a reply lowers its end token too, and the model learns to run on. This holds that token up."""
    return torch.stack([shift[-1] for shift in shifts]).clamp(max=0) ** 2
