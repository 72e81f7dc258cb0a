"""A recurrent encoder-decoder. All that the decoder knows of the source is one vector.

h = BiLSTM(source)        c = [the last h forwards; the last h backwards]
s_t = LSTM(s_t−1, e(y_t−1)),   from s_0 = tanh(W_0 c)
P(y_t) = softmax(E · tanh(W [s_t; c]) + b),   where E is the embeddings themselves
loss = −log P(y_t), for each word
"""

import torch
from torch import Tensor, nn

from training.baselines.catalog import Shape
from training.baselines.layers import BothWays, Network
from training.baselines.vocabulary import PAD, START, UNKNOWN

State = dict[str, Tensor]  # each has a row for each hypothesis


class EncoderDecoder(Network):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.encoder = BothWays(shape.embedding, shape.width)
        self.bridge = nn.Linear(shape.width, 2 * shape.width)
        self.decoder = nn.LSTM(shape.embedding, shape.width, batch_first=True)
        self.combine = nn.Linear(2 * shape.width, shape.embedding)
        self.bias = nn.Parameter(torch.zeros(shape.written))

    def start(self, source: Tensor) -> State:
        memory, half = self.encoder(self.embed(source), source != PAD), self.shape.width // 2
        last = memory[range(len(source)), (source != PAD).sum(1) - 1]
        gist = torch.cat([last[:, :half], memory[:, 0, half:]], -1)
        hidden, cell = self.bridge(gist).tanh().chunk(2, -1)
        return {"source": source, "memory": memory, "gist": gist, "hidden": hidden, "cell": cell}

    def read(self, state: State, previous: Tensor) -> Tensor:
        """The log-probabilities of the word after each of `previous`. `state` is moved on past them."""
        embedded = self.embed(previous)
        carried = state["hidden"][None].contiguous(), state["cell"][None].contiguous()
        outputs, (hidden, cell) = self.decoder(embedded, carried)
        state.update(hidden=hidden[0], cell=cell[0])
        return self.predict(state, torch.cat([outputs, self.context(state, outputs)], -1), embedded)

    def context(self, state: State, outputs: Tensor) -> Tensor:
        return state["gist"][:, None].expand_as(outputs)

    def predict(self, state: State, features: Tensor, embedded: Tensor) -> Tensor:
        combined = self.dropout(self.combine(self.dropout(features)).tanh())
        return nn.functional.linear(combined, self.embedding.weight[: self.shape.written], self.bias).log_softmax(-1)

    def can_write(self, source: Tensor, target: Tensor) -> Tensor:
        return target < self.shape.written

    def penalty(self, state: State) -> Tensor | float:
        """What each word just read adds to the loss."""
        return 0

    def loss(self, source: Tensor, target: Tensor) -> Tensor:
        state = self.start(source)
        chances = self.read(state, nn.functional.pad(target[:, :-1], (1, 0), value=START))
        wanted = target.masked_fill(~self.can_write(source, target), UNKNOWN)
        losses = nn.functional.nll_loss(chances.flatten(0, 1), wanted.flatten(), reduction="none").view_as(target)
        return (losses + self.penalty(state))[target != PAD].mean()
