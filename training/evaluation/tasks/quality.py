"""Quality, against labels of whether a reply is supported by its evidence, or contradicts the dialogue."""

from pragmatics.maxims.quality import judge_quality
from pragmatics.text.sentences import passages
from pragmatics.text.vocabulary import share_in, stems
from training.data.rows import Row
from training.evaluation.replies import evidence_of, length, measure_maxim, reply_of
from training.evaluation.trial import Outcome, Trial

RATINGS = {"attributable": 1, "hallucination": -1, "contradiction": -1, "error_wrong_grounding": -1}


def _overlap(row: Row) -> float:
    return share_in(stems(reply_of(row)), stems(evidence_of(row)))


def run(trial: Trial) -> Outcome:
    def cosine(row: Row) -> float:
        return max(trial.pipeline.models.similarity(reply_of(row), passages(evidence_of(row), 200)))

    baselines = {"word overlap": _overlap, "cosine": cosine, "longer is better": length}
    return measure_maxim(trial, judge_quality, RATINGS, baselines)
