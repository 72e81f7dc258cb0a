"""Rebuild the shipped weights: the adapters, and then the blends that rest on them."""

import shutil
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from chatbot.files.atomic import replacing
from chatbot.progress import Reporter
from pragmatics.models.downloads import ENTAILMENT_MODEL
from pragmatics.models.labels import HEADS_FILE, SPEC_FILE, Context
from training.classifier.fitting import Schedule
from training.classifier.run import ADAPTER_FILES, Plan, train_classifier
from training.pragmatics import acts, inference, minutes, needs, relation, support, tone, tools, wording
from training.pragmatics.blends import fit_blends
from training.pragmatics.senses import fit_senses
from training.pragmatics.sources import Gathering
from training.runner.folder import check_folder, read_metrics, working_in, write_metrics

SMALL = Schedule(epochs=2, head_epochs=0, learning_rate=1.5e-3, layers=6, auxiliary_weight=1)
LARGE = Schedule(epochs=1, head_epochs=0, learning_rate=7e-4, layers=4, auxiliary_weight=1)
ADAPTERS: dict[str, tuple[Callable[[Gathering], None], Plan]] = {
    "acts": (
        acts.gather,
        Plan(("act", "intent", "depth", "emotion"), context=Context.EARLIER, schedule=replace(SMALL, batch=48)),
    ),
    "needs": (needs.gather, Plan(("needs",), schedule=SMALL)),
    "minutes": (minutes.gather, Plan(("minutes",), schedule=replace(SMALL, epochs=3))),
    "wording": (wording.gather, Plan(("wording", "ending"), schedule=replace(SMALL, layers=4))),
    "inference": (inference.gather, Plan(("answer", "consistency"), ENTAILMENT_MODEL, schedule=LARGE)),
    "relation": (relation.gather, Plan(("relation",), ENTAILMENT_MODEL, schedule=LARGE)),
    "support": (support.gather, Plan(("support",), ENTAILMENT_MODEL, schedule=replace(LARGE, epochs=2, batch=16))),
    "tools": (tools.gather, Plan(("tool",), ENTAILMENT_MODEL, schedule=replace(LARGE, epochs=2))),
    "tone": (tone.gather, Plan(("politeness", "sarcasm"), ENTAILMENT_MODEL, schedule=replace(LARGE, epochs=2))),
}
FITTED = {"blends": fit_blends, "senses": fit_senses}


def rebuild(data: Path, out: Path, parts: Collection[str], resume: bool, report: Reporter) -> Iterator[dict[str, Any]]:
    """Each run is kept in a folder of its name, and what is shipped of it is copied into `out`/weights."""
    recorded = {"stage": "pragmatics"}
    check_folder(out, recorded, resume=True)
    with working_in(out, recorded):
        done = (read_metrics(out) or {}).get("parts", {})
        for name in filter(parts.__contains__, [*ADAPTERS, *FITTED]):
            if name in ADAPTERS:
                done[name] = _rebuild_adapter(name, Gathering(data), out, resume, report)
            else:
                done[name] = FITTED[name](Gathering(data), out / "weights", report)
            yield {"part": name, **done[name]}
        write_metrics(out, recorded | {"parts": done})


def _rebuild_adapter(name: str, data: Gathering, out: Path, resume: bool, report: Reporter) -> dict[str, Any]:
    gather, plan = ADAPTERS[name]
    gather(data)
    metrics = train_classifier(plan, data.training, data.validation, out / name, resume, report)
    (shipped := out / "weights" / name).mkdir(parents=True, exist_ok=True)
    for file in (*ADAPTER_FILES, HEADS_FILE, SPEC_FILE):
        with replacing(shipped / file) as scratch:
            shutil.copy(out / name / file, scratch)
    return metrics
