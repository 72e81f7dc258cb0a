"""Relation, against ratings of how well a reply fits its context."""

from pragmatics.maxims.relation import judge_relation
from training.data.rows import Row
from training.evaluation.replies import last_turn, measure_maxim
from training.evaluation.trial import Outcome, Trial

RATINGS = {"maintains_context": 1, "coherence": 1, "relevant": 1, "overall": 1}


def run(trial: Trial) -> Outcome:
    def cosine(row: Row) -> float:
        return float(trial.pipeline.models.cosines([last_turn(row)], [row.text("response")]))

    return measure_maxim(trial, judge_relation, RATINGS, {"cosine of turn and reply": cosine})
