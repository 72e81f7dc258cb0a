"""Sample many replies at once. A prompt is read once for all its replies, and one that has ended leaves the batch."""

from collections.abc import Collection, Sequence
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers.cache_utils import DynamicLayer

from training.runner.packing import padded

SPARE = 32  # positions by which a cache grows
IDLE = 1 / 5  # of the rows may have ended before they are dropped, which copies the cache


class _GrowingLayer(DynamicLayer):
    """DynamicLayer copies all its keys and values for each new token. This one writes into room kept after them."""

    keys: Tensor
    values: Tensor
    _room: Tensor | None = None

    def update(self, keys: Tensor, values: Tensor, *arguments: Any, **options: Any) -> tuple[Tensor, Tensor]:
        length = self.get_seq_length()
        if not length or keys.shape != values.shape:
            return tuple(super().update(keys, values, *arguments, **options))
        end = length + keys.shape[2]
        if self._room is None or self._room.shape[3] < end:
            self._room = keys.new_empty(2, *keys.shape[:2], end + SPARE, keys.shape[3])
            self._room[0, :, :, :length], self._room[1, :, :, :length] = self.keys, self.values
        self._room[0, :, :, length:end], self._room[1, :, :, length:end] = keys, values
        self.keys, self.values = self._room[:, :, :, :end]
        return self.keys, self.values

    def reorder_cache(self, rows: Tensor) -> None:
        super().reorder_cache(rows)
        self._room = None


@torch.inference_mode()
def sample(
    model: Any, prompts: Sequence[Sequence[int]], count: int, most: int, ends: Collection[int], **sampling: float
) -> list[list[int]]:
    """`count` replies to each prompt in turn, of up to `most` tokens, each with its end token if it came to one."""
    tokens = padded(prompts, 0, model.device, "left")
    mask = padded([[1] * len(prompt) for prompt in prompts], 0, model.device, "left")
    cache = transformers.DynamicCache(config=model.config)
    cache.layers = [_GrowingLayer() if type(layer) is DynamicLayer else layer for layer in cache.layers]
    replies: list[list[int]] = [[] for _ in range(len(prompts) * count)]
    rows, ended = list(range(len(replies))), set()  # the replies that are in the batch, and those of them that are done
    for step in range(most):
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        inputs = {"input_ids": tokens, "attention_mask": mask, "position_ids": positions}
        logits = model(**inputs, cache=cache, use_cache=True, logits_to_keep=1).logits[:, -1].float()
        if not step and count > 1:
            cache.reorder_cache(copies := torch.arange(len(replies), device=model.device) // count)
            logits, mask = logits[copies], mask[copies]
        tokens = _draw(logits, **sampling)
        for row, token in zip(rows, tokens[:, 0].tolist(), strict=True):
            if row not in ended:
                replies[row].append(token)
                ended |= {row} if token in ends else set()
        if len(ended) == len(rows):
            break
        if len(ended) >= IDLE * len(rows):
            going = [place for place, row in enumerate(rows) if row not in ended]
            cache.reorder_cache(torch.tensor(going, device=model.device))
            rows, ended, tokens, mask = [rows[place] for place in going], set(), tokens[going], mask[going]
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)
    return replies


def _draw(logits: Tensor, temperature: float = 1, top_k: float = 0, top_p: float = 1) -> Tensor:
    if not temperature:
        return logits.argmax(1, keepdim=True)
    logits = logits / temperature
    if top_k:
        logits = transformers.TopKLogitsWarper(int(top_k))(None, logits)
    if top_p < 1:
        logits = transformers.TopPLogitsWarper(top_p)(None, logits)
    # torch.multinomial draws a number for each token of the vocabulary.
    running = logits.softmax(1).cumsum(1)
    drawn = (1 - torch.rand(len(logits), 1, device=logits.device)) * running[:, -1:]
    return torch.searchsorted(running, drawn).clamp(max=logits.shape[1] - 1)
