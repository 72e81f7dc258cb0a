"""grice eval compare: one table and one plot of several runs."""

import math
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from training.evaluation import ladder
from training.evaluation.ladder import Rung
from tui.cli.output import notice, progress_bar, write, write_json, write_table
from tui.render.scatter import scatter
from tui.render.wording import duration

PLOT_HEIGHT = 10
COSTS = {"parameters": "larger", "examples_per_s": "faster"}


def compare(runs: Sequence[str], options: Mapping[str, Any], image: Path | None, as_json: bool) -> None:
    if options["data"]:
        from training.evaluation.trial import Trial

        with progress_bar() as report:
            rungs, warnings = ladder.measured(runs, Trial(**options, report=report))
    else:
        rungs, warnings = ladder.as_recorded(runs)
    if image:
        ladder.draw(rungs, image)
    if as_json:
        write_json({"task": "compare", "data": options["data"], "n": rungs[0].n, "runs": list(map(asdict, rungs))})
    else:
        _table(rungs)
        _plot(rungs)
        notice(f"On {rungs[0].n:,} examples {'of ' + options['data'] if options['data'] else 'that were held out'}.")
    for warning in warnings:
        notice(warning)


def _table(rungs: Sequence[Rung]) -> None:
    names = list(dict.fromkeys(name for rung in rungs for name in rung.metrics))
    rows = []
    for label, rung in zip(ladder.labels_of(rungs), rungs, strict=True):
        first, *others = (_figure(rung.metrics.get(name)) for name in names)
        ends = rung.intervals.get(names[0])
        speed = f"{rung.examples_per_s:,.{int(rung.examples_per_s < 10)}f}/s" if rung.examples_per_s else ""
        size = f"{rung.parameters:,}" if rung.parameters else ""
        margin = f" ±{_figure((ends[1] - ends[0]) / 2, rung.metrics[names[0]])}" if ends else ""
        rows.append((label, first + margin, *others, size, speed, duration(rung.training_s) if rung.training_s else ""))
    for baseline in rungs[0].baselines.get(names[0], ()):
        figures = (_figure(rungs[0].baselines.get(name, {}).get(baseline)) for name in names)
        rows.append((f"· {baseline}", *figures, "", "", ""))
    write_table(("run", *names, "parameters", "speed", "training"), rows)


def _figure(value: float | None, like: float | None = None) -> str:
    return "" if value is None else f"{value:.{1 if abs(like or value) > 1 else 3}f}"


def _plot(rungs: Sequence[Rung]) -> None:
    """Side by side, on logarithmic scales. A pipe gets it on standard error, to keep the table whole."""
    width, quality = min(shutil.get_terminal_size().columns, 110) // 2 - 1, next(iter(rungs[0].metrics))
    panels = []
    for cost, more in COSTS.items():
        if points := {label: (math.log(x), y) for label, (x, y) in ladder.points_of(rungs, cost).items()}:
            lines = scatter(points, width, max(PLOT_HEIGHT, len(rungs)))
            panels.append([f"↑ {quality}".ljust(width), *lines, f"{more} →".rjust(width)])
    text = "\n".join("  ".join(parts).rstrip() for parts in zip(*panels, strict=True))
    write(f"\n{text}") if sys.stdout.isatty() else print(text, file=sys.stderr)
