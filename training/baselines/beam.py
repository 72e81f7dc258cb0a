"""Beam search: keep the few likeliest beginnings, and rank the endings by log-probability for each word."""

from dataclasses import dataclass

import torch
from torch import Tensor

from chatbot.backends.seq2seq import Search
from training.baselines.recurrent import EncoderDecoder
from training.baselines.vocabulary import END, PAD, START, UNKNOWN


@dataclass(frozen=True)
class Hypothesis:
    words: list[int]
    score: float


@torch.inference_mode()
def beam_search(network: EncoderDecoder, source: Tensor, search: Search) -> list[Hypothesis]:
    """For one source, the best first. Repeats are not barred, since whether a network makes them is of interest."""
    state, written = network.start(source[None]), source.new_full((1, 1), START)
    totals, ended = torch.zeros(1, device=source.device), list[Hypothesis]()
    for length in range(1, search.max_length + 1):
        scores = totals[:, None] + network.read(state, written[:, -1:])[:, 0]
        scores[:, [PAD, UNKNOWN, START, *[END] * (length <= search.min_length)]] = -torch.inf
        totals, best = scores.flatten().topk(min(search.num_beams - len(ended), int(scores.isfinite().sum())))
        parents, words = best // scores.size(1), best % scores.size(1)
        written = torch.cat([written[parents], words[:, None]], 1)
        done = (words == END) | (length == search.max_length)
        for row, total in zip(written[done].tolist(), totals[done].tolist(), strict=True):
            ended.append(Hypothesis([word for word in row[1:] if word != END], total / length**search.length_penalty))
        if done.all():
            break
        written, totals = written[~done], totals[~done]
        state = {name: value[parents[~done]] for name, value in state.items()}
    return sorted(ended, key=lambda one: -one.score)[: search.best]
