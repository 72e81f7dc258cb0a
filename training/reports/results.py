"""Put a run's held-out measures into figures with intervals, and write its curves and its model card."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from chatbot.files.atomic import replacing
from training.metrics.figures import Figure, interval
from training.metrics.measures import Ratio
from training.reports.plots import plotting
from training.runner.stage import Change, Log

SMOOTHED = 1 / 20  # of the steps, in a curve's running mean
CARD = Path(__file__).with_name("card.md.jinja")


def summarize_changes(changes: Sequence[Change]) -> dict[str, dict[str, Any]]:
    """By measure. The interval is that of after less before, on the same examples."""
    figures: dict[str, dict[str, Any]] = {}
    for change in changes:
        if not change.after:
            continue
        weights = change.weights or [1] * len(change.after)
        before, after, *others = (
            sum(one) / sum(weights) for one in (change.before, change.after, *change.baselines.values())
        )
        gains = np.subtract(change.after, change.before).tolist()
        figures[change.name] = {
            "before": round(before, 4),
            "after": round(after, 4),
            "change_interval": interval(Figure(change.name, Ratio(), gains, weights, groups=change.groups), 0),
            "baselines": {name: round(value, 4) for name, value in zip(change.baselines, others, strict=True)},
            "n": len(weights),
        }
    if loss := figures.get("loss"):
        figures["perplexity"] = loss | {
            "before": _perplexity(loss["before"]),
            "after": _perplexity(loss["after"]),
            "change_interval": None,
            "baselines": {name: _perplexity(value) for name, value in loss["baselines"].items()},
        }
    return figures


def _perplexity(loss: float) -> float:
    return round(math.exp(min(loss, 100)), 2)


def plot_curves(history: Sequence[Log], names: Sequence[str], file: Path) -> None:
    steps, span = [log["step"] for log in history], max(1, round(SMOOTHED * len(history)))
    with plotting(file, (3.2 * len(names), 2.4)) as plot:
        for name, axes in zip(names, plot.subplots(1, len(names), squeeze=False)[0], strict=True):
            values = [log[name] for log in history]
            axes.plot(steps, values, color="C0", alpha=0.25, marker="." if len(steps) == 1 else None)
            axes.plot(steps[span - 1 :], np.convolve(values, np.ones(span) / span, "valid"), color="C0")
            axes.set(title=name, xlabel="step")


def write_card(out: Path, metrics: Mapping[str, Any], plan: Mapping[str, Any]) -> None:
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    card = environment.from_string(CARD.read_text("utf-8")).render(metrics, plan=plan, name=out.name)
    with replacing(out / "README.md") as scratch:
        scratch.write_text(card, "utf-8", errors="replace")
