"""grice train: a subcommand for each stage."""

from pathlib import Path
from typing import Any

import click

from training.stages.options import STAGES
from training.vectors.plan import METHODS, UNUSED, plan_vectors
from tui.cli.classifier import classifier
from tui.cli.options import json_option
from tui.cli.output import progress_bar, write, write_figures, write_json, write_table
from tui.cli.parsing import parser
from tui.cli.stages import given, out_option, restart_option, resumable, resume_option, stage_command, train_all

SHIPPED = (
    "acts",
    "needs",
    "minutes",
    "wording",
    "inference",
    "relation",
    "support",
    "tools",
    "tone",
    "blends",
    "senses",
)
PROOF_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
sets_option = click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with a folder for each public set.",
)


@click.group()
def train() -> None:
    """Train a model."""


for stage in STAGES:
    train.add_command(stage_command(stage))
train.add_command(train_all)
train.add_command(classifier)
train.add_command(parser)


@train.command()
@click.option("--data", required=True, help="A text file, a folder of them, or a data set with a text field.")
@click.option("--field", help="The field with the text, if it has another name, such as a language's code.")
@out_option
@click.option("--method", type=click.Choice(list(METHODS), case_sensitive=False), default="skipgram", show_default=True)
@click.option("--dimensions", type=click.IntRange(2, 4096), help="Default: 100.")
@click.option("--window", type=click.IntRange(1, 100), help="The words seen on each side. Default: 5, or 10 for glove.")
@click.option("--min-count", type=click.IntRange(1), help="Leave out rarer words. Default: 5.")
@click.option("--epochs", type=click.IntRange(1, 10**4), help="Passes over the text. By default it follows the method.")
@click.option("--max-steps", type=click.IntRange(1), help="Take no more passes than this.")
@click.option("--learning-rate", type=click.FloatRange(1e-6, 0.5), help="By default it follows the method.")
@click.option("--sample", type=click.FloatRange(0, 0.01), help="In word2vec, thin commoner words. Usually 0.0001.")
@click.option("--seed", type=click.IntRange(0, 2**31), help="Default: 0.")
@restart_option
@json_option
def vectors(
    data: str,
    field: str | None,
    out: Path,
    method: str,
    max_steps: int | None,
    resume: bool,
    as_json: bool,
    **changes: Any,
) -> None:
    """Learn word vectors from plain text. Explore them with grice words."""
    from training.vectors.run import train_vectors

    if unused := given(changes).keys() & UNUSED.get(method, ()):
        raise click.UsageError(f"{method} has no use for --{min(unused).replace('_', '-')}.")
    plan = plan_vectors(method, given(changes), max_steps)
    with progress_bar() as report:
        metrics = train_vectors(plan, data, field, out, resume, report)
    if as_json:
        write_json(metrics)
        return
    write(f"Vectors for {metrics['words']:,} words, from a text of {metrics['tokens']:,}. Saved in {out}.")


@train.command()
@sets_option
@out_option
@click.option("--only", "parts", type=click.Choice(SHIPPED), multiple=True, help="Rebuild just this. Repeatable.")
@resume_option
@json_option
def pragmatics(data: Path, out: Path, parts: tuple[str, ...], resume: bool, as_json: bool) -> None:
    """Rebuild the weights that Grice ships, into OUT/weights. It takes 1 to 2 hours on 2 cores."""
    from chatbot.models.encoders import fetch_encoders
    from training.pragmatics.recipe import rebuild

    with resumable(out, "Add --resume"), progress_bar() as report:
        fetch_encoders(report)
        results = list(rebuild(data, out, parts or SHIPPED, resume, report))
    for metrics in results if as_json else []:
        write_json(metrics)
    if not as_json:
        write(f"Rebuilt {', '.join(metrics['part'] for metrics in results)} in {out / 'weights'}.")


@train.command()
@sets_option
@click.option("-m", "--model", default=PROOF_MODEL, show_default=True, help="The chat model that is to learn from it.")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new folder.")
@json_option
def curriculum(data: Path, model: str, out: Path, as_json: bool) -> None:
    """Make the proof recipe's data: forms to keep, answers to doubt, and preference pairs."""
    from training.curriculum.build import build_curriculum

    with progress_bar() as report:
        counts = build_curriculum(data, model, out, report)
    if as_json:
        write_json(counts)
    else:
        write_table(("file", "rows"), [(str(out / name), f"{count:,}") for name, count in counts.items()])


@train.command()
@click.option("--data", required=True, help="Rows that each name a recording's file, its emotion and its speaker.")
@out_option
@click.option("--label", metavar="FIELD", help="The field to learn, if it is not emotion or label.")
@click.option("-m", "--model", help="A speech encoder like wav2vec 2.0, which is the default.")
@restart_option
@json_option
def speech(data: str, out: Path, label: str | None, model: str | None, resume: bool, as_json: bool) -> None:
    """Train a classifier of recordings, as by their emotion."""
    from training.classifier.speech import SPEECH_ENCODER, train_speech

    with progress_bar() as report:
        metrics = train_speech(data, label, model or SPEECH_ENCODER, out, resume, report)
    if as_json:
        write_json(metrics)
        return
    write(f"Saved in {out}. With each recording's speaker held out:")
    write_figures(metrics)
