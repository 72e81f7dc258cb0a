"""A bidirectional LSTM: each word is read in the light of all before it, and of all after.

i, f, o = σ(W [e_t; h_t−1] + b)        c_t = f ⊙ c_t−1 + i ⊙ tanh(W_c [e_t; h_t−1] + b_c)        h_t = o ⊙ tanh c_t
P(y) = softmax(W_y · max_t [h_t forwards; h_t backwards] + b_y)
"""

from torch import Tensor, nn

from training.baselines.catalog import Shape
from training.baselines.layers import BothWays, TextClassifier, max_pool
from training.baselines.vocabulary import PAD


class Lstm(TextClassifier):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.reader = BothWays(shape.embedding, shape.width)
        self.output = nn.Linear(shape.width, len(shape.labels))

    def scores(self, words: Tensor) -> Tensor:
        states = self.reader(self.embed(words), words != PAD)
        return self.output(self.dropout(max_pool(states, words != PAD)))  # type: ignore[no-any-return]
