"""Softmax regression: a weight for each word, and each pair of neighbouring words, for each label.

    x = which of them the text has, scaled to length 1        P(y) = softmax(W x + b)        loss = −log P(label)

With word vectors, their mean is appended to x. They stay as they are, so the model is still linear.
"""

import torch
from torch import Tensor, nn

from training.baselines.catalog import Shape
from training.baselines.layers import TextClassifier, mean_pool
from training.baselines.vocabulary import END, PAD


class Softmax(TextClassifier):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.embedding.requires_grad_(False).weight.zero_()
        self.weights = nn.Parameter(torch.zeros(shape.entries, len(shape.labels)))
        self.vector_weights = nn.Parameter(torch.zeros(shape.embedding, len(shape.labels)))
        self.bias = nn.Parameter(torch.zeros(len(shape.labels)))

    def scores(self, words: Tensor) -> Tensor:
        present = nn.functional.normalize((words != PAD).float())
        sparse = nn.functional.embedding_bag(words, self.weights, mode="sum", per_sample_weights=present)
        single = (words > END) & (words < self.shape.words)
        dense = nn.functional.normalize(mean_pool(self.embedding(words * single), single))
        return sparse + dense @ self.vector_weights + self.bias
