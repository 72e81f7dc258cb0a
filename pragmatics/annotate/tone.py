"""Politeness, emotion, sentiment and sarcasm."""

from collections.abc import Mapping

from pragmatics.annotate.acts import Reading
from pragmatics.models.labels import Unit, likeliest
from pragmatics.models.shipped import Models
from pragmatics.results import Tone
from pragmatics.text.sentences import passages

SARCASTIC = 0.5  # F1 on the held-out part of iSarcasm's training split is flat from 0.25 to here
NEGATIVE = ("anger", "disgust", "fear", "sadness")


def read_tone(models: Models, reading: Reading) -> Tone | None:
    """Of the speaker's own words, not of what they pasted. None if there are none."""
    if not (said := " ".join(span.text for span in reading.spoken)):
        return None
    found = models.tone.read([Unit(text) for text in passages(said)])
    sarcasm = found.of("sarcasm")["sarcastic"]
    sarcastic = sarcasm >= SARCASTIC
    emotions = reading.emotions
    if sarcastic:  # the pleasure in "great, another delay" is annoyance
        emotions = {**emotions, "joy": 0, "anger": emotions["anger"] + emotions["joy"]}
    politeness = found.of("politeness")["polite"]
    return Tone(politeness, *likeliest(emotions), _sentiment(emotions), sarcasm, sarcastic)


def _sentiment(emotions: Mapping[str, float]) -> float:
    return emotions["joy"] - sum(emotions[name] for name in NEGATIVE)
