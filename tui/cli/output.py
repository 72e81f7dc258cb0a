"""Results to standard output, notices and progress to standard error, control characters to neither."""

import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click

from chatbot.progress import Progress, Reporter
from tui.render.wording import one_line, to_json, visible

LOG_EVERY_S = 30


def write(text: str, end: str = "\n") -> None:
    print(visible(text), end=end, flush=True)


def write_json(record: object) -> None:
    print(to_json(record), flush=True)


def notice(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)


def write_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Aligned for a person; tab-separated, with no headings, for a pipe."""
    cleaned = [[one_line(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        for row in cleaned:
            write("\t".join(row))
    elif cleaned:
        from rich.console import Console
        from rich.table import Column, Table

        columns = (Column(heading, overflow="fold", no_wrap=not place) for place, heading in enumerate(headings))
        table = Table(*columns, box=None, pad_edge=False, header_style="dim")
        for row in cleaned:
            table.add_row(*row)
        Console(markup=False, emoji=False, highlight=False).print(table)


def confirm(question: str, already: bool) -> None:
    if not already and sys.stdin.isatty():
        click.confirm(one_line(question), abort=True, err=True)


@contextmanager
def progress_bar() -> Iterator[Reporter]:
    """A bar on a terminal, which vanishes afterwards. Elsewhere, a line for each long step, and some figures."""
    if not sys.stderr.isatty():
        announced: set[str] = set()
        logged = time.monotonic()

        def announce(progress: Progress) -> None:
            nonlocal logged
            if progress.warning:
                notice(progress.warning)
            if progress.detail and time.monotonic() - logged > LOG_EVERY_S:
                logged = time.monotonic()
                notice(f"{progress.label}: {progress.detail}")
            if progress.total > 10**7 and progress.label not in announced:
                announced.add(progress.label)
                notice(f"{progress.label}…")

        yield announce
        return

    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("{task.fields[detail]}", markup=False, style="dim"),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4
    ) as bar:

        def show(progress: Progress) -> None:
            if progress.warning:
                notice(progress.warning)
            label = one_line(progress.label)
            if not bar.tasks or bar.tasks[0].description != label:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(label, total=progress.total or None, detail="")
            bar.update(bar.task_ids[0], completed=progress.done, detail=progress.detail)

        yield show


def write_figures(summary: Mapping[str, Any]) -> None:
    """Each measure with its interval, over its baselines."""

    def figure(value: float | None) -> str:
        return "undefined" if value is None else f"{value:.3f}"

    rows = []
    for name, value in summary["metrics"].items():
        interval = " to ".join(map(figure, summary["intervals"][name] or []))
        rows.append((name, figure(value), interval, f"{summary['counts'][name]:,}"))
        rows += [(f"· {baseline}", figure(other), "", "") for baseline, other in summary["baselines"][name].items()]
    write_table(("measure, and its baselines", "value", "95% interval", "n"), rows)
