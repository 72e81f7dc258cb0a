"""Rerank passages by a cross-encoder, and read the answer out of the best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from chatbot.backends.engines import Engines
from chatbot.progress import counting
from chatbot.retrieval.passages import Passage
from pragmatics.models.readers import Reader, Reranker


@dataclass(frozen=True)
class Extracted:
    """`quote` is the sentences that hold the `answer`. `margin` is its logit less that of there being none."""

    passage: Passage
    quote: Passage
    answer: str
    margin: float


def rerank(models: Engines, question: str, passages: Sequence[Passage]) -> list[Passage]:
    """The best first. The first stage's `score` breaks near ties."""
    ranked = [
        replace(one, relevance=models.annotator.model(Reranker, models.report).relevance(question, one.titled))
        for one in counting("Searching", passages, models.report)
    ]
    return sorted(ranked, key=lambda one: -one.relevance - one.score)


def extract(models: Engines, question: str, passage: Passage) -> Extracted:
    start, end, margin = models.annotator.model(Reader, models.report).extract(question, passage.text)
    spans = [(one.start - passage.start, one.start - passage.start + len(one.text)) for one in passage.sentences()]
    edges = [edge for span in spans if span[0] < end and start < span[1] for edge in span] or [start, end]
    return Extracted(passage, passage.part(min(start, *edges), max(edges)), passage.text[start:end].strip(), margin)
