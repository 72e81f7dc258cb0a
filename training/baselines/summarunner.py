"""A sentence selector after SummaRuNNer (Nallapati, Zhai and Zhou 2017), with LSTMs in place of its GRUs.

One BiLSTM reads each sentence's words, and another reads the sentences, giving h_j. With d = tanh(W · mean h + b):

    P(y_j = 1) = σ(w · h_j  +  h_jᵀ W_s d  −  h_jᵀ W_n tanh s_j  +  a[j]  +  r[j / n])
                   content     salience       redundancy            position, absolute and relative

where s_j = Σ_{i<j} P(y_i = 1) h_i is the summary so far.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from training.baselines.catalog import Shape
from training.baselines.layers import BothWays, Network, mean_pool
from training.baselines.vocabulary import END, PAD

PLACES, QUARTERS = 50, 4  # later sentences share the last place


class SummaRunner(Network):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.word_reader = BothWays(shape.embedding, shape.width)
        self.sentence_reader = BothWays(shape.width, shape.width)
        self.document = nn.Linear(shape.width, shape.width)
        self.content = nn.Linear(shape.width, 1)
        self.salience, self.redundancy = (nn.Linear(shape.width, shape.width, bias=False) for _ in range(2))
        self.absolute, self.relative = nn.Parameter(torch.zeros(PLACES)), nn.Parameter(torch.zeros(QUARTERS))

    def scores(self, source: Tensor) -> tuple[Tensor, Tensor]:
        """The log-odds of each sentence, and which are not padding. In `source`, each sentence closes with END."""
        flat, counts = source[source != PAD], (source == END).sum(1)
        ends = (flat == END).nonzero()[:-1, 0] + 1
        words = pad_sequence(list(flat.tensor_split(ends.tolist())), batch_first=True)
        sentences = mean_pool(self.word_reader(self.embed(words), words != PAD), words != PAD)
        places = torch.arange(int(counts.max()), device=source.device)
        mask = places < counts[:, None]
        states = self.dropout(self.sentence_reader(pad_sequence(sentences.split(counts.tolist()), True), mask))
        whole = self.salience(self.document(mean_pool(states, mask)).tanh())
        alone = self.content(states)[..., 0] + (states * whole[:, None]).sum(-1)
        alone = alone + self.absolute[places.clamp(max=PLACES - 1)]
        alone = alone + self.relative[(QUARTERS * places // counts[:, None]).clamp(max=QUARTERS - 1)]
        summary, scores = torch.zeros_like(whole), []
        for state, score in zip(states.unbind(1), alone.unbind(1), strict=True):
            scores.append(score - (state * self.redundancy(summary.tanh())).sum(-1))
            summary = summary + scores[-1].sigmoid()[:, None] * state
        return torch.stack(scores, 1), mask

    def loss(self, source: Tensor, target: Tensor) -> Tensor:
        scores, mask = self.scores(source)
        return nn.functional.binary_cross_entropy_with_logits(scores[mask], target[mask].float())
