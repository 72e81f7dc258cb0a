"""One training run, from examples to a folder that `pragmatics.models.classifier.Classifier` loads."""

import shutil
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from peft import get_peft_model_state_dict
from safetensors.torch import save_file

from chatbot.progress import Reporter
from pragmatics.models.classifier import Heads
from pragmatics.models.downloads import SENTENCE_ENCODER
from pragmatics.models.encoders import Encoder
from pragmatics.models.labels import Context, Spec
from training.classifier import fitting
from training.classifier.examples import Example, label_sets, read_examples
from training.classifier.fitting import Embedded, Schedule
from training.reports.provenance import versions
from training.runner.folder import (
    CHECKPOINT_FILE,
    check_folder,
    digest,
    read_metrics,
    saving_model,
    working_in,
    write_metrics,
)
from training.runner.precision import cpu_has_bf16, in_bf16

ABLATIONS = "ablations"
ADAPTER_FILES = ("adapter_model.safetensors", "adapter_config.json")
HEAD_PIECE_UNITS = 32


@dataclass(frozen=True)
class Plan:
    heads: Sequence[str]
    encoder: str = SENTENCE_ENCODER
    context: Context = Context.NONE
    schedule: Schedule = field(default_factory=Schedule)
    ablate: bool = False
    source: str = ""  # where the data was read from


def read_plan(
    data: str,
    label: str | None,
    also: Sequence[str],
    encoder: str,
    context: str | None,
    ablate: bool,
    changes: Mapping[str, Any],
) -> tuple[Plan, Sequence[Example], Sequence[Example]]:
    """With the training and validation examples, which decide its heads and its context."""
    if (folder := Path(encoder).expanduser()).is_dir():
        encoder = str(folder.resolve())  # the run names its encoder, and must find it from any folder
    schedule = Schedule(**changes)
    heads, training, validation = read_examples(data, label, also, schedule.seed)
    dialogues = any(unit.speaker for example in training for unit in example.units)
    seen = Context(context or ("earlier" if dialogues else "none"))
    return Plan(heads, encoder, seen, schedule, ablate, data), training, validation


def train_classifier(
    plan: Plan, training: Sequence[Example], validation: Sequence[Example], out: Path, resume: bool, report: Reporter
) -> dict[str, Any]:
    """Returns what it writes to metrics.json."""
    recorded = {"stage": "classifier"} | asdict(plan) | {"data": digest(training, validation)}
    del recorded["source"]
    check_folder(out, recorded, resume)
    if not (metrics := read_metrics(out)):
        encoder = _on_best_device(Encoder(plan.encoder))
        with working_in(out, recorded):
            metrics = _train(plan, encoder, training, validation, out, report)
            write_metrics(out, metrics)
    shutil.rmtree((out / CHECKPOINT_FILE).parent, ignore_errors=True)  # its rate has fallen to zero, so it cannot go on
    return metrics


def _train(
    plan: Plan,
    encoder: Encoder,
    training: Sequence[Example],
    validation: Sequence[Example],
    out: Path,
    report: Reporter,
) -> dict[str, Any]:
    began, schedule = time.monotonic(), plan.schedule
    torch.manual_seed(schedule.seed)
    labels = label_sets(training)
    spec = Spec(plan.encoder, {head: labels[head] for head in plan.heads}, plan.context)
    heads = Heads(spec, encoder.width).to(encoder.model.device)
    steps = fitting.tune_adapter(encoder, heads, training, schedule, out / CHECKPOINT_FILE, report)

    reading = time.monotonic()
    held = fitting.embed_all(encoder, validation, report)
    reading = time.monotonic() - reading
    ablated = {}
    if schedule.head_epochs:
        pieces = [piece for example in training for piece in example.pieces(HEAD_PIECE_UNITS)]
        seen = fitting.embed_all(encoder, pieces, report)
        heads = fitting.tune_heads(heads, seen, held, schedule, report)
        for name, variant in _variants(spec) if plan.ablate else []:
            torch.manual_seed(schedule.seed)
            fresh = Heads(variant, encoder.width).to(encoder.model.device)
            ablated[name] = fitting.tune_heads(fresh, seen, held, schedule, report)
    with saving_model(out) as scratch:
        _save_adapter(encoder, scratch)
        scores = _finish(heads, held, scratch)
        ablations = {
            name: _finish(one, held, scratch / ABLATIONS / name)[plan.heads[0]] for name, one in ablated.items()
        }

    counts = [Counter(_main_labels(examples, plan.heads[0])) for examples in (training, validation)]
    return {
        "stage": "classifier",
        "base_model": plan.encoder,
        "data": plan.source,
        "parameters": sum(one.numel() for part in (encoder.model, heads) for one in part.parameters()),
        "examples_per_s": round(counts[1].total() / reading, 1),
        "label": plan.heads[0],
        "n_train": counts[0].total(),
        "n_held_out": counts[1].total(),
        "accuracy": scores[plan.heads[0]],
        "majority_accuracy": counts[1][counts[0].most_common(1)[0][0]] / counts[1].total(),
        "auxiliary_accuracy": {head: scores[head] for head in plan.heads[1:] if head in scores},
        "ablations": ablations,
        "steps": steps,
        "seconds": round(time.monotonic() - began),
        "seed": schedule.seed,
        "versions": versions(),
    }


def _on_best_device(encoder: Encoder) -> Encoder:
    """The frozen weights go to bfloat16 where the hardware computes in it. What is trained stays in float32."""
    native = in_bf16() or cpu_has_bf16()
    encoder.model.to("cuda" if torch.cuda.is_available() else "cpu", torch.bfloat16 if native else torch.float32)
    return encoder


def _variants(spec: Spec) -> Iterator[tuple[str, Spec]]:
    """Heads to train afresh on the same adapter: the whole, and the whole less each part."""
    yield "whole", spec
    if spec.context is Context.WHOLE:
        yield "no-later-context", replace(spec, context=Context.EARLIER)
    if spec.context is not Context.NONE:
        yield "no-context", replace(spec, context=Context.NONE)
        yield "no-speakers", replace(spec, speakers=False)
    for dropped in list(spec.heads)[1:]:
        kept = {head: labels for head, labels in spec.heads.items() if head != dropped}
        yield "no-" + "".join(filter(str.isalnum, dropped)), replace(spec, heads=kept)


def _finish(heads: Heads, validation: Embedded, folder: Path) -> dict[str, float]:
    fitting.calibrate(heads, validation)
    heads.save(folder)
    return fitting.accuracies(heads, validation)


def _save_adapter(encoder: Encoder, folder: Path) -> None:
    """As peft would, but in half the bytes, and naming the encoder instead of its place on this disk."""
    assert encoder.adapters is not None
    weights = get_peft_model_state_dict(encoder.adapters, save_embedding_layers=False)
    save_file({name: tensor.half() for name, tensor in weights.items()}, folder / ADAPTER_FILES[0])
    config = encoder.adapters.active_peft_config
    config.base_model_name_or_path = encoder.name
    config.save_pretrained(str(folder))


def _main_labels(examples: Sequence[Example], head: str) -> Iterator[str]:
    return (label.name for example in examples for label in example.labels if label.head == head)
