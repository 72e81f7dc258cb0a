"""The perceptron: the same features x as softmax regression, but it learns only from its mistakes.

    ŷ = argmax (W x + b)        if ŷ ≠ y:   W_y ← W_y + η x,   W_ŷ ← W_ŷ − η x

That is plain gradient descent on score(ŷ) − score(y). As η falls to zero the weights settle, as averaging would have
them do.
"""

from torch import Tensor

from training.baselines.softmax import Softmax


class Perceptron(Softmax):
    def loss(self, source: Tensor, target: Tensor) -> Tensor:
        scores = self.scores(source)
        return (scores.gather(1, scores.argmax(1, keepdim=True)) - scores.gather(1, target)).mean()
