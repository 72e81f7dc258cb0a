"""The encoder-decoder with attention: for each word, the decoder looks back over the whole source.

    a_t = softmax_i(v · tanh(W_h h_i + W_s s_t + b))        c_t = Σ a_ti h_i

c_t takes the place of the fixed c, and nothing else changes.
"""

from torch import Tensor, inf, nn

from training.baselines.catalog import Shape
from training.baselines.recurrent import EncoderDecoder, State
from training.baselines.vocabulary import PAD

NARROWING = 4  # the scores are the costliest part, so they are worked out in a fraction of the width


class Attentive(EncoderDecoder):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.key = nn.Linear(shape.width, shape.width // NARROWING, bias=False)
        self.query = nn.Linear(shape.width, shape.width // NARROWING)
        self.score = nn.Linear(shape.width // NARROWING, 1, bias=False)

    def start(self, source: Tensor) -> State:
        state = super().start(source)
        return state | {"keys": self.key(state["memory"])}

    def context(self, state: State, outputs: Tensor) -> Tensor:
        state["attention"] = self.attend(state, self.query(outputs))
        return state["attention"] @ state["memory"]

    def attend(self, state: State, queries: Tensor) -> Tensor:
        """By row, word written and word of the source."""
        return self.weigh(state, state["keys"][:, None] + queries[:, :, None])

    def weigh(self, state: State, sums: Tensor) -> Tensor:
        scores: Tensor = self.score(sums.tanh()).squeeze(-1)
        return scores.masked_fill(state["source"][:, None] == PAD, -inf).softmax(-1)
