"""Quality, against labels of whether a reply is supported by its evidence, or contradicts the dialogue."""

from pragmatics.maxims.quality import judge_quality
from pragmatics.text.vocabulary import share_in, stems
from training.data.rows import Row
from training.evaluation.replies import evidence_of, measure_maxim
from training.evaluation.trial import Outcome, Trial

RATINGS = {"attributable": 1, "hallucination": -1, "contradiction": -1, "error_wrong_grounding": -1}


def _overlap(row: Row) -> float:
    return share_in(stems(row.text("response")), stems(evidence_of(row)))


def run(trial: Trial) -> Outcome:
    def entailment(row: Row) -> float:
        return trial.pipeline.models.entailment.classify([(evidence_of(row), row.text("response"))])[0]["entailment"]

    return measure_maxim(trial, judge_quality, RATINGS, {"word overlap": _overlap, "entailment alone": entailment})
