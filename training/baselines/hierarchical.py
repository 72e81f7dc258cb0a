"""A hierarchical encoder-decoder (Nallapati et al. 2016). One BiLSTM reads words, and another reads the sentences.

    g_j = BiLSTM(the mean of sentence j's h_i)        b_t = softmax_j(v · tanh(W_g g_j + W_s s_t))
    a_ti ∝ a_ti · b_tj,   where word i is in sentence j

So the decoder chooses a sentence, and a word within it. In all else it is the pointer-generator with coverage.
"""

import torch
from torch import Tensor, nn

from training.baselines.attention import NARROWING
from training.baselines.catalog import Shape
from training.baselines.coverage import CoveringPointer
from training.baselines.layers import BothWays
from training.baselines.recurrent import State
from training.baselines.vocabulary import END, PAD


class Hierarchical(CoveringPointer):
    """In `source`, each sentence closes with END."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.sentence_reader = BothWays(shape.width, shape.width)
        self.sentence_key = nn.Linear(shape.width, shape.width // NARROWING, bias=False)
        self.sentence_score = nn.Linear(shape.width // NARROWING, 1, bias=False)

    def start(self, source: Tensor) -> State:
        state, ends = super().start(source), (source == END).long()
        owners = (ends.cumsum(1) - ends) * (source != PAD)  # each word's sentence
        members = nn.functional.one_hot(owners).float().mT * (source != PAD)[:, None]
        sizes = members.sum(2, keepdim=True)
        sentences = self.sentence_reader(members @ state["memory"] / sizes.clamp(min=1), sizes[..., 0] > 0)
        memory = state["memory"] + members.mT @ sentences
        return state | {"memory": memory, "owners": owners, "sentence_keys": self.sentence_key(sentences)}

    def look(self, state: State, query: Tensor) -> Tensor:
        scores = self.sentence_score((state["sentence_keys"] + query).tanh())[..., 0]
        products = super().look(state, query) * torch.gather(scores, 1, state["owners"]).exp()
        return products / products.sum(1, keepdim=True)
