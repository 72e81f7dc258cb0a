"""Matrix products in 8-bit integers, by the oneDNN kernels in torch. They are twice as fast as float32 on x86."""

import platform
from contextlib import AbstractContextManager
from typing import Any, cast

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from pragmatics.models.bert import Linear
from pragmatics.models.labels import Array

# Without VNNI, two products are summed in 16 bits, so the weights get 7. Every CPU then gives the same results.
WEIGHT_LIMIT, INPUT_LIMIT = 63, 255
POOLS = ThreadpoolController().select(user_api="blas")


class Int8Linear(Linear):
    """Each output has its own scale, and so has each token, whose result thus does not depend on its batch."""

    def __init__(self, weight: Array, bias: Array) -> None:
        scales = np.maximum(abs(weight).max(1), 1e-8) / WEIGHT_LIMIT
        rounded = np.rint(weight / scales[:, None])
        self._packed = torch.ops.onednn.qlinear_prepack(torch.from_numpy(rounded.astype(np.int8)), None)
        self._scales, self._zeros = torch.from_numpy(scales), torch.zeros(len(scales), dtype=torch.long)
        self._sums, self._offsets = torch.from_numpy(rounded.sum(1) * scales), torch.from_numpy(bias)

    @staticmethod
    def running() -> AbstractContextManager[Any]:
        """NumPy's threads would fight torch's for the cores."""
        return cast(AbstractContextManager[Any], POOLS.limit(limits=1))

    def _product(self, values: Array) -> torch.Tensor:
        inputs = torch.from_numpy(values)
        least = inputs.amin(1, keepdim=True)
        step = (inputs.amax(1, keepdim=True) - least).clamp_(min=1e-8) / INPUT_LIMIT
        rounded = torch.addcmul(0.5 - least / step, inputs, 1 / step).to(torch.uint8)
        product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 0, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._offsets, product, step, out=product).addcmul_(least, self._sums)

    def __call__(self, values: Array) -> Array:
        return self._product(values).numpy()

    def gelu(self, values: Array) -> Array:
        return torch.nn.functional.gelu(self._product(values)).numpy()


def fastest() -> type[Linear]:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return Int8Linear if is_x86 and torch.backends.mkldnn.is_available() else Linear
