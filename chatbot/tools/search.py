"""Search the attached files, and the chat itself, and read the passages that are found."""

from dataclasses import dataclass

from chatbot.messages import Attachment
from chatbot.retrieval import reading
from chatbot.retrieval.passages import Corpus, Passage, corpus_of
from chatbot.tools.tool import ToolContext
from pragmatics import Role
from pragmatics.text.vocabulary import share_in, stem

OF_A_MESSAGE = 320  # characters in a passage


@dataclass(frozen=True)
class Found:
    """`hits` have the best first. `known` is the share of the keywords that occur anywhere, in `total` passages."""

    hits: list[Passage]
    known: float
    total: int


def search_files(context: ToolContext, query: str, keywords: list[str]) -> Found:
    """Find the passages of the attached files that bear on a query."""
    return _search(context, corpus_of(tuple(context.files)), query, keywords)


def search_chat(context: ToolContext, query: str, keywords: list[str], first: int) -> Found:
    """Find the passages that bear on a query in the first so many messages of the chat."""
    texts = ["" if message.role is Role.SYSTEM else message.content for message in context.history[:first]]
    return _search(context, corpus_of(tuple(Attachment("", text) for text in texts), OF_A_MESSAGE), query, keywords)


def _search(context: ToolContext, corpus: Corpus, query: str, keywords: list[str]) -> Found:
    terms = set(map(stem, keywords))
    known = share_in(terms, set(corpus.retriever.known(terms))) if terms else 0
    return Found(corpus.search(context.models.annotator, query, terms), known, len(corpus.retriever.passages))


def rerank(context: ToolContext, question: str, passages: list[Passage]) -> list[Passage]:
    """Put passages in the order of how likely each is to answer a question."""
    return reading.rerank(context.models, question, passages)


def extract_answers(context: ToolContext, question: str, passages: list[Passage]) -> list[reading.Extracted]:
    """Find the words of each passage that are likeliest to answer a question."""
    return [reading.extract(context.models, question, passage) for passage in passages]
