"""Make a model ready for use offline, with the encoders that check its work."""

from dataclasses import replace

from chatbot.backends.engines import Engines
from chatbot.backends.loading import prepare_backend
from chatbot.backends.seq2seq import fetch_converted
from chatbot.errors import GriceError
from chatbot.models.cache import CachedModel
from chatbot.models.encoders import fetch_encoders
from chatbot.models.names import resolve
from chatbot.progress import Reporter
from chatbot.settings import Settings
from chatbot.summarization.abstractive import ARTICLE_MODEL
from pragmatics.models.downloads import ENCODERS, MULTILINGUAL_ENCODER, READER, RERANKER


def prefetch(settings: Settings, report: Reporter) -> str:
    """Returns the model's full name."""
    settings = replace(settings, adapter="")
    named = resolve(settings.model, settings)
    if named.endpoint:
        raise GriceError(f"{named.name} is an endpoint, so there is nothing to fetch. Its server holds the model.")
    with Engines(settings, report) as engines:
        if engines.is_seq2seq(named.name):
            fetch_converted(CachedModel(settings.cache, named.name), report)
            fetch_encoders(report, [MULTILINGUAL_ENCODER] * (named.name != ARTICLE_MODEL))
        else:
            prepare_backend(settings, report)
    if not settings.plain:
        fetch_encoders(report, [*ENCODERS, RERANKER, READER])
    return named.name
