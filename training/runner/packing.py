"""The log-probabilities of several texts that begin alike, from one reading of what they share."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from trl.trainer.utils import pad

from training.data.tokens import IGNORED

Group = tuple[Sequence[int], Sequence[Sequence[int]]]  # a prompt and its replies
# These place a token by its position id alone, and obey a mask. Recurrent layers, sliding windows and ALiBi do not.
MASKABLE = ("llama", "smollm3", "qwen2", "qwen3", "olmo2", "granite")
SHARED, PADDING = 0, -1
LONGEST_ROW = 1024  # tokens. Attention is paid for over the whole of a packed row


def padded(rows: Sequence[Sequence[int]], value: int, device: Any, side: str = "right") -> Tensor:
    table: Tensor = pad([torch.as_tensor(row, dtype=torch.long) for row in rows], value, side)
    return table.to(device)


def can_share(config: Any) -> bool:
    return config.model_type in MASKABLE and set(getattr(config, "layer_types", None) or ()) <= {"full_attention"}


def labelled_losses(model: Any, head: torch.nn.Module, wanted: Tensor, **inputs: Tensor) -> Tensor:
    """The loss of each token that is `wanted` next, in order.

    The output layer runs only there. In a small model it is a fifth of the work.
    """
    labelled = wanted != IGNORED
    with head.register_forward_pre_hook(lambda module, hidden: hidden[0][labelled][None]):
        logits = model(**inputs, use_cache=False).logits.squeeze(0)
    return torch.nn.functional.cross_entropy(logits.float(), wanted[labelled], reduction="none")


def _shares(bare: Any) -> bool:
    return can_share(bare.config) and bare.config._attn_implementation == "sdpa"


def _packed(tokens: Tensor, positions: Tensor, parts: Tensor) -> dict[str, Tensor]:
    """A token attends only to its own part, and to the shared one."""
    mask = ((parts[:, :, None] == parts[:, None, :]) | (parts[:, None, :] == SHARED)).tril()
    return {"input_ids": tokens, "position_ids": positions, "attention_mask": mask[:, None]}


def token_losses(model: Any, bare: Any, tokens: Tensor, labels: Tensor) -> Tensor:
    """The loss at each position of rows padded on the right, which causal attention never looks at.

    Short rows are packed into one, without their padding, and with one copy of a common system prompt.
    """
    wanted = torch.nn.functional.pad(labels[:, 1:], (0, 1), value=IGNORED)
    labelled, head = wanted != IGNORED, bare.get_output_embeddings()
    common = ((tokens == tokens[0]).all(0) & ~labelled.any(0)).cumprod(0).bool()
    kept = labelled.flip(1).cumsum(1).flip(1) > 0
    kept[0, common], kept[1:, common] = True, False
    if _shares(bare) and common.any() and kept.sum() <= LONGEST_ROW:
        rows, positions = kept.nonzero().T[:, None]
        inputs = _packed(tokens[kept][None], positions, torch.where(common[positions], SHARED, rows + 1))
        losses = labelled_losses(model, head, wanted[kept][None], **inputs)
    else:
        losses = labelled_losses(model, head, wanted, input_ids=tokens)
    return losses.new_zeros(labels.shape).masked_scatter(labelled, losses)


def reply_logprobs(model: Any, bare: Any, groups: Sequence[Group]) -> Sequence[Tensor]:
    """Those of each reply's tokens. `bare` is the model without the trainer's wrappers.

    A row is a prompt and then all its replies, each of which attends only to the prompt and to itself.
    """
    rows = groups if _shares(bare) else [(prompt, [reply]) for prompt, replies in groups for reply in replies]
    columns = zip(*(_row(*row) for row in rows), strict=True)
    tokens, wanted, positions, parts = (
        padded(column, filling, bare.device) for column, filling in zip(columns, (0, IGNORED, 0, PADDING), strict=True)
    )
    inputs = _packed(tokens, positions, parts) if _shares(bare) else {"input_ids": tokens}
    losses = labelled_losses(model, bare.get_output_embeddings(), wanted, **inputs)
    return torch.split(-losses, [len(reply) for _, replies in groups for reply in replies])


def _row(prompt: Sequence[int], replies: Sequence[Sequence[int]]) -> tuple[list[int], ...]:
    """The prompt's last token predicts a reply's first, so each reply has its own copy of it."""
    *tokens, last = prompt
    shared = len(tokens)
    wanted, positions, parts = [IGNORED] * shared, list(range(shared)), [SHARED] * shared
    for number, reply in enumerate(replies, 1):
        tokens += [last, *reply[:-1]]
        wanted += reply
        positions += range(shared, shared + len(reply))
        parts += [number] * len(reply)
    return tokens, wanted, positions, parts
