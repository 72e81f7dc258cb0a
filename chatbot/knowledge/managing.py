"""Add, list, remove and open sources, for the command line and the app alike."""

from collections.abc import Sequence
from contextlib import suppress

from chatbot.backends.engines import Engines
from chatbot.errors import GriceError
from chatbot.knowledge.archives import article
from chatbot.knowledge.index import Index, Root, is_under, read_file
from chatbot.knowledge.searching import embed, search
from chatbot.knowledge.walking import is_archive
from chatbot.messages import Attachment, Source
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import Reporter
from chatbot.retrieval.citations import sources_of
from chatbot.settings import Settings
from chatbot.speech.listening import listener
from chatbot.store import Store
from pragmatics.models.downloads import READER, RERANKER
from pragmatics.text.memo import some_memo

FAR = -4.0  # the relevance below which a passage that shares no word with the query is not listed


def add_sources(settings: Settings, paths: Sequence[str], report: Reporter, all_languages: bool = False) -> list[Root]:
    """Words can be searched once the first step is done, so the rest may be stopped."""
    with Index(settings.index) as index, Engines(settings, report) as models:
        added = index.add(*paths)
        roots = [root for root in index.refresh(report, listener(settings, report)) if root.path in added or not paths]
        if not settings.plain:
            fetch_encoders(report, [RERANKER, READER])
        embed(index, models, index.unembedded(only_foreign=not all_languages))
    return roots


def list_sources(settings: Settings, report: Reporter) -> list[Root]:
    if not settings.index.exists():
        return []
    with Index(settings.index) as index:
        return index.refresh(report)


def remove_source(settings: Settings, path: str, store: Store, report: Reporter) -> tuple[str, int]:
    """Returns its full path, and how many saved replies were blanked because they quoted it."""
    with Index(settings.index) as index:
        root = index.remove(path)
        index.refresh(report)
        return root, store.erase(lambda one: is_under(one.origin or ".", root) and not index.holds(one.origin))


def search_sources(settings: Settings, text: str, report: Reporter) -> tuple[Source, ...]:
    if not settings.index.exists():
        raise GriceError("There are no sources yet. Add some with: grice knowledge add PATH")
    with Index(settings.index) as index, Engines(settings, report) as models, some_memo():
        return sources_of(one for one in search(index, models, text) if not one.is_foreign or one.relevance > FAR)


def text_around(source: Source, files: Sequence[Attachment], settings: Settings) -> str:
    """The whole text that a source is a passage of, if that still has it. Only what was added is opened."""
    texts = [file.text for file in files if file.name == source.name and not source.origin]
    if (path := source.origin) and settings.index.exists():
        with Index(settings.index) as index, suppress(GriceError, OSError, KeyError):
            if source.place.startswith("at ") and not is_archive(path):  # or it would be listened to again
                texts = [index.text_of(path)]
            elif index.holds(path):
                texts = [(article(path, source.place) if is_archive(path) else read_file(path)).text]
    return next((text for text in texts if source.text in text), source.text)
