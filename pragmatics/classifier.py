"""Classifiers that were trained with `grice train classifier`."""

from pragmatics.models.classifier import Classifier

__all__ = ["Classifier"]
