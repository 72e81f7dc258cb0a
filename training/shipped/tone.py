"""Examples of politeness and sarcasm."""

import math

from training.classifier.examples import Label
from training.shipped.sources import Gathering, graded, labelled_table

STEEPNESS = 2.5  # turns the raters' standard score into a share: one deviation above the mean is 0.92


def _sarcasm(sarcastic: bool) -> Label:
    return Label("sarcasm", "sarcastic" if sarcastic else "not_sarcastic")


def gather(data: Gathering) -> None:
    for row in data.public("politeness"):
        share = 1 / (1 + math.exp(-STEEPNESS * float(row.text("score"))))
        if row.text("label") != "neutral" or data.chance.random() < 0.3:
            data.add_text(row.text("text"), row.text("text"), graded("politeness", "impolite", "polite", share))
    for row in data.public("isarcasm"):
        data.add_text(row.text("text"), row.text("text"), _sarcasm(row.text("label") == "sarcastic"))
        if (plainly := row.find("rephrase")) and data.chance.random() < 0.3:
            data.add_text(row.text("text"), plainly, _sarcasm(False))
    for row in labelled_table("tone"):
        politeness = graded("politeness", "impolite", "polite", float(row.text("politeness")))
        data.add_text(row.text("text"), row.text("text"), politeness, _sarcasm(row.text("sarcasm") == "1"))
