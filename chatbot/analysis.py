"""Where chats meet the pragmatics layer: its models' files, its input, and its results as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from chatbot.errors import GriceError
from chatbot.messages import Message
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_source
from chatbot.models.names import HUB_NAME
from chatbot.progress import Reporter
from chatbot.settings import Settings
from pragmatics import Turn, Utterance
from pragmatics.downloads import ENCODERS, already_here

DECIMALS = 4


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


def utterance_of(message: Message) -> Utterance:
    files = "\n\n".join(attachment.text for attachment in message.attachments)
    return Utterance(message.role, message.said, files, datetime.fromtimestamp(message.created))


def turn_record(turn: Turn) -> dict[str, Any]:
    return asdict(turn, dict_factory=_rounded)


def _rounded(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: round(value, DECIMALS) if isinstance(value, float) else value for name, value in fields}
