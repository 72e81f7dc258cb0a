"""Manner, against ratings of clarity and coherence."""

from pragmatics.maxims.manner import judge_manner
from training.evaluation.replies import length, measure_maxim
from training.evaluation.trial import Outcome, Trial

RATINGS = {"clarity": 1, "error_fluency": -1, "error_formatting": -1, "error_incoherent": -1, "overall": 1}


def run(trial: Trial) -> Outcome:
    return measure_maxim(trial, judge_manner, RATINGS, {"longer is better": length})
