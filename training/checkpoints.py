"""Save and restore a training loop's state. Safetensors, since torch's own format is a pickle."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from chatbot.atomic import replacing


def _parameters(optimizer: torch.optim.Optimizer) -> Sequence[torch.Tensor]:
    return [parameter for group in optimizer.param_groups for parameter in group["params"]]


def save_checkpoint(path: Path, optimizer: torch.optim.Optimizer, step: int) -> None:
    tensors = {"step": torch.tensor(step)}
    for number, parameter in enumerate(_parameters(optimizer)):
        state = {"value": parameter.detach(), **optimizer.state.get(parameter, {})}
        tensors |= {f"{number}.{name}": tensor.contiguous() for name, tensor in state.items()}
    with replacing(path) as scratch:
        save_file(tensors, scratch)


def load_checkpoint(path: Path, optimizer: torch.optim.Optimizer) -> int:
    """Returns the number of steps already taken, which is zero if there is no checkpoint."""
    if not path.exists():
        return 0
    tensors = load_file(path)
    step = int(tensors.pop("step"))
    parameters = _parameters(optimizer)
    for key, tensor in tensors.items():
        number, name = key.split(".")
        parameter = parameters[int(number)]
        if name == "value":
            parameter.data.copy_(tensor)
        else:
            optimizer.state[parameter][name] = tensor if name == "step" else tensor.to(parameter.device)
    return step
