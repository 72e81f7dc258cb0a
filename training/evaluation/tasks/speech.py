"""The emotion of recordings: a run's labels for new ones, or with no run, those from holding each speaker out."""

from training.classifier.speech import SPEECH_ENCODER, accuracy, classify, cross_validated, read_clips
from training.evaluation.trial import Outcome, Trial


def run(trial: Trial) -> Outcome:
    clips = read_clips(trial.sample(trial.rows()), trial.data, trial.label)
    if trial.folder:
        found = classify(trial.folder, clips, trial.report)
    else:
        found, _ = cross_validated(clips, SPEECH_ENCODER, trial.report)
    examples = [
        {"file": clip.name, "reference": clip.label, "prediction": one} for clip, one in zip(clips, found, strict=True)
    ]
    return Outcome(examples, [accuracy(clips, found)], trial.model or SPEECH_ENCODER)
