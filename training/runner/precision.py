"""The device and the number format in which a model is trained."""

from typing import Any

import torch
from torch import Tensor, nn

WIDE = 256  # in a narrower matrix, bfloat16 saves nothing
LARGE = 5 * 10**8  # parameters. Below this, memory matters less than the time to widen them for each product.
BLOCK = 2**21  # weights


def on_gpu() -> bool:
    return torch.cuda.is_available() or torch.backends.mps.is_available()


def in_bf16() -> bool:
    """On such a GPU the trainer itself mixes precisions."""
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)


def cpu_has_bf16() -> bool:
    return not on_gpu() and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def is_halved(config: Any, parameters: int) -> bool:
    """Whether a model's frozen matrices are kept in bfloat16."""
    wide = getattr(config.get_text_config(), "hidden_size", 0) >= WIDE
    return in_bf16() or (wide and (cpu_has_bf16() or parameters > LARGE))


def placed(model: Any) -> Any:
    """On this process's device, and ready to be measured."""
    device = torch.accelerator.current_accelerator() if on_gpu() else "cpu"
    return model.to(device).eval()


class _WidenedProduct(torch.autograd.Function):
    """A matrix is widened a block at a time, which stays in the CPU's cache. Autograd would keep a whole copy."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(weight)
        blocks = weight.split(BLOCK // weight.shape[1])
        return torch.cat([nn.functional.linear(inputs, block.float()) for block in blocks], -1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        (weight,) = context.saved_tensors
        return torch.cat([gradient @ block.float() for block in weight.split(BLOCK // len(weight), 1)], -1), None


class HalfLinear(nn.Linear):
    """A frozen bfloat16 matrix between float32 activations."""

    native = False  # the hardware multiplies in bfloat16, which is then several times as fast

    def forward(self, inputs: Tensor) -> Tensor:
        if self.native or self.weight.dtype == torch.float32:
            product: Tensor = nn.functional.linear(inputs.to(self.weight.dtype), self.weight).float()
        else:
            product = _WidenedProduct.apply(inputs.float(), self.weight)  # type: ignore[no-untyped-call]
        return product if self.bias is None else product + self.bias


def widen_activations(model: nn.Module) -> None:
    """Of a model in bfloat16, leave only the large matrices so. Autocast would crawl on a CPU that lacks the format."""
    for module in model.modules():
        if type(module) is nn.Linear and module.in_features >= WIDE:
            module.__class__ = HalfLinear
            setattr(module, "native", cpu_has_bf16())  # noqa: B010
        elif type(module) is nn.Embedding:
            module.register_forward_hook(lambda module, inputs, vectors: vectors.float())
        kept = isinstance(module, HalfLinear) or type(module) is nn.Embedding
        for name, weights in module.named_parameters(recurse=False):
            if not (kept and name == "weight" and min(weights.shape) >= WIDE):
                weights.data = weights.data.float()
