"""Ask a causal language model how likely it finds some tokens, or have it write replies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor
from trl.trainer.utils import pad

from chatbot.backends.batching import by_length
from chatbot.backends.pytorch import end_tokens
from chatbot.progress import Reporter, counting
from training.data.tokens import IGNORED

READ_TOKENS, WRITTEN_TOKENS = 1024, 8192  # in a batch
Labelled = tuple[Sequence[int], Sequence[int]]


@dataclass(frozen=True)
class Reply:
    tokens: list[int]
    text: str
    ended: bool


def padded(rows: Sequence[Sequence[int]], value: int, device: Any, side: str = "right") -> Tensor:
    table: torch.Tensor = pad([torch.as_tensor(row, dtype=torch.long) for row in rows], value, side)
    return table.to(device)


def inputs_of(rows: Sequence[Sequence[int]], pad_token: int, device: Any, side: str = "right") -> dict[str, Tensor]:
    masks = padded([[1] * len(row) for row in rows], 0, device, side)
    return {"input_ids": padded(rows, pad_token, device, side), "attention_mask": masks}


def token_losses(model: Any, head: torch.nn.Module, tokens: Tensor, labels: Tensor) -> Tensor:
    """The loss at each position of rows padded on the right, which causal attention never looks at.

    The output layer runs only where there is a label. In a small model it is a fifth of the work.
    """
    wanted = torch.nn.functional.pad(labels[:, 1:], (0, 1), value=IGNORED)
    labelled = wanted != IGNORED
    with head.register_forward_pre_hook(lambda module, hidden: hidden[0][labelled][None]):
        logits = model(input_ids=tokens, use_cache=False).logits[0]
    losses = torch.nn.functional.cross_entropy(logits.float(), wanted[labelled], reduction="none")
    return losses.new_zeros(labels.shape).masked_scatter(labelled, losses)


@torch.inference_mode()
def surprisals(model: Any, examples: Sequence[Labelled], report: Reporter) -> list[float]:
    """For each example's tokens and labels, the summed loss in nats."""
    found: dict[int, float] = {}
    for batch in counting("Measuring", list(by_length([len(one[0]) for one in examples], READ_TOKENS)), report):
        tokens = padded([examples[place][0] for place in batch], 0, model.device)
        labels = padded([examples[place][1] for place in batch], IGNORED, model.device)
        losses = token_losses(model, model.get_output_embeddings(), tokens, labels)
        found.update(zip(batch, losses.sum(1).tolist(), strict=True))
    return [found[place] for place in range(len(examples))]


def count_labels(examples: Sequence[Labelled]) -> list[int]:
    return [sum(int(label != IGNORED) for label in labels[1:]) for _, labels in examples]


def answered(prompt: Sequence[int], reply: Sequence[int]) -> Labelled:
    return [*prompt, *reply], [*[IGNORED] * len(prompt), *reply]


@torch.inference_mode()
def write_replies(
    model: Any, tokenizer: Any, prompts: Sequence[Sequence[int]], most: int, report: Reporter, **sampling: float
) -> list[Reply]:
    """Sampled from the whole distribution, unless `sampling` narrows it, and always with the same seed."""
    ends = end_tokens(model, tokenizer)
    context = getattr(model.config, "max_position_embeddings", None) or 2**20
    options: dict[str, Any] = {"temperature": 1.0, "top_k": 0, "top_p": 1.0, "repetition_penalty": 1.0} | sampling
    found = {}
    transformers.set_seed(0)
    for batch in counting("Writing", list(by_length([len(one) + most for one in prompts], WRITTEN_TOKENS)), report):
        inputs = inputs_of([prompts[place] for place in batch], tokenizer.pad_token_id, model.device, "left")
        start = inputs["input_ids"].shape[1]
        written = model.generate(
            **inputs,
            **options,
            do_sample=True,
            use_cache=True,
            max_new_tokens=max(1, min(most, context - start)),
            eos_token_id=ends,
            pad_token_id=tokenizer.pad_token_id,
        )
        for place, row in zip(batch, written[:, start:].tolist(), strict=True):
            tokens = row[: next((count for count, token in enumerate(row, 1) if token in ends), len(row))]
            found[place] = Reply(tokens, tokenizer.decode(tokens, skip_special_tokens=True).strip(), tokens[-1] in ends)
    return [found[place] for place in range(len(prompts))]
