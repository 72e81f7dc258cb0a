"""Whether an NVIDIA card can hold a model, and what the user is told when the CPU stands in."""

import math
import re
import shutil
from pathlib import Path

from chatbot.backends.engine import has_gpu
from chatbot.progress import Progress

BYTES_PER_VALUE = 2  # on a GPU, weights and the key-value cache are in 16 bits
WORKING_BYTES = 500_000_000  # an allowance for one batch's activations and cuBLAS's workspace


class GpuError(Exception):
    """The model may be sound, but this GPU cannot run it."""


def only_torch_has_gpu() -> bool:
    """llama.cpp's wheel drives Apple's GPUs itself, but not NVIDIA's."""
    if not shutil.which("nvidia-smi"):  # spares everyone else the seconds that importing torch takes
        return False
    import torch

    return torch.cuda.is_available() and not has_gpu()


def check_room(folder: Path, context: int) -> None:
    """Raises GpuError if there is a CUDA device, and it has too little memory free for this model."""
    import torch

    if not torch.cuda.is_available():
        return
    try:
        # What torch holds now is the model in use, which is closed before the next is loaded.
        free = torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved()
    except RuntimeError as error:
        raise GpuError(str(error)) from error
    if (needed := memory_needed(folder, context)) > free:
        raise GpuError(f"it needs about {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free")


def memory_needed(folder: Path, context: int) -> int:
    """For its weights, and the keys and values of a full context."""
    from chatbot.conversion.checkpoint import Checkpoint

    checkpoint = Checkpoint(folder)
    config = checkpoint.config.get("text_config") or checkpoint.config
    heads = config.get("num_attention_heads") or 1
    head_size = config.get("head_dim") or config.get("hidden_size", 0) // heads
    per_token = 2 * config.get("num_hidden_layers", 0) * (config.get("num_key_value_heads") or heads) * head_size
    tokens = min(context, config.get("max_position_embeddings") or context)
    weights = sum(math.prod(tensor.shape) for tensor in checkpoint.tensors.values())
    return int(BYTES_PER_VALUE * (weights + per_token * tokens) + WORKING_BYTES)


def cpu_instead(name: str, error: Exception) -> Progress:
    reason = re.split(r"\.\s|\n", str(error))[0]  # torch goes on with a page of advice
    return Progress("Loading", warning=f"The GPU cannot run {name} ({reason}), so it runs on the CPU.")
