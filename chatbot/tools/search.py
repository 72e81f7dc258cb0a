"""Search the attached files, and the chat itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from chatbot.retrieval.passages import Passage, corpus_of
from chatbot.tools.tool import ToolContext
from pragmatics import Role
from pragmatics.text.vocabulary import share_in, stem


@dataclass(frozen=True)
class Found:
    """`hits` have the best first. `known` is the share of the keywords that occur anywhere, in `total` passages."""

    hits: list[Passage]
    known: float
    total: int


def search_files(context: ToolContext, query: str, keywords: list[str]) -> Found:
    """Find the passages of the attached files that bear on a query."""
    return _search(context, [file.text for file in context.files], query, keywords)


def search_chat(context: ToolContext, query: str, keywords: list[str], first: int) -> Found:
    """Find the passages that bear on a query in the first so many messages of the chat."""
    texts = ["" if message.role is Role.SYSTEM else message.content for message in context.history[:first]]
    return _search(context, texts, query, keywords)


def _search(context: ToolContext, texts: Sequence[str], query: str, keywords: list[str]) -> Found:
    corpus, terms = corpus_of(tuple(texts)), set(map(stem, keywords))
    known = share_in(terms, set(corpus.retriever.known(terms))) if terms else 0
    return Found(corpus.search(context.models.annotator, query, terms), known, len(corpus.retriever.passages))
