"""Indirect answers to yes-or-no questions. A set with no splits is split by question, as it was for training."""

from pragmatics import Answer
from pragmatics.models.labels import likeliest
from training.data.rows import Row
from training.evaluation.labelling import commonest
from training.evaluation.trial import Outcome, Trial, group_of
from training.metrics.figures import Figure
from training.metrics.measures import Accuracy

CIRCA_ANSWERS = {
    "Yes": "yes",
    "No": "no",
    "Yes, subject to some conditions": "conditional",
    "In the middle, neither yes nor no": "unsure",
}


def _answer(row: Row, field: str) -> str:
    label = row.text(field).strip()
    return CIRCA_ANSWERS.get(label, label.lower())


def run(trial: Trial) -> Outcome:
    """The model's fifth label, that the turn is no answer at all, counts as wrong."""
    field = trial.label or "label"
    rows = trial.sample([row for row in trial.rows("test") if _answer(row, field) in list(Answer)])
    pairs = [(row.text("question"), row.text("answer")) for row in rows]
    predictions = [likeliest(chances)[0] for chances in trial.pipeline.models.inference.label("answer", pairs)]
    references = [_answer(row, field) for row in rows]
    negated = ["no" if "n't" in answer or "not" in answer.split() else "yes" for _, answer in pairs]
    baselines = commonest(references) | {"no if it has a negation": negated}
    records = [
        {"question": question, "answer": answer, "reference": reference, "prediction": prediction}
        for (question, answer), reference, prediction in zip(pairs, references, predictions, strict=True)
    ]
    return Outcome(
        records, [Figure("accuracy", Accuracy(), predictions, references, baselines, list(map(group_of, rows)))]
    )
