"""grice train: a subcommand for each stage."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from pragmatics.downloads import SENTENCE_ENCODER
from training.plan import STAGES
from tui.cli.options import json_option
from tui.cli.output import progress_bar, write, write_json
from tui.cli.stages import out_option, stage_command, train_all

SHIPPED = ("acts", "needs", "wording", "inference", "relation", "tone", "blends")


@click.group()
def train() -> None:
    """Train a model."""


for stage in STAGES:
    train.add_command(stage_command(stage))
train.add_command(train_all)


@train.command()
@click.option("--data", required=True, help="A file, a folder of splits, or a data set on the Hub.")
@out_option
@click.option("--model", default=SENTENCE_ENCODER, show_default=True, help="The encoder: a Hub name or a folder.")
@click.option("--label", metavar="FIELD", help="The field to predict. By default: label, act or intent.")
@click.option("--also", metavar="FIELD", multiple=True, help="Learn this field too, as an auxiliary task.")
@click.option(
    "--context",
    type=click.Choice(["none", "earlier", "whole"]),
    help="Which other messages of a dialogue are seen. By default, the earlier ones.",
)
@click.option("--epochs", type=click.FloatRange(0, 1000, min_open=True), help="Passes over the data. Default: 2.")
@click.option("--max-steps", type=click.IntRange(1, 10**7), help="Take this many steps, instead of whole epochs.")
@click.option("--batch", type=click.IntRange(1), help="Texts or messages in a step. Default: 32.")
@click.option("--seed", type=click.IntRange(0, 2**32), help="Default: 0.")
@click.option("--ablate", is_flag=True, help="Also train the heads without context, speakers and each --also.")
@click.option("--resume", is_flag=True, help="Carry on with the run in --out.")
@json_option
def classifier(
    data: str,
    out: Path,
    model: str,
    label: str | None,
    also: tuple[str, ...],
    context: str | None,
    ablate: bool,
    resume: bool,
    as_json: bool,
    **changes: Any,
) -> None:
    """Train a classifier on labelled texts or dialogues, with any labels.

    A row is a `text` and its label, or `messages` that each have `role`, `content` and a label.
    """
    from chatbot.analysis import fetch_encoders
    from pragmatics.labels import Context
    from training.classifier.examples import read_examples
    from training.classifier.fitting import Schedule
    from training.classifier.run import Plan, train_classifier

    schedule = replace(Schedule(), **{name: value for name, value in changes.items() if value is not None})
    heads, training, validation = read_examples(data, label, also, schedule.seed)
    dialogues = any(unit.speaker for example in training for unit in example.units)
    plan = Plan(heads, model, Context(context or ("earlier" if dialogues else "none")), schedule, ablate)
    with progress_bar() as report:
        fetch_encoders(report, [model])
        metrics = train_classifier(plan, training, validation, out, resume, report)
    if as_json:
        write_json(metrics)
        return
    write(
        f"Accuracy {metrics['accuracy']:.1%} on {metrics['n_validation']:,} held-out examples "
        f"(always the commonest label: {metrics['majority_accuracy']:.1%}). Saved in {out}."
    )
    for name, accuracy in metrics["ablations"].items():
        write(f"  {name}: {accuracy:.1%}")


@train.command()
@click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with a folder for each public set.",
)
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The runs' folder.")
@click.option("--only", "parts", type=click.Choice(SHIPPED), multiple=True, help="Rebuild just this. Repeatable.")
@click.option("--resume", is_flag=True, help="Carry on with the runs in --out.")
@json_option
def pragmatics(data: Path, out: Path, parts: tuple[str, ...], resume: bool, as_json: bool) -> None:
    """Rebuild the weights that Grice ships, into OUT/weights. It takes 30 to 45 minutes on 2 cores."""
    from chatbot.analysis import fetch_encoders
    from training.shipped.recipe import rebuild

    with progress_bar() as report:
        fetch_encoders(report)
        results = list(rebuild(data, out, parts or SHIPPED, resume, report))
    for metrics in results if as_json else []:
        write_json(metrics)
    if not as_json:
        write(f"Rebuilt {', '.join(metrics['part'] for metrics in results)} in {out / 'weights'}.")
