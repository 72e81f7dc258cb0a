"""Fetch the encoders of the pragmatics layer."""

from collections.abc import Sequence
from pathlib import Path

from chatbot.errors import GriceError
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_source
from chatbot.models.names import HUB_NAME
from chatbot.progress import Reporter
from chatbot.settings import Settings
from pragmatics.models.downloads import ENCODERS, already_here


def fetch_encoders(report: Reporter, names: Sequence[str] = ENCODERS) -> None:
    """Download them with progress, and enter them among the fetched models."""
    for name in (name for name in names if not Path(name).is_dir()):
        if not HUB_NAME.fullmatch(name):
            raise GriceError(f"There is no model at {name}. Give a Hub name or a folder.")
        model = CachedModel(Settings().cache, name)
        if (folder := already_here(name)) is None:
            fetch_source(model, report)
        elif model.source != folder:
            with model.locked(report):
                model.record(folder)
