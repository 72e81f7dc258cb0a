"""The tone of each labelled text, read as a user's first turn."""

from collections.abc import Sequence
from typing import Any

from pragmatics import Role, Utterance
from pragmatics.results import turn_record
from training.data.rows import Row
from training.evaluation.trial import Trial


def tones_of(trial: Trial, rows: Sequence[Row]) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = [
        {"text": row.text("text"), "reference": row.text(trial.label or "label").strip().lower()} for row in rows
    ]
    for record, _ in zip(records, trial.each(rows), strict=True):
        record["tone"] = turn_record(trial.pipeline.analyze([Utterance(Role.USER, record["text"])], 0, ""))["tone"]
    return records
