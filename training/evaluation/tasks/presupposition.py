"""Presuppositions: do the sentences that the layer states entail the one that the set gives, and not its foils?"""

from pragmatics.annotate.presupposition import find_presuppositions
from pragmatics.models.labels import likeliest
from pragmatics.text.sentences import segment
from training.evaluation.trial import Outcome, Trial, group_of
from training.metrics.figures import Figure
from training.metrics.measures import F1


def run(trial: Trial) -> Outcome:
    rows = trial.sample([row for row in trial.rows() if not row.find("control")])
    premises, hypotheses = [row.text("sentence", "premise") for row in rows], [row.text("hypothesis") for row in rows]
    stated = [" ".join(one.statement for one in find_presuppositions(segment(premise))) for premise in premises]

    def entailed(texts: list[str]) -> list[bool]:
        verdicts = trial.pipeline.models.infer(list(zip(texts, hypotheses, strict=True)))
        return [bool(text) and likeliest(one)[0] == "entailment" for text, one in zip(texts, verdicts, strict=True)]

    predictions = entailed(stated)
    references = [row.text(trial.label or "label").strip().lower() == "entailment" for row in rows]
    baselines = {"entailment from the sentence itself": entailed(premises), "always": [True] * len(rows)}
    keys = ("sentence", "hypothesis", "stated", "reference", "prediction")
    records = [
        dict(zip(keys, values, strict=True))
        for values in zip(premises, hypotheses, stated, references, predictions, strict=True)
    ]
    return Outcome(records, [Figure("f1", F1(), predictions, references, baselines, list(map(group_of, rows)))])
