"""Make a classifier's confidences probabilities, by dividing its scores by a temperature."""

import torch
from torch import Tensor

TEMPERATURES = [round(1.05**power, 3) for power in range(-10, 30)]


def best_temperature(scores: Tensor, wanted: Tensor, unit: float = 1) -> float:
    """The one that makes the `wanted` labels likeliest, among multiples of `unit` from 0.6 to 4."""
    candidates = [unit * one for one in TEMPERATURES]
    return min(candidates, key=lambda one: float(torch.nn.functional.cross_entropy(scores / one, wanted)))
