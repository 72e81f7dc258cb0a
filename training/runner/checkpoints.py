"""Save and restore a training loop's state. Safetensors, since torch's own format is a pickle."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch.distributed.tensor import DTensor, distribute_tensor

from chatbot.files.atomic import replacing


def _parameters(optimizer: torch.optim.Optimizer) -> Sequence[torch.Tensor]:
    return [parameter for group in optimizer.param_groups for parameter in group["params"]]


def save_checkpoint(path: Path, optimizer: torch.optim.Optimizer, step: int, writes: bool = True) -> None:
    """Every process calls this, to gather what FSDP has sharded, and one `writes`."""
    tensors = {"step": torch.tensor(step)}
    for number, parameter in enumerate(_parameters(optimizer)):
        for name, tensor in {"value": parameter.detach(), **optimizer.state.get(parameter, {})}.items():
            whole = tensor.full_tensor() if isinstance(tensor, DTensor) else tensor
            tensors |= {f"{number}.{name}": whole.cpu().contiguous()} if writes else {}
    if writes:
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as scratch:
            save_file(tensors, scratch)


def steps_taken(path: Path) -> int:
    """Zero if there is no checkpoint."""
    if not path.exists():
        return 0
    with safe_open(path, "pt") as file:
        return int(file.get_tensor("step"))


def load_checkpoint(path: Path, optimizer: torch.optim.Optimizer) -> int:
    """Returns the number of steps already taken, which is zero if there is no checkpoint."""
    if not path.exists():
        return 0
    tensors = load_file(path)
    step = int(tensors.pop("step"))
    parameters = _parameters(optimizer)
    for key in sorted(tensors):
        number, name = key.split(".")
        parameter, tensor = parameters[int(number)], tensors[key].clone()
        if name != "step" or optimizer.defaults.get("fused"):  # other optimizers count on the CPU
            tensor = tensor.to(parameter.device)
        if name != "step" and isinstance(parameter, DTensor):
            tensor = distribute_tensor(tensor, parameter.device_mesh, parameter.placements)
        if name == "value":
            parameter.data.copy_(tensor)
        else:
            optimizer.state[parameter][name] = tensor
    return step
