"""Measure labels, such as those that the pragmatics layer gives a turn."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from chatbot.errors import GriceError
from pragmatics import Turn
from training.evaluation.replies import conversation_of
from training.evaluation.trial import Outcome, Trial, group_of
from training.metrics.figures import Figure
from training.metrics.measures import Accuracy, CalibrationError

OUT_OF_SCOPE = "oos"


def measure_turns(
    trial: Trial,
    field: str,
    known: Sequence[str],
    read: Callable[[Turn], tuple[Any, float | None]],
    rule: Callable[[str], str],
) -> Outcome:
    """A row's label is for its last message. A turn that the layer cannot read counts as wrong."""
    rows = trial.sample(trial.rows())
    records: list[dict[str, Any]] = []
    for row in rows:
        if (reference := row.text(trial.label or field, "label").strip().lower()) not in known:
            raise GriceError(
                f"{row.place}: the shipped model has no {field} called {reference}. "
                "For your own labels, use grice train classifier and give the run with --model."
            )
        records.append({"group": group_of(row), "text": conversation_of(row)[-1].content, "reference": reference})
    for record, row in zip(records, trial.each(rows), strict=True):
        said = conversation_of(row)
        label, confidence = read(trial.pipeline.analyze(said, len(said) - 1, ""))
        record |= {"prediction": str(label), "confidence": confidence or 0}
    return Outcome(records, label_figures(records, {"keyword rules": [rule(record["text"]) for record in records]}))


def label_figures(records: Sequence[Mapping[str, Any]], baselines: Mapping[str, Sequence[str]]) -> list[Figure]:
    """Accuracy is over the examples that are in scope."""
    inside = [place for place, record in enumerate(records) if record["reference"] != OUT_OF_SCOPE]
    predictions, references, confidences, groups = (
        [records[place][key] for place in inside] for key in ("prediction", "reference", "confidence", "group")
    )
    others = {name: [labels[place] for place in inside] for name, labels in baselines.items()}
    right = [one == other for one, other in zip(predictions, references, strict=True)]
    return [
        Figure("accuracy", Accuracy(), predictions, references, commonest(references) | others, groups),
        Figure("calibration_error", CalibrationError(), confidences, right, {"always sure": [1] * len(right)}, groups),
    ]


def commonest(references: Sequence[str]) -> dict[str, Sequence[str]]:
    return {"the commonest label": [name for name, _ in Counter(references).most_common(1)] * len(references)}
