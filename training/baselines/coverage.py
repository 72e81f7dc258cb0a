"""The pointer-generator with coverage (See, Liu and Manning 2017): it pays to look where it has looked before.

    k_t = a_1 + … + a_t−1        a_t = softmax_i(v · tanh(W_h h_i + W_s s_t + w_k k_ti + b))
    loss_t = −log P(y_t) + Σ_i min(a_ti, k_ti)

The paper adds coverage at the end of training. Here it is on from the start.
"""

import torch
from torch import Tensor, nn

from training.baselines.catalog import Shape
from training.baselines.pointer import PointerGenerator
from training.baselines.recurrent import State


class CoveringPointer(PointerGenerator):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.covered = nn.Parameter(torch.zeros(self.query.out_features))

    def start(self, source: Tensor) -> State:
        return super().start(source) | {"coverage": torch.zeros(source.shape, device=source.device)}

    def attend(self, state: State, queries: Tensor) -> Tensor:
        steps, overlaps = [], []
        for query in queries.split(1, 1):
            steps.append(self.look(state, query))
            overlaps.append(torch.minimum(steps[-1], state["coverage"]).sum(-1))
            state["coverage"] = state["coverage"] + steps[-1]
        state["overlap"] = torch.stack(overlaps, 1)
        return torch.stack(steps, 1)

    def look(self, state: State, query: Tensor) -> Tensor:
        sums = torch.addcmul(state["keys"] + query, state["coverage"][..., None], self.covered)
        return self.weigh(state, sums[:, None])[:, 0]

    def penalty(self, state: State) -> Tensor:
        return state["overlap"]
