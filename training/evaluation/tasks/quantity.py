"""Quantity, against ratings of detail, repetition and missing information."""

from pragmatics.maxims.quantity import judge_quantity
from training.evaluation.replies import length, measure_maxim
from training.evaluation.trial import Outcome, Trial

RATINGS = {
    "detail": 1,
    "error_repetition": -1,
    "error_redundant": -1,
    "error_irrelevant": -1,
    "error_relevance": -1,
    "missing_info": -1,
    "overall": 1,
}


def run(trial: Trial) -> Outcome:
    return measure_maxim(trial, judge_quantity, RATINGS, {"longer is better": length})
