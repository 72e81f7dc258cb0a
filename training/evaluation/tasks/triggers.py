"""Presuppositions by trigger: is the one that the set gives among those stated, by word overlap?"""

from pragmatics.annotate.presupposition import find_presuppositions
from pragmatics.text.sentences import segment
from pragmatics.text.vocabulary import stems
from training.evaluation.trial import Outcome, Trial, group_of
from training.metrics.figures import Figure
from training.metrics.measures import Mean

SAME = 0.8  # the F1 of their content words from which two sentences count as one


def run(trial: Trial) -> Outcome:
    field = trial.label or "label"
    rows = trial.sample(
        [row for row in trial.rows() if row.text(field).strip().lower() == "entailment" and not row.find("control")]
    )
    records = []
    for row in rows:
        sentence, hypothesis = row.text("sentence", "premise"), row.text("hypothesis")
        stated = [one.statement for one in find_presuppositions(segment(sentence))]
        records.append(
            {
                "trigger": str(row.find("trigger", "type") or "unnamed"),
                "sentence": sentence,
                "hypothesis": hypothesis,
                "stated": stated,
                "prediction": any(_same(one, hypothesis) for one in stated),
                "baseline": _same(sentence, hypothesis),
                "group": group_of(row),
            }
        )
    figures = []
    for name in ["recall", *sorted({str(record["trigger"]) for record in records})]:
        found, baseline, groups = (
            [record[key] for record in records if name in ("recall", record["trigger"])]
            for key in ("prediction", "baseline", "group")
        )
        figures.append(
            Figure(name, Mean(), found, [1] * len(found), {"the sentence itself": baseline}, list(map(str, groups)))
        )
    return Outcome(records, figures)


def _same(one: str, other: str) -> bool:
    these, those = stems(one), stems(other)
    return bool(these) and 2 * len(these & those) >= SAME * (len(these) + len(those))
