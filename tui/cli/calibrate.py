"""grice calibrate: fit a model's confidence."""

from dataclasses import asdict

import click

from chatbot.errors import GriceError
from chatbot.settings import load_settings
from tui.cli.options import backend_option, json_option, model_option, weights_option
from tui.cli.output import progress_bar, write, write_json


@click.command()
@model_option
@click.option("--adapter", type=click.Path(file_okay=False), metavar="DIR", help="A peft adapter, or none.")
@backend_option
@weights_option
@click.option("--data", multiple=True, help="Rows of question and answers. Repeatable. By default, the set trivia.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Use N rows of each, drawn at random.")
@json_option
def calibrate(data: tuple[str, ...], limit: int | None, as_json: bool, **flags: object) -> None:
    """Ask a model questions with known answers, so that its confidence is a probability.

    A folder's train split is used, or else its validation split.
    """
    from training.evaluation import calibrating
    from training.evaluation.trial import Trial

    settings, rows = load_settings(**flags), []
    for trial in (Trial(name, limit=limit) for name in data or ["trivia"]):
        if not (found := trial.read("train") or trial.read("validation") or trial.read("all")):
            raise GriceError(f"{trial.data} has only a test split. Give questions that are not kept for testing.")
        rows += trial.sample(found)
    with progress_bar() as report:
        fitted = calibrating.calibrate(rows, settings, report)
    if as_json:
        write_json(asdict(fitted))
    else:
        write(
            f"Calibrated {fitted.model}, which got {fitted.right:,} of {fitted.n:,} right. Cross-validated, "
            f"the AUROC is {fitted.auroc:.2f} and the calibration error {fitted.calibration_error:.2f}."
        )
