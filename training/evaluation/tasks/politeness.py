"""Politeness: polite or impolite, on the rows that are one or the other."""

import re

from training.evaluation.labelling import commonest
from training.evaluation.tones import tones_of
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Accuracy

COURTESIES = re.compile(r"(?i)\b(please|thank|sorry|could you|would you)")


def run(trial: Trial) -> Outcome:
    field = trial.label or "label"
    rows = trial.sample([row for row in trial.rows() if row.text(field).strip().lower() in ("polite", "impolite")])
    records = tones_of(trial, rows)
    references = [record["reference"] for record in records]
    predictions = [
        "polite" if record["tone"] and record["tone"]["politeness"] >= 0.5 else "impolite" for record in records
    ]
    rule = ["polite" if COURTESIES.search(record["text"]) else "impolite" for record in records]
    baselines = commonest(references) | {"has a word of courtesy": rule}
    return Outcome(records, [Figure("accuracy", Accuracy(), predictions, references, baselines)])
