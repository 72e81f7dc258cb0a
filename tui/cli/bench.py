"""grice bench: measure this machine."""

from dataclasses import asdict
from typing import IO, TYPE_CHECKING

import click

from chatbot.files.text import read_text
from chatbot.settings import load_settings
from tui.cli.options import json_option, model_option, weights_option
from tui.cli.output import notice, progress_bar, write_json, write_table

if TYPE_CHECKING:
    from training.benchmark.measure import Measure

PARTS = ("start", "prompt", "speed", "mix", "busy", "depth", "rewrite", "chat", "layer", "serve", "perplexity")


@click.command()
@model_option
@weights_option
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, help="Run just this part. Repeatable.")
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True, help="Timings to take the median of.")
@click.option("--text", type=click.File("rb"), help="Measure perplexity on this text, not on the built-in one.")
@click.option("--dialogues", metavar="DATA", help="Time SFT on these instead, beside a default TRL script.")
@click.option("--prompts", metavar="DATA", help="Time RLHF on these instead, beside TRL's trainer.")
@json_option
def bench(
    parts: tuple[str, ...],
    rounds: int,
    text: IO[bytes] | None,
    dialogues: str | None,
    prompts: str | None,
    as_json: bool,
    **flags: object,
) -> None:
    """Measure speed, perplexity and memory beside their baselines.

    With the default model this takes about 40 minutes on 2 cores, and 16 GB of memory.
    """
    settings = load_settings(**flags)
    from training.benchmark.suite import conditions, cpu_features, run_benchmark

    with progress_bar() as report:
        passage, usual = read_text(text, text.name) if text else None, () if dialogues or prompts else PARTS
        measures = list(run_benchmark(settings, parts or usual, rounds, passage, report))
        if dialogues or prompts:
            from training.benchmark.tuning import measure_rlhf, measure_tuning

            timed = ((measure_tuning, dialogues), (measure_rlhf, prompts))
            measures += [measure(settings.model, data, rounds, report) for measure, data in timed if data]
    if as_json:
        write_json(
            conditions(settings)
            | {"measures": [asdict(one) | {"ratio": one.ratio, "met": one.met} for one in measures]}
        )
    else:
        notice(f"The CPU has {', '.join(cpu_features()) or 'no vector instructions that Grice knows'}.")
        write_table(("measure", "Grice", "against", "ratio", "target", "n"), [_row(one) for one in measures])


def _row(measure: "Measure") -> tuple[str, ...]:
    target = f"≥ {measure.least:g}" if measure.least else f"≤ {measure.most:g}" if measure.most else ""
    return (
        measure.name,
        f"{measure.value:.2f} {measure.unit}",
        f"{measure.against}: {measure.baseline:.2f}",
        f"{measure.ratio:.3f}",
        target + {True: " met", False: " MISSED", None: ""}[measure.met],
        str(measure.n),
    )
