"""Filters find short phrases, and an LSTM reads those in order.

c_i = ReLU(W [e_i−1; e_i; e_i+1] + b)        h = BiLSTM(c)        P(y) = softmax(W_y · max_i h_i + b_y)
"""

from torch import Tensor, nn

from training.baselines.catalog import Shape
from training.baselines.layers import BothWays, TextClassifier, max_pool
from training.baselines.vocabulary import PAD


class CnnLstm(TextClassifier):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.filters = nn.Conv1d(shape.embedding, shape.width, 3, padding="same")
        self.reader = BothWays(shape.width, shape.width)
        self.output = nn.Linear(shape.width, len(shape.labels))

    def scores(self, words: Tensor) -> Tensor:
        phrases = self.filters(self.embed(words).mT).relu().mT
        states = self.reader(phrases, words != PAD)
        return self.output(self.dropout(max_pool(states, words != PAD)))  # type: ignore[no-any-return]
