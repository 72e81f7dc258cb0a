"""grice train classifier: a transformer or a classic network, on labelled texts."""

from pathlib import Path
from typing import Any

import click

from chatbot.models.encoders import fetch_encoders
from pragmatics.models.downloads import SENTENCE_ENCODER
from training.baselines.catalog import CLASSIFIERS
from training.stages.options import make_plan
from tui.cli.options import json_option
from tui.cli.output import notice, progress_bar, write, write_json
from tui.cli.stages import given, out_option, refuse_two_lengths, resumable, resume_option

TRANSFORMER = "transformer"


@click.command()
@click.option("--data", required=True, help="A file, a folder of splits, or a data set on the Hub.")
@out_option
@click.option(
    "--arch",
    type=click.Choice([TRANSFORMER, *CLASSIFIERS], case_sensitive=False),
    default=TRANSFORMER,
    show_default=True,
    help="All but the transformer start from nothing, and read each message alone.",
)
@click.option("-m", "--model", help=f"The transformer: a Hub name or a folder. Default: {SENTENCE_ENCODER}.")
@click.option("--vectors", help="Word vectors for another --arch to start from.")
@click.option(
    "--label", metavar="FIELD", help="The field to predict. By default: label, act, intent, category or class."
)
@click.option("--also", metavar="FIELD", multiple=True, help="Learn this field too, as an auxiliary task.")
@click.option(
    "--context",
    type=click.Choice(["none", "earlier", "whole"]),
    help="Which other messages of a dialogue are seen. By default, the earlier ones.",
)
@click.option("--epochs", type=click.FloatRange(0, 1000, min_open=True), help="Default: 2, or up to 6 with --arch.")
@click.option("--max-steps", type=click.IntRange(1, 10**7), help="Take this many steps, instead of whole epochs.")
@click.option(
    "--batch", type=click.IntRange(1, 4096), help="Texts or messages in a step. Default: 32, or 64 with --arch."
)
@click.option("--learning-rate", type=click.FloatRange(1e-8, 100), help="By default it follows --arch.")
@click.option("--seed", type=click.IntRange(0, 2**31), help="Default: 0.")
@click.option("--ablate", is_flag=True, help="Also train the heads without context, speakers and each --also.")
@resume_option
@json_option
def classifier(
    data: str,
    out: Path,
    arch: str,
    model: str | None,
    vectors: str | None,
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
    refuse_two_lengths(changes)
    if arch == TRANSFORMER and vectors:
        raise click.UsageError("The transformer has its own word vectors. For --vectors, choose another --arch.")
    if arch != TRANSFORMER and (model or also or ablate or context not in (None, "none")):
        raise click.UsageError("--model, --also, --context and --ablate are for the transformer alone.")
    metrics: dict[str, Any] | None
    with resumable(out, "Add --resume"):
        if arch == TRANSFORMER:
            from training.classifier.run import read_plan, train_classifier

            plan, training, validation = read_plan(
                data, label, also, model or SENTENCE_ENCODER, context, ablate, given(changes)
            )
            with progress_bar() as report:
                fetch_encoders(report, [plan.encoder])
                metrics = train_classifier(plan, training, validation, out, resume, report)
        else:
            metrics = _classic(label, given(changes | {"data": data, "arch": arch, "vectors": vectors}), out, resume)
    if not metrics:
        return
    if as_json:
        write_json(metrics)
        return
    write(
        f"Accuracy {metrics['accuracy']:.1%} on {metrics['n_held_out']:,} held-out examples "
        f"(always the commonest label: {metrics['majority_accuracy']:.1%}). Saved in {out}."
    )
    for name, accuracy in metrics.get("ablations", {}).items():
        write(f"  {name}: {accuracy:.1%}")


def _classic(label: str | None, options: dict[str, Any], out: Path, resume: bool) -> dict[str, Any] | None:
    from training.classifier.examples import read_labelled
    from training.stages.run import run_stage

    plan = make_plan("classifier", options)
    corpus = read_labelled(plan.data, label, plan.seed)
    with progress_bar() as report:
        return run_stage(plan, corpus, out, resume, report, notice)
