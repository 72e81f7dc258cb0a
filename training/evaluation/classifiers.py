"""Measure a run of grice train classifier, whether a transformer or a classic network."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

from chatbot.errors import GriceError
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import Reporter, counting
from pragmatics.models.labels import SPEC_FILE, likeliest, read_spec
from training.baselines.catalog import CLASSIFIERS, architecture_of
from training.classifier.examples import Example, labelled_texts, main_field, to_example
from training.evaluation.labelling import OUT_OF_SCOPE, label_figures
from training.evaluation.trial import Outcome, Trial, group_of
from training.metrics.figures import Figure
from training.metrics.measures import F1, Auroc

ROWS_AT_ONCE = 64
Chances = dict[str, list[dict[str, float]]]  # of each label, for each text: by the run ("") and by its ablations


@dataclass(frozen=True)
class Labeller:
    field: str
    labels: Sequence[str]
    read: Callable[[Sequence[Example]], Chances]


def is_run(folder: Path | None) -> bool:
    return folder is not None and ((folder / SPEC_FILE).exists() or architecture_of(str(folder)) in CLASSIFIERS)


def _classic(run: Path) -> Labeller:
    from training.baselines.classifying import ClassicClassifier

    model = ClassicClassifier.load(run)
    return Labeller(
        model.shape.label,
        model.shape.labels,
        lambda some: {"": model.label([one.text for one in labelled_texts(some)])},
    )


def _transformer(run: Path, report: Reporter) -> Labeller:
    from pragmatics.models.classifier import Classifier, Heads, predict
    from training.classifier.run import ABLATIONS

    spec = read_spec(run)
    head = next(iter(spec.heads))
    fetch_encoders(report, [spec.encoder])
    classifier = Classifier(run)
    ablations = {one.name: Heads.load(one, classifier.encoder.width) for one in sorted(run.glob(f"{ABLATIONS}/*"))}

    def read(examples: Sequence[Example]) -> Chances:
        dialogues = [example.units for example in examples]
        vectors = classifier.embed([unit.text for units in dialogues for unit in units])
        return {
            name: [
                prediction.of(head, label.start, label.stop)
                for example, prediction in zip(examples, predict(heads, dialogues, vectors), strict=True)
                for label in example.labels
            ]
            for name, heads in {"": classifier.heads, **ablations}.items()
        }

    return Labeller(head, spec.heads[head], read)


def measure_run(trial: Trial, sought: Collection[str] = (), *, against_words: bool = True) -> Outcome:
    """Of two labels, F1 is that of the one `sought`, or else of the rarer. Any ablations are among the baselines."""
    if (run := trial.folder) is None or not is_run(run):
        given = f"{trial.model} is not" if trial.model else "This task needs"
        raise GriceError(f"{given} a run of grice train classifier. Give a run's folder with --model.")
    rows = trial.sample(trial.rows())
    model = _transformer(run, trial.report) if (run / SPEC_FILE).exists() else _classic(run)
    field = main_field(rows, trial.label or model.field)
    examples = [to_example(row, [field]) for row in rows]
    found: Chances = defaultdict(list)
    began = time.perf_counter()
    for start in counting("Evaluating", range(0, len(rows), ROWS_AT_ONCE), trial.report):
        for name, some in model.read(examples[start : start + ROWS_AT_ONCE]).items():
            found[name] += some
    seconds, chances = time.perf_counter() - began, found.pop("")
    spelling = {name.casefold(): name for name in model.labels}
    records: list[dict[str, Any]] = [
        {"group": group_of(row), "text": one.text, "reference": spelling.get(one.label.casefold(), one.label)}
        for row, example in zip(rows, examples, strict=True)
        for one in labelled_texts([example])
    ]
    for record, one in zip(records, chances, strict=True):
        record["prediction"], record["confidence"] = likeliest(one)
    baselines = _word_baseline(trial, field, [record["text"] for record in records]) if against_words else {}
    baselines |= {f"heads trained afresh: {name}": [likeliest(one)[0] for one in each] for name, each in found.items()}
    figures = label_figures(records, baselines)
    if len(model.labels) == 2:
        counts = Counter(record["reference"] for record in records)
        label = min(model.labels, key=lambda name: (name.casefold() not in sought, counts[name]))
        figures += _detection(figures[0], label, [one[label] for one in chances])
    if any(outside := [record["reference"] == OUT_OF_SCOPE for record in records]):
        doubts = [1 - max(chance for name, chance in one.items() if name != OUT_OF_SCOPE) for one in chances]
        figures.append(Figure("out_of_scope_auroc", Auroc(), doubts, outside, {"chance": [0] * len(doubts)}))
    return Outcome(records, figures, seconds=seconds)


def _detection(accuracy: Figure, label: str, chances: Sequence[float]) -> list[Figure]:
    """With two labels, accuracy flatters a model that never gives the rarer."""

    def marks(labels: Sequence[str]) -> list[bool]:
        return [one == label for one in labels]

    if len(chances) != len(accuracy.references):  # some are out of scope, which has a figure of its own
        return []
    always = {f"always {label}": [True] * len(chances)}
    others = always | {name: marks(labels) for name, labels in list(accuracy.baselines.items())[1:]}
    f1 = Figure("f1", F1(), marks(accuracy.predictions), marks(accuracy.references), others, accuracy.groups)
    return [f1, replace(f1, name="auroc", metric=Auroc(), predictions=chances, baselines=always)]


def _word_baseline(trial: Trial, field: str, texts: Sequence[str]) -> dict[str, Sequence[str]]:
    seen = labelled_texts(to_example(row, [field]) for row in trial.read("train") or [])
    if len({one.label for one in seen}) < 2:
        return {}
    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", max_features=50_000)
    model = make_pipeline(words, SGDClassifier(alpha=1e-5, max_iter=8, tol=None, random_state=trial.seed))
    model.fit([one.text for one in seen], [one.label for one in seen])
    return {"TF-IDF and a linear model": list(model.predict(texts))}
