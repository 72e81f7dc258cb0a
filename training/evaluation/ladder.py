"""Put runs side by side: their quality against their size and their speed."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chatbot import GriceError, load_settings
from chatbot.models.cache import CachedModel
from chatbot.models.names import resolve
from training.runner.folder import PLAN_FILE, read_metrics

if TYPE_CHECKING:
    from training.evaluation.trial import Outcome, Trial

QUALITIES = ("accuracy", "chrf", "rouge1", "reward", "perplexity")  # that a run may record, the most telling first


@dataclass(frozen=True)
class Rung:
    """The first of the `metrics` is the one that is plotted."""

    run: str
    model: str
    parameters: int | None
    training_s: float | None
    examples_per_s: float | None
    n: int
    metrics: Mapping[str, float | None]
    intervals: Mapping[str, Sequence[float] | None]
    baselines: Mapping[str, Mapping[str, float | None]]


def _rung(run: str, **measured: Any) -> Rung:
    facts = read_metrics(Path(run).expanduser()) or {}
    model = next(filter(None, map(facts.get, ("arch", "method", "base_model"))), facts.get("stage") or run)
    parameters = facts.get("parameters") or _count_weights(run)
    return Rung(run, model.rpartition("/")[2], parameters, facts.get("seconds"), **measured)


def _count_weights(name: str) -> int | None:
    from safetensors import safe_open

    if Path(name).expanduser().is_file() or read_metrics(Path(name).expanduser()):
        return None
    settings, total = load_settings(), 0
    folder = CachedModel(settings.cache, resolve(name, settings).name).source
    for path in folder.glob("*.safetensors") if folder else ():
        with safe_open(path, "np") as file:
            total += sum(math.prod(file.get_slice(key).get_shape()) for key in file.keys())  # noqa: SIM118
    return total or None


def as_recorded(runs: Sequence[str]) -> tuple[list[Rung], list[str]]:
    """By what each measured on its held-out data when it ended, with any warning."""
    found = [_held_out(run) for run in runs]
    if not (quality := next((name for name in QUALITIES if all(name in held for _, held in found)), None)):
        raise GriceError("These runs recorded no measure in common. Give runs of one task, and if need be --data.")
    rungs = [
        _rung(
            run,
            examples_per_s=facts.get("examples_per_s"),
            n=held[quality]["n"],
            metrics={quality: held[quality]["after"]},
            intervals={quality: None},
            baselines={quality: held[quality]["baselines"]},
        )
        for run, (facts, held) in zip(runs, found, strict=True)
    ]
    plans = [json.loads((Path(run).expanduser() / PLAN_FILE).read_bytes()) for run in runs]
    alike = len({(facts.get("data"), rung.n) for (facts, _), rung in zip(found, rungs, strict=True)}) == 1
    alike &= len({plan["data"] for plan in plans if "arch" in plan}) <= 1
    return rungs, ["These runs held out different examples. To be fair, give --data that none has seen."] * (not alike)


def _held_out(run: str) -> tuple[dict[str, Any], dict[str, Any]]:
    if not (facts := read_metrics(Path(run).expanduser())):
        raise GriceError(f"{run} is not a finished run. Give the folder of one, or measure a model with --data.")
    if facts["stage"] != "classifier":
        return facts, facts.get("held_out", {})
    usual = {"the commonest label": round(facts["majority_accuracy"], 4)}
    return facts, {"accuracy": {"after": round(facts["accuracy"], 4), "n": facts["n_held_out"], "baselines": usual}}


def measured(runs: Sequence[str], trial: "Trial") -> tuple[list[Rung], list[str]]:
    """Now, one after another, on the same rows, with any warning."""
    from training.metrics.figures import report_figures

    rungs = []
    for run, outcome in zip(runs, _outcomes(runs, trial), strict=True):
        figures = report_figures(outcome.figures, trial.seed)
        del figures["counts"]
        speed = round(len(outcome.examples) / outcome.seconds, 1) if outcome.seconds else None
        rungs.append(_rung(run, examples_per_s=speed, n=len(outcome.examples), **figures))
    learnt = {Path((read_metrics(Path(run).expanduser()) or {}).get("data") or run).resolve() for run in runs}
    whole = trial.split in ("train", "all")
    seen = Path(trial.data).resolve() in learnt and (whole or trial.read(trial.split or "test") is None)
    return rungs, ["These are rows that the runs learnt from, so the figures flatter. Leave out --data."] * seen


def _outcomes(runs: Sequence[str], trial: "Trial") -> list["Outcome"]:
    from training.evaluation.classifiers import is_run, measure_run
    from training.evaluation.tasks import vectors
    from training.vectors.formats import VECTORS_FILE

    paths = [Path(run).expanduser() for run in runs]
    kinds = {(is_run(path), path.is_file() or (path / VECTORS_FILE).exists()) for path in paths}
    if len(kinds) > 1:
        odd = next((run for run, path in zip(runs, paths, strict=True) if not path.exists()), None)
        fault = f"There is no run {odd}" if odd else "These are not all finished runs of one task"
        raise GriceError(f"{fault}. Compare classifiers with classifiers, and so on.")
    ((classifiers, words),) = kinds
    if words:
        return [vectors.run(replace(trial, model=run)) for run in runs]
    if classifiers:
        return [_telling(measure_run(replace(trial, model=run), against_words=False)) for run in runs]
    from training.evaluation.bare import measure_bare

    return list(measure_bare(runs, trial))


def _telling(outcome: "Outcome") -> "Outcome":
    figures = {figure.name: figure for figure in outcome.figures}
    return replace(outcome, figures=[figures[name] for name in ("f1", "auroc", "accuracy") if name in figures])


def labels_of(rungs: Sequence[Rung]) -> list[str]:
    """The runs' own names, if those tell them apart."""
    names = [Path(rung.run).name or rung.run for rung in rungs]
    return names if len(set(names)) == len(names) else [rung.run for rung in rungs]


def draw(rungs: Sequence[Rung], file: Path) -> None:
    from matplotlib.ticker import EngFormatter

    from training.reports.plots import label_points, plotting

    quality = next(iter(rungs[0].metrics))
    speed = "examples_per_s" if any(rung.examples_per_s for rung in rungs) else "training_s"
    titles = {"parameters": "parameters", "examples_per_s": "examples a second", "training_s": "seconds of training"}
    with plotting(file, (9, 3.4)) as plot:
        for axes, cost in zip(plot.subplots(1, 2, sharey=True), ("parameters", speed), strict=True):
            axes.set(xscale="log", xlabel=titles[cost], ylabel=quality * (cost == "parameters"))
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.xaxis.set_minor_formatter("")
            if points := points_of(rungs, cost):
                least, most = (end(x for x, _ in points.values()) for end in (min, max))
                axes.set_xlim(10 ** math.floor(math.log10(least) - 0.05), 10 ** math.ceil(math.log10(most) + 0.3))
                label_points(axes, points)


def points_of(rungs: Sequence[Rung], cost: str) -> dict[str, tuple[float, float]]:
    """Quality against one of a rung's fields, for those that have both."""
    pairs = ((getattr(rung, cost), next(iter(rung.metrics.values()), None)) for rung in rungs)
    return {label: (x, y) for label, (x, y) in zip(labels_of(rungs), pairs, strict=True) if x and y is not None}
