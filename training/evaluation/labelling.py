"""Measure labels: those of a trained classifier, or those that the pragmatics layer gives a turn."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

from chatbot.analysis import fetch_encoders
from chatbot.errors import GriceError
from pragmatics import Turn
from pragmatics.classifier import Classifier, Heads, predict
from pragmatics.labels import SPEC_FILE, likeliest, read_spec
from training.classifier.examples import Example, Label, main_field, to_example
from training.classifier.run import ABLATIONS
from training.evaluation.metrics import Accuracy, Auroc, CalibrationError
from training.evaluation.replies import conversation_of
from training.evaluation.trial import Figure, Outcome, Trial, group_of

OUT_OF_SCOPE = "oos"
ROWS_AT_ONCE = 64


def is_run(folder: Path | None) -> bool:
    return folder is not None and (folder / SPEC_FILE).exists()


def measure_run(trial: Trial) -> Outcome:
    """The run's ablations, if it has any, are among the baselines."""
    if trial.model is None or not is_run(trial.model):
        given = f"{trial.model} is not" if trial.model else "This task needs"
        raise GriceError(f"{given} a run of grice train classifier. Give a run's folder with --model.")
    rows = trial.sample(trial.rows())
    spec = read_spec(trial.model)
    head = next(iter(spec.heads))
    field = main_field(rows, trial.label or head)
    examples = [to_example(row, [field]) for row in rows]
    fetch_encoders(trial.report, [spec.encoder])
    classifier = Classifier(trial.model)
    ablations = {
        one.name: Heads.load(one, classifier.encoder.width) for one in sorted(trial.model.glob(f"{ABLATIONS}/*"))
    }
    found: dict[str, list[dict[str, float]]] = {name: [] for name in ("", *ablations)}
    for place, _ in enumerate(trial.each(rows)):
        if place % ROWS_AT_ONCE == 0:
            batch = examples[place : place + ROWS_AT_ONCE]
            dialogues = [example.units for example in batch]
            vectors = classifier.embed([unit.text for units in dialogues for unit in units])
            for name, heads in {"": classifier.heads, **ablations}.items():
                for example, prediction in zip(batch, predict(heads, dialogues, vectors), strict=True):
                    found[name] += [prediction.of(head, label.start, label.stop) for label in example.labels]
    chances = found.pop("")
    spelling = {name.casefold(): name for name in spec.heads[head]}
    records = [
        {
            "group": group_of(row),
            "text": _text(example, label),
            "reference": spelling.get(label.name.casefold(), label.name),
        }
        for row, example in zip(rows, examples, strict=True)
        for label in example.labels
    ]
    for record, one in zip(records, chances, strict=True):
        record["prediction"], record["confidence"] = likeliest(one)  # type: ignore[assignment]
    baselines = {f"heads trained afresh: {name}": [likeliest(one)[0] for one in each] for name, each in found.items()}
    figures = _figures(records, _word_baseline(trial, field, [record["text"] for record in records]) | baselines)
    outside = [record["reference"] == OUT_OF_SCOPE for record in records]
    if any(outside):
        doubts = [1 - max(chance for name, chance in one.items() if name != OUT_OF_SCOPE) for one in chances]
        figures.append(Figure("out_of_scope_auroc", Auroc(), doubts, outside, {"chance": [0] * len(doubts)}))
    return Outcome(records, figures)


def _text(example: Example, label: Label) -> str:
    return " ".join(str(unit.text) for unit in example.units[label.start : label.stop])


def _word_baseline(trial: Trial, field: str, texts: Sequence[str]) -> dict[str, Sequence[str]]:
    examples = [to_example(row, [field]) for row in trial.read("train") or []]
    pairs = [(_text(example, label), label.name) for example in examples for label in example.labels]
    if len({name for _, name in pairs}) < 2:
        return {}
    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", max_features=50_000)
    model = make_pipeline(words, SGDClassifier(alpha=1e-5, max_iter=8, tol=None, random_state=trial.seed))
    return {"TF-IDF and a linear model": list(model.fit(*zip(*pairs, strict=True)).predict(texts))}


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
    return Outcome(records, _figures(records, {"keyword rules": [rule(record["text"]) for record in records]}))


def _figures(records: Sequence[Mapping[str, Any]], baselines: Mapping[str, Sequence[str]]) -> list[Figure]:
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
