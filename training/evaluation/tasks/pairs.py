"""Two replies that differ in one maxim: does the better one score higher, and is the right maxim named?"""

from typing import Any

from pragmatics import Role, Turn, Utterance
from pragmatics.results import turn_record
from training.evaluation.replies import conversation_of, evidence_of
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Accuracy

SIDES = ("better", "worse")


def _pick(better: float, worse: float) -> str:
    return "tie" if better == worse else "better" if better > worse else "worse"


def _weakest(turn: Turn) -> str | None:
    scores = (
        {name: maxim.score for name, maxim in turn.maxims.items() if maxim.score is not None} if turn.maxims else {}
    )
    return min(scores, key=scores.__getitem__, default=None)


def run(trial: Trial) -> Outcome:
    records: list[dict[str, Any]] = []
    for row in trial.each(trial.sample(trial.rows())):
        said = conversation_of(row)
        better, worse = (
            trial.pipeline.analyze([*said, Utterance(Role.ASSISTANT, row.text(side))], len(said), evidence_of(row))
            for side in SIDES
        )
        records.append(
            {
                "id": row.find("id"),
                "maxim": row.text("maxim").strip().lower(),
                "pick": _pick(better.cooperation or 0, worse.cooperation or 0),
                "longer": _pick(len(better.content), len(worse.content)),
                "named": _weakest(worse),
                "better": turn_record(better),
                "worse": turn_record(worse),
            }
        )
    maxims = [record["maxim"] for record in records]
    named = [record["named"] if record["pick"] == "better" else "" for record in records]
    figures = [
        _accuracy("accuracy", records),
        Figure("accuracy_and_maxim", Accuracy(), named, maxims, {"always Quantity": ["quantity"] * len(named)}),
    ]
    figures += [
        _accuracy(f"accuracy_{one}", [record for record in records if record["maxim"] == one])
        for one in sorted(set(maxims))
    ]
    return Outcome(records, figures)


def _accuracy(name: str, records: list[dict[str, Any]]) -> Figure:
    picks, longer = ([record[key] for record in records] for key in ("pick", "longer"))
    return Figure(name, Accuracy(), picks, ["better"] * len(records), {"the longer reply": longer})
