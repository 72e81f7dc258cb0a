"""Sarcasm: F1 of the sarcastic class."""

from training.evaluation.classifiers import is_run, measure_run
from training.evaluation.tones import tones_of
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import F1, Auroc

SARCASTIC = ("sarcastic", "irony", "1", "true", "yes")


def run(trial: Trial) -> Outcome:
    if is_run(trial.folder):
        return measure_run(trial, SARCASTIC)
    records = tones_of(trial, trial.sample(trial.rows()))
    references = [record["reference"] in SARCASTIC for record in records]
    verdicts, chances = (
        [record["tone"][key] if record["tone"] else 0 for record in records] for key in ("sarcastic", "sarcasm")
    )
    always = {"always sarcastic": [1] * len(records)}
    return Outcome(
        records,
        [Figure("f1", F1(), verdicts, references, always), Figure("auroc", Auroc(), chances, references, always)],
    )
