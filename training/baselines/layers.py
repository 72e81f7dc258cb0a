"""The parts that the networks share. Rows are padded on the right, and padding changes no result."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from training.baselines.catalog import Shape
from training.baselines.vocabulary import PAD, UNKNOWN

DROPOUT = 0.3
SPREAD = 0.3  # of an embedding's values, at the start


def padded(rows: Sequence[Sequence[int]]) -> Tensor:
    return pad_sequence([torch.tensor(row, dtype=torch.long) for row in rows], batch_first=True, padding_value=PAD)


def mean_pool(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def max_pool(states: Tensor, mask: Tensor) -> Tensor:
    return states.masked_fill(~mask[..., None], -torch.inf).max(1).values


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(shape.words, shape.embedding)
        self.embedding.weight.data *= SPREAD
        self.dropout = nn.Dropout(DROPOUT)

    def embed(self, words: Tensor) -> Tensor:
        vectors = self.embedding(words.masked_fill(words >= self.shape.words, UNKNOWN))
        return self.dropout(vectors * (words != PAD)[..., None])  # type: ignore[no-any-return]

    def loss(self, source: Tensor, target: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, source: Tensor, target: Tensor) -> dict[str, Tensor]:
        return {"loss": self.loss(source, target)}


class TextClassifier(Network):
    def scores(self, words: Tensor) -> Tensor:
        """For each row, a score for each label."""
        raise NotImplementedError

    def loss(self, source: Tensor, target: Tensor) -> Tensor:
        return nn.functional.cross_entropy(self.scores(source), target[:, 0])


class BothWays(nn.Module):
    """A bidirectional LSTM. Each row is reversed within its own length, since packing is slow on a CPU."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(inputs, width // 2, batch_first=True) for _ in range(2))

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        rows, places = (torch.arange(size, device=mask.device) for size in mask.shape)
        reverse = rows[:, None], torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)
        return torch.cat([self.forwards(inputs)[0], self.backwards(inputs[reverse])[0][reverse]], -1)
