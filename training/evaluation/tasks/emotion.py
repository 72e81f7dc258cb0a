"""Emotion, in Ekman's six groups or neutral, on the rows that have one."""

from training.data.rows import Row
from training.evaluation.labelling import commonest
from training.evaluation.tones import tones_of
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Accuracy


def run(trial: Trial) -> Outcome:
    grouped = ((row, row.find("ekman") or [row.text(trial.label or "label")]) for row in trial.rows())
    rows = [Row({**row.fields, "label": groups[0]}, row.place) for row, groups in grouped if len(groups) == 1]
    records = tones_of(trial, trial.sample(rows))
    references = [record["reference"] for record in records]
    predictions = [record["tone"]["emotion"] if record["tone"] else "" for record in records]
    return Outcome(records, [Figure("accuracy", Accuracy(), predictions, references, commonest(references))])
