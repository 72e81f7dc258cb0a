"""A convolutional network: each filter looks for one short phrase, anywhere in the text.

c_i = ReLU(W_k [k embeddings around word i] + b_k),   for k = 1, 3, 5
P(y) = softmax(W · max_i c_i + b)
"""

import torch
from torch import Tensor, nn

from training.baselines.catalog import Shape
from training.baselines.layers import TextClassifier, max_pool
from training.baselines.vocabulary import PAD

SPANS = (1, 3, 5)


class Cnn(TextClassifier):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.filters = nn.ModuleList(nn.Conv1d(shape.embedding, shape.width // 2, k, padding="same") for k in SPANS)
        self.output = nn.Linear(len(SPANS) * shape.width // 2, len(shape.labels))

    def scores(self, words: Tensor) -> Tensor:
        embedded = self.embed(words).mT
        found = torch.cat([filters(embedded) for filters in self.filters], 1).relu().mT
        return self.output(self.dropout(max_pool(found, words != PAD)))  # type: ignore[no-any-return]
