"""Ask a causal language model how likely it finds some tokens, or have it write replies."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor

from chatbot.backends.batching import by_length
from chatbot.backends.pytorch import end_tokens
from chatbot.progress import Reporter, counting, unreported
from training.data.tokens import IGNORED
from training.runner.costs import cached_tokens
from training.runner.packing import padded, token_losses
from training.runner.sampling import sample

READ_TOKENS = 1024  # in a batch
Labelled = tuple[Sequence[int], Sequence[int]]


@dataclass(frozen=True)
class Reply:
    tokens: list[int]
    text: str
    ended: bool


def inputs_of(rows: Sequence[Sequence[int]], pad_token: int, device: Any, side: str = "right") -> dict[str, Tensor]:
    masks = padded([[1] * len(row) for row in rows], 0, device, side)
    return {"input_ids": padded(rows, pad_token, device, side), "attention_mask": masks}


@torch.inference_mode()
def surprisals(model: Any, examples: Sequence[Labelled], report: Reporter) -> list[float]:
    """For each example's tokens and labels, the summed loss in nats."""
    found: dict[int, float] = {}
    for batch in counting("Measuring", list(by_length([len(one[0]) for one in examples], READ_TOKENS)), report):
        tokens = padded([examples[place][0] for place in batch], 0, model.device)
        labels = padded([examples[place][1] for place in batch], IGNORED, model.device)
        losses = token_losses(model, model, tokens, labels)
        found.update(zip(batch, losses.sum(1).tolist(), strict=True))
    return [found[place] for place in range(len(examples))]


def count_labels(examples: Sequence[Labelled]) -> list[int]:
    return [sum(int(label != IGNORED) for label in labels[1:]) for _, labels in examples]


def answered(prompt: Sequence[int], reply: Sequence[int]) -> Labelled:
    return [*prompt, *reply], [*[IGNORED] * len(prompt), *reply]


def reply_from(tokens: list[int], tokenizer: Any, ends: Collection[int]) -> Reply:
    return Reply(tokens, tokenizer.decode(tokens, skip_special_tokens=True).strip(), tokens[-1] in ends)


def roll_out(
    model: Any,
    tokenizer: Any,
    prompts: Sequence[Sequence[int]],
    count: int,
    most: int,
    report: Reporter = unreported,
    **sampling: float,
) -> list[Reply]:
    """`count` for each prompt in turn, sampled from the whole distribution unless `sampling` narrows it."""
    ends = end_tokens(model, tokenizer)
    context = getattr(model.config, "max_position_embeddings", None) or 2**20
    batches = by_length([count * (len(one) + most) for one in prompts], cached_tokens(model.config))
    found: dict[int, list[Reply]] = {}
    for batch in counting("Writing", list(batches), report):
        room = max(1, min(most, context - len(prompts[batch[-1]])))
        written = iter(sample(model, [prompts[place] for place in batch], count, room, ends, **sampling))
        found |= {place: [reply_from(next(written), tokenizer, ends) for _ in range(count)] for place in batch}
    return [reply for place in range(len(prompts)) for reply in found[place]]


def write_replies(
    model: Any, tokenizer: Any, prompts: Sequence[Sequence[int]], most: int, report: Reporter, **sampling: float
) -> list[Reply]:
    """One to each prompt, and always with the same seed."""
    transformers.set_seed(0)
    return roll_out(model, tokenizer, prompts, 1, most, report, **sampling)
