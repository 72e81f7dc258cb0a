"""Relation, against ratings of how well a reply fits its context."""

from pragmatics.maxims.relation import judge_relation
from pragmatics.text.vocabulary import share_in, stems
from training.data.rows import Row
from training.evaluation.replies import last_turn, length, measure_maxim, reply_of
from training.evaluation.trial import Outcome, Trial

RATINGS = {"maintains_context": 1, "coherence": 1, "relevant": 1, "overall": 1}


def _overlap(row: Row) -> float:
    return share_in(stems(last_turn(row)), stems(reply_of(row)))


def run(trial: Trial) -> Outcome:
    def cosine(row: Row) -> float:
        return trial.pipeline.models.similarity(last_turn(row), [reply_of(row)])[0]

    baselines = {"cosine of turn and reply": cosine, "word overlap": _overlap, "longer is better": length}
    return measure_maxim(trial, judge_relation, RATINGS, baselines)
