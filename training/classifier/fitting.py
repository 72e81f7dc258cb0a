"""The two stages of training. First the adapter and the heads learn together, which is slow.
Then the heads go on alone over the adapter's vectors, computed once, and are calibrated."""

import copy
import math
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from chatbot.progress import Progress, Reporter
from pragmatics.models.classifier import Heads
from pragmatics.models.encoders import Encoder
from training.classifier.calibration import best_temperature
from training.classifier.examples import Example
from training.runner.checkpoints import load_checkpoint, save_checkpoint

PIECE_UNITS = 16  # a batch holds pieces of several dialogues
CHECKPOINT_S = 30
LEAST_STEPS = 60  # for a small set, however few epochs that is


@dataclass(frozen=True)
class Schedule:
    epochs: float = 2
    head_epochs: int = 4
    batch: int = 32  # units
    learning_rate: float = 1e-3
    rank: int = 16
    layers: int = 4  # that are adapted, from the top: the gradient need go no deeper
    auxiliary_weight: float = 0.3  # of the loss of each head after the first
    max_steps: int | None = None
    seed: int = 0


def pooled_logits(heads: Heads, examples: Sequence[Example], vectors: Tensor) -> dict[str, tuple[Tensor, Tensor]]:
    """For each head, the logits and the target shares of every label that it knows."""
    logits = heads([example.units for example in examples], vectors)
    found = {}
    for head, names in heads.spec.heads.items():
        rows: list[int] = []
        targets: list[list[float]] = []
        owners, offset = [], 0
        for example in examples:
            for label in example.labels:
                if label.head == head:
                    rows += range(offset + label.start, offset + label.stop)
                    owners += [len(targets)] * (label.stop - label.start)
                    targets.append([float(label.shares.get(name, 0)) for name in names])
            offset += len(example.units)
        if targets:
            device = vectors.device
            sums = torch.zeros(len(targets), len(names), dtype=torch.float64, device=device)
            sums = sums.index_add(0, torch.tensor(owners, device=device), logits[head][rows].double().exp())
            found[head] = (sums.log().float(), torch.tensor(targets, device=device))
    return found


def _loss(heads: Heads, examples: Sequence[Example], vectors: Tensor, schedule: Schedule) -> Tensor:
    main = next(iter(heads.spec.heads))
    pooled = pooled_logits(heads, examples, vectors)
    losses = [
        torch.nn.functional.cross_entropy(*pair, reduction="sum") * (1 if head == main else schedule.auxiliary_weight)
        for head, pair in pooled.items()
    ]
    return torch.stack(losses).sum() / len(vectors)


def _batches(examples: Sequence[Example], size: int, chance: random.Random) -> list[list[int]]:
    """One epoch. Neighbours in a shuffled hundred or so are of like length, to spare padding."""
    order = chance.sample(range(len(examples)), len(examples))
    batches: list[list[int]] = [[]]
    units = 0
    for start in range(0, len(order), 4 * size):
        for place in sorted(order[start : start + 4 * size], key=lambda one: len(str(examples[one].units[0].text))):
            if units >= size:
                batches.append([])
                units = 0
            batches[-1].append(place)
            units += len(examples[place].units)
    return chance.sample(batches, len(batches))


def _step(optimizer: torch.optim.Optimizer, loss: Tensor, rate: float, progress: float) -> None:
    """The rate climbs for the first twentieth of the run, and then falls to zero."""
    for group in optimizer.param_groups:
        group["lr"] = rate * min(20 * progress, 1.01 - progress)
    loss.backward()
    torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1)
    optimizer.step()
    optimizer.zero_grad()


def _embed(encoder: Encoder, examples: Sequence[Example]) -> Tensor:
    model = encoder.model
    with torch.autocast(model.device.type, torch.bfloat16, enabled=model.dtype is torch.bfloat16):
        return encoder.embed([unit.text for example in examples for unit in example.units])


def tune_adapter(
    encoder: Encoder, heads: Heads, examples: Sequence[Example], schedule: Schedule, checkpoint: Path, report: Reporter
) -> int:
    """Carries on from `checkpoint`, if there is one, exactly as if never stopped. Returns the number of steps."""
    parameters = [*encoder.new_adapter(schedule.rank, schedule.layers), *heads.parameters()]
    optimizer = torch.optim.AdamW(parameters, fused=True)
    pieces = [piece for example in examples for piece in example.pieces(PIECE_UNITS)]
    chance = random.Random(schedule.seed)
    batches = _batches(pieces, schedule.batch, chance)
    steps = schedule.max_steps or max(LEAST_STEPS, math.ceil(schedule.epochs * len(batches)))
    while len(batches) < steps:
        batches += _batches(pieces, schedule.batch, chance)
    heads.train()
    saved = time.monotonic()
    for step in range(load_checkpoint(checkpoint, optimizer), steps):
        report(Progress("Training the adapter", step, steps))
        torch.manual_seed(schedule.seed + step)
        batch = [pieces[place] for place in batches[step]]
        loss = _loss(heads, batch, _embed(encoder, batch), schedule)
        _step(optimizer, loss, schedule.learning_rate, (step + 1) / steps)
        if step + 1 == steps or time.monotonic() > saved + CHECKPOINT_S:
            save_checkpoint(checkpoint, optimizer, step + 1)
            saved = time.monotonic()
    heads.eval()
    return steps


@dataclass(frozen=True)
class Embedded:
    examples: Sequence[Example]
    vectors: Sequence[Tensor]


@torch.no_grad()
def embed_all(encoder: Encoder, examples: Sequence[Example], report: Reporter) -> Embedded:
    vectors: list[Tensor] = []
    for chunk in _chunks(examples):
        report(Progress("Encoding", len(vectors), len(examples)))
        vectors += _embed(encoder, chunk).split([len(example.units) for example in chunk])
    return Embedded(examples, vectors)


def _chunks(examples: Sequence[Example], units: int = 2000) -> Iterator[Sequence[Example]]:
    size = max(1, units * len(examples) // sum(len(example.units) for example in examples))
    return (examples[start : start + size] for start in range(0, len(examples), size))


@torch.no_grad()
def accuracies(heads: Heads, data: Embedded) -> dict[str, float]:
    """A label that the head never met in training counts as wrong."""
    pooled = pooled_logits(heads.eval(), data.examples, torch.cat(list(data.vectors)))
    return {
        head: float((targets.gather(1, logits.argmax(1, keepdim=True)) >= 0.5).float().mean())
        for head, (logits, targets) in pooled.items()
    }


def tune_heads(heads: Heads, training: Embedded, validation: Embedded, schedule: Schedule, report: Reporter) -> Heads:
    """The heads as they were after their best epoch on `validation`, or at the start if none did better."""
    main = next(iter(heads.spec.heads))
    optimizer = torch.optim.AdamW(heads.parameters(), weight_decay=0.05, fused=True)
    chance = random.Random(schedule.seed)
    torch.manual_seed(schedule.seed)
    best = (accuracies(heads, validation)[main], copy.deepcopy(heads))
    for epoch in range(schedule.head_epochs):
        report(Progress("Training the heads", epoch, schedule.head_epochs))
        batches = _batches(training.examples, 8 * schedule.batch, chance)
        heads.train()
        for step, places in enumerate(batches, 1):
            vectors = torch.cat([training.vectors[place] for place in places])
            loss = _loss(heads, [training.examples[place] for place in places], vectors, schedule)
            _step(optimizer, loss, 2e-3, (epoch + step / len(batches)) / schedule.head_epochs)
        best = max(best, (accuracies(heads, validation)[main], copy.deepcopy(heads)), key=lambda pair: pair[0])
    return best[1]


@torch.no_grad()
def calibrate(heads: Heads, validation: Embedded) -> None:
    """Give each head the temperature that makes the validation labels likeliest."""
    pooled = pooled_logits(heads, validation.examples, torch.cat(list(validation.vectors)))
    heads.spec = replace(heads.spec, temperatures={head: best_temperature(*pair) for head, pair in pooled.items()})
