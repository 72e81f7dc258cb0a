"""The pointer-generator (See, Liu and Manning 2017): each word is either written, or copied from where it attends.

    p = σ(w · [s_t; c_t; e(y_t−1)] + b)        P(y) = p · P_vocabulary(y) + (1 − p) · Σ a_ti over the i where x_i = y

So it can give a word that is outside its vocabulary, such as a name.
"""

import torch
from torch import Tensor, nn

from training.baselines.attention import Attentive
from training.baselines.catalog import Shape
from training.baselines.recurrent import State

FLOOR = 1e-12  # under a probability, to keep its logarithm finite


class PointerGenerator(Attentive):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.switch = nn.Linear(2 * shape.width + shape.embedding, 1)

    def predict(self, state: State, features: Tensor, embedded: Tensor) -> Tensor:
        writes = self.switch(torch.cat([features, embedded], -1)).sigmoid()
        beyond = max(0, int(state["source"].max()) + 1 - self.shape.written)
        written = nn.functional.pad(writes * super().predict(state, features, embedded).exp(), (0, beyond), value=0)
        places = state["source"][:, None].expand_as(state["attention"])
        return (written.scatter_add(-1, places, (1 - writes) * state["attention"]) + FLOOR).log()

    def can_write(self, source: Tensor, target: Tensor) -> Tensor:
        return super().can_write(source, target) | (target[:, :, None] == source[:, None]).any(-1)
