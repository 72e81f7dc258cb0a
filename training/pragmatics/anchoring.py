"""Train a LoRA adapter that changes a chat model's replies to some turns, and to no others.

Taught replies have the next-token loss. Along kept ones, the loss is the KL divergence from the bare model.
"""

import random
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import peft
import torch
import transformers
from torch import Tensor
from torch.nn import functional

from chatbot.progress import Reporter, counting
from pragmatics import Role, Utterance
from training.data.tokens import IGNORED, DialogueEncoder
from training.runner.packing import labelled_logits, padded
from training.runner.precision import placed
from training.runner.weights import Weights

RANK, MODULES, UNTOUCHED = 8, ["q_proj", "o_proj", "down_proj"], 0.42  # the last is a share of the layers, the lowest
BATCH, RATE, WARMUP = 10, 1e-3, 5
OPENING, KEEPING = 3, 2  # weights in the loss: of a reply's first token, which decides its kind, and of the divergence
Dialogues = Sequence[Sequence[Utterance]]


class Lesson(NamedTuple):
    system: str
    is_kept: bool
    tokens: list[int]
    labels: list[int]


def train_anchored(name: str, taught: Dialogues, kept: Dialogues, out: Path, report: Reporter) -> list[float]:
    """Save the adapter in `out`, and return each step's loss."""
    weights = Weights.find(name, report)
    encoder = DialogueEncoder(weights.name, weights.chat_tokenizer())
    lessons = [
        Lesson(
            said[0].content * (said[0].role is Role.SYSTEM), is_kept, *encoder.dialogue(said, None if is_kept else 1)
        )
        for is_kept, dialogues in ((False, taught), (True, kept))
        for said in dialogues
    ]
    random.Random(0).shuffle(lessons)
    batches = [sorted(lessons[start : start + BATCH]) for start in range(0, len(lessons), BATCH)]
    transformers.set_seed(0)
    layers = list(range(int(UNTOUCHED * weights.config.num_hidden_layers), weights.config.num_hidden_layers))
    config = peft.LoraConfig(
        task_type="CAUSAL_LM", r=RANK, lora_alpha=2 * RANK, target_modules=MODULES, layers_to_transform=layers
    )
    model = placed(peft.get_peft_model(weights.bare(transformers.AutoModelForCausalLM)[0], config))
    trained = [one for one in model.parameters() if one.requires_grad]
    optimizer, losses = torch.optim.AdamW(trained, RATE, betas=(0.9, 0.98), weight_decay=0), []
    schedule = transformers.get_scheduler("linear", optimizer, min(WARMUP, len(batches) // 5), len(batches))
    for batch in counting("Training", batches, report):
        losses.append(0.0)
        for _, alike in groupby(batch, lambda lesson: lesson.system):  # which is then read once
            (loss := _loss(model, list(alike)) / BATCH).backward()  # type: ignore[no-untyped-call]
            losses[-1] += loss.item()
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    halved = {key: one.half() for key, one in model.state_dict().items() if "lora_" in key}
    model.save_pretrained(str(out), state_dict=halved, save_embedding_layers=False)
    (out / "README.md").unlink()  # peft's empty model card
    return losses


def _loss(model: Any, lessons: Sequence[Lesson]) -> Tensor:
    """The taught ones come first."""
    tokens = padded([one.tokens for one in lessons], 0, model.device)
    labels = padded([one.labels for one in lessons], IGNORED, model.device)
    labelled, taught = labels != IGNORED, sum(not one.is_kept for one in lessons)
    wanted = labels[:taught][labelled[:taught]]
    predicted = labelled_logits(model, model, tokens, labels).log_softmax(-1)
    losses = [functional.nll_loss(predicted[: len(wanted)], wanted, reduction="none")]
    if taught < len(lessons):
        with torch.no_grad(), model.disable_adapter():
            before = labelled_logits(model, model, tokens[taught:], labels[taught:]).log_softmax(-1)
        divergences = functional.kl_div(predicted[len(wanted) :], before, reduction="none", log_target=True)
        losses.append(KEEPING * divergences.sum(-1))
    opens = ~labelled.roll(1, 1)[labelled]
    return (torch.cat(losses) * torch.where(opens, OPENING, 1)).sum()
