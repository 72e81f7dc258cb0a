"""Frozen weights in bfloat16, on a CPU that lacks the format."""

import pytest
import torch

from training.runner.precision import HalfLinear


@pytest.mark.parametrize("shape", [(24, 40), (40, 24)])
def test_a_product_in_blocks_is_the_whole_one(monkeypatch, shape):
    monkeypatch.setattr("training.runner.precision.BLOCK", 280)
    torch.manual_seed(0)
    layer = HalfLinear(*shape, bias=False).bfloat16().requires_grad_(False)
    inputs = torch.randn(2, 3, shape[0], requires_grad=True)
    ours, whole = layer(inputs), inputs @ layer.weight.float().T
    torch.testing.assert_close(ours, whole)
    torch.testing.assert_close(*(torch.autograd.grad(one.square().sum(), inputs) for one in (ours, whole)))
