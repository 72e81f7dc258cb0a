"""Estimate a run's memory and time from the model's shape, and divide a step so that it fits."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil
import torch

from chatbot.errors import GriceError
from training.data.tokens import IGNORED
from training.runner.packing import can_share
from training.runner.precision import cpu_has_bf16, in_bf16, is_halved, on_gpu
from training.runner.weights import count_parameters

if TYPE_CHECKING:
    from training.runner.stage import Encoded, Stage

GIGABYTE = 10**9
LIBRARIES = 1.0 * GIGABYTE
CPU_ACTIVATIONS = 3 * GIGABYTE  # larger passes are no faster on a CPU
LAPTOP = 6 * GIGABYTE  # a run keeps within this if it can
ADAPTER_A_WIDTH = 22  # its weights in a layer, for each unit of rank
CPU_CACHE, MOST_CACHED = 1 * GIGABYTE, 2**15
ACTIVATIONS_A_WIDTH = 32  # values that a layer keeps for each token, in widths of the model
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
EFFICIENCY = {"cpu": 0.45, "gpu": 0.25}  # of the speed of a large matrix product. The GPU's is a guess.


@dataclass(frozen=True)
class Costs:
    """`at_once` examples go through the model together. `recompute` trades time for memory."""

    parameters: int
    at_once: int
    recompute: bool
    memory: int
    flops_a_token: float
    halved: bool = False  # the frozen weights are in bfloat16

    def check_fit(self) -> None:
        if self.memory > (here := memory_here()):
            raise GriceError(
                f"This needs about {self.memory / GIGABYTE:.1f} GB of memory, and {here / GIGABYTE:.1f} GB can be had. "
                "Close other programs, lower --max-length, or take a smaller --model."
            )


def frozen_bytes(config: Any, parameters: int) -> int:
    return parameters * (2 if is_halved(config, parameters) else 4)


def estimate_costs(stage: "Stage", share: int, beside: int = 0) -> Costs:
    """For one process, whose `share` of a step is so many examples. Other models take so many bytes `beside`."""
    config, plan = stage.config.get_text_config(), stage.plan
    parameters = count_parameters(stage.config)
    halved = not plan.full and is_halved(stage.config, parameters)
    adapter = 0 if plan.full else plan.rank * ADAPTER_A_WIDTH * config.hidden_size * config.num_hidden_layers
    # What is trained has its weights, its gradients and Adam's two moments.
    weights = beside + (16 * parameters if plan.full else frozen_bytes(stage.config, parameters) + 16 * adapter)
    layer = ACTIVATIONS_A_WIDTH * config.hidden_size * (2 if in_bf16() else 4)
    tokens, labels = (max(column) for column in zip(*(_sizes(one, config) for one in stage.training), strict=True))
    logits = 0 if plan.stage == "reward" else labels * 3 * 4 * config.vocab_size
    if torch.cuda.is_available():
        room = (torch.cuda.mem_get_info()[1] - weights) / 2
    else:
        room = min(CPU_ACTIVATIONS, max(CPU_ACTIVATIONS / 2, LAPTOP - LIBRARIES - weights))
    example = tokens * config.num_hidden_layers * layer + logits
    if recompute := example > room:
        # Each layer's input is kept, and the logits are gone before the first layer is run again.
        example = tokens * config.num_hidden_layers * layer // ACTIVATIONS_A_WIDTH + max(tokens * layer, logits)
    at_once = max(
        count for count in range(1, share + 1) if share % count == 0 and (count * example <= room or count == 1)
    )
    if "prompt_ids" in stage.training[0].record and not on_gpu():
        at_once = 1  # a prompt's replies fill a row, and padding it to another's would only cost time
    passes = (3 if plan.full else 2) + recompute + stage.passes
    memory = int(LIBRARIES + weights + at_once * example)
    return Costs(parameters, at_once, recompute, memory, 2 * parameters * passes, halved)


def _sizes(encoded: "Encoded", config: Any) -> tuple[int, int]:
    """The tokens that the model reads for an example, and those at which its output layer runs."""
    total = sum(encoded.lengths)
    if prompt := len(encoded.record.get("prompt_ids", ())):
        replies = total - prompt * len(encoded.lengths)
        return prompt + replies if can_share(config) else total, replies
    labels = encoded.record.get("labels")
    return total, total if labels is None or torch.cuda.is_available() else sum(one != IGNORED for one in labels)


def cached_tokens(config: Any) -> int:
    """How many fit in the room for keys and values, when replies are written."""
    config = config.get_text_config()
    heads = getattr(config, "num_attention_heads", 1)
    width = config.hidden_size * (getattr(config, "num_key_value_heads", None) or heads) // heads
    room = torch.cuda.mem_get_info()[0] / 2 if torch.cuda.is_available() else CPU_CACHE
    return min(MOST_CACHED, int(room / (2 * config.num_hidden_layers * width * 4)))


def memory_here() -> int:
    """What this process has, and could still have, within a container's limit if there is one."""
    if torch.cuda.is_available():
        return int(torch.cuda.mem_get_info()[1])
    free = psutil.virtual_memory().available + psutil.swap_memory().free + psutil.Process().memory_info().rss
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else ""
    return int(min(free, int(limit)) if limit.isdigit() else free)


def flops_here(halved: bool) -> float:
    """What training can expect a second, from the best of a few matrix products."""
    device = torch.accelerator.current_accelerator() if on_gpu() else None
    side = 4096 if device else 768
    bf16 = in_bf16() or (halved and cpu_has_bf16())
    matrix = torch.ones(side, side, device=device, dtype=torch.bfloat16 if bf16 else torch.float32)

    def timed() -> float:
        began = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        return time.perf_counter() - began

    return EFFICIENCY["gpu" if device else "cpu"] * 2 * side**3 / min(timed() for _ in range(8))
