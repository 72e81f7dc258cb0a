"""A feed-forward network on the mean of the words' embeddings. It sees no order.

h = ReLU(W₁ · mean(e₁ … e_n) + b₁)        P(y) = softmax(W₂ h + b₂)
"""

from torch import Tensor, nn

from training.baselines.catalog import Shape
from training.baselines.layers import TextClassifier, mean_pool
from training.baselines.vocabulary import PAD


class FeedForward(TextClassifier):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.hidden = nn.Linear(shape.embedding, shape.width)
        self.output = nn.Linear(shape.width, len(shape.labels))

    def scores(self, words: Tensor) -> Tensor:
        hidden = self.hidden(mean_pool(self.embed(words), words != PAD)).relu()
        return self.output(self.dropout(hidden))  # type: ignore[no-any-return]
