"""A run of `grice train classifier`, on texts or dialogues with its labels."""

from training.evaluation.classifiers import measure_run as run

__all__ = ["run"]
