"""Estimate a run's memory and time from the model's shape, and divide a step so that it fits."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import psutil
import torch
import transformers

from training.runner.weights import in_bf16, on_gpu

if TYPE_CHECKING:
    from training.runner.stage import Stage

GIGABYTE = 10**9
LIBRARIES = 1.0 * GIGABYTE
CPU_ACTIVATIONS = 3 * GIGABYTE  # larger passes are no faster on a CPU
ACTIVATIONS_A_WIDTH = 32  # values that a layer keeps for each token, in widths of the model
EFFICIENCY = {"cpu": 0.45, "gpu": 0.25}  # of the speed of a large matrix product. The GPU's is a guess.


@dataclass(frozen=True)
class Costs:
    """`at_once` examples go through the model together. `recompute` trades time for memory."""

    parameters: int
    at_once: int
    recompute: bool
    memory: int
    flops_a_token: float


def _count_parameters(config: Any) -> int:
    with torch.device("meta"):
        return int(transformers.AutoModel.from_config(config).num_parameters())


def estimate_costs(stage: "Stage", share: int) -> Costs:
    """For one process, whose `share` of a step is so many examples."""
    config, full = stage.config.get_text_config(), stage.plan.full
    parameters, size = _count_parameters(stage.config), 2 if in_bf16() else 4
    weights = parameters * (16 if full else size)  # in full: weights, gradients and Adam's two moments
    layer = ACTIVATIONS_A_WIDTH * config.hidden_size * size
    logits = 0 if stage.plan.stage == "reward" else 3 * 4 * config.vocab_size
    longest = max(sum(one.lengths[: 1 if stage.plan.stage == "rlhf" else 2]) for one in stage.training)
    room = (torch.cuda.mem_get_info()[1] - weights) / 2 if torch.cuda.is_available() else CPU_ACTIVATIONS
    example = longest * (config.num_hidden_layers * layer + logits)
    if recompute := example > room:
        example = longest * (2 * layer + logits)
    at_once = max(
        count for count in range(1, share + 1) if share % count == 0 and (count * example <= room or count == 1)
    )
    passes = (3 if full else 2) + recompute + stage.passes
    return Costs(parameters, at_once, recompute, int(LIBRARIES + weights + at_once * example), 2 * parameters * passes)


def memory_here() -> int:
    return int(torch.cuda.mem_get_info()[1] if torch.cuda.is_available() else psutil.virtual_memory().total)


def flops_here() -> float:
    """What training can expect a second, from the best of a few matrix products."""
    device = torch.accelerator.current_accelerator() if on_gpu() else None
    side = 4096 if device else 768
    matrix = torch.ones(side, side, device=device, dtype=torch.bfloat16 if in_bf16() else torch.float32)

    def timed() -> float:
        began = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        return time.perf_counter() - began

    return EFFICIENCY["gpu" if device else "cpu"] * 2 * side**3 / min(timed() for _ in range(8))
