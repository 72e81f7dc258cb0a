"""Find the passages of the added sources that bear on a question, in its own language or another."""

import heapq
import math
import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chatbot.backends.engines import Engines
from chatbot.knowledge.archives import articles_on
from chatbot.knowledge.index import Index, is_foreign, terms_in
from chatbot.progress import Progress, counting
from chatbot.retrieval.passages import Passage, passages_of
from chatbot.retrieval.reading import rerank
from pragmatics.grounding.retriever import Retriever
from pragmatics.models.readers import Multilingual
from pragmatics.text.language import is_english
from pragmatics.text.vocabulary import FILLER, share_in

CANDIDATES = 8
SHARED = 1 / 3  # of the question's words. A passage with fewer is not worth the reranker's time
RELEVANT = 0.0  # the reranker's logit
# Across languages, the cosine that counts as relevant. The best of more passages is nearer by chance, so it rises
# with each doubling of them. Set on SQuAD questions put into German, and a few model-written pairs.
NEAR, PER_DOUBLING = 0.38, 0.02
LOGITS = 20  # what a cosine of one is worth beside the reranker's
NEAREST = 3
EMBEDDED_AT_ONCE = 200  # passages, so that no question waits long for them


def search(index: Index, models: Engines, query: str) -> list[Passage]:
    """The best first, by `relevance`, of what is on disk now."""
    index.refresh(models.report)
    terms = set(terms_in(" ".join(word for word in query.split() if word.lower().strip("?.,!") not in FILLER)))
    found = index.matching(terms, CANDIDATES) + [one for path in index.archives for one in _in(path, query, terms)]
    found = list({one.titled: one for one in reversed(found)}.values())[::-1]  # a copy is no second source
    found = [one for one in found if share_in(terms, set(terms_in(one.titled))) >= SHARED]
    asks_in_english = is_english(query)
    ranked = rerank(models, query, [one for one in found if asks_in_english and not one.is_foreign])
    if not asks_in_english or (index.has_foreign and not any(one.relevance >= RELEVANT for one in ranked)):
        others = [one for one in found if one.is_foreign or not asks_in_english]
        ranked += _by_meaning(index, models, query, others[:NEAREST], only_foreign=asks_in_english)
    return sorted(ranked, key=lambda one: -one.relevance - one.score)


def _in(archive: str, query: str, terms: set[str]) -> list[Passage]:
    passages = [
        replace(one, name=os.path.basename(archive), origin=archive, place=article.name, title=article.name)
        for article in articles_on(archive, query)
        for one in passages_of(article)
    ]
    scores = Retriever([one.text for one in passages], (terms_in(one.titled) for one in passages)).scores(terms)
    best = heapq.nlargest(CANDIDATES, scores, key=scores.__getitem__)
    return [replace(passages[at], score=scores[at], is_foreign=is_foreign(passages[at].text)) for at in best]


def embed(index: Index, models: Engines, numbers: Sequence[int]) -> None:
    for number in counting("Reading for other languages", numbers, models.report):
        for passage in index.passages([number]):
            vector = models.annotator.model(Multilingual, models.report).vector(passage.titled)
            index.embed(number, vector.astype(np.float16).tobytes())


def _by_meaning(index: Index, models: Engines, query: str, found: list[Passage], only_foreign: bool) -> list[Passage]:
    """The nearest sentence of each of the nearest passages, and of those that were `found` by their words."""
    waiting = index.unembedded(only_foreign)
    embed(index, models, waiting[:EMBEDDED_AT_ONCE])
    if left := len(waiting[EMBEDDED_AT_ONCE:]):
        remedy = "Read them all with: grice knowledge add --all-languages"
        models.report(Progress("Searching", warning=f"{left:,} passages were searched only by their words. {remedy}"))
    encoder = models.annotator.model(Multilingual, models.report)
    asked = encoder.vector(query)
    cosines = [(float(np.frombuffer(one, np.float16) @ asked), number) for number, one in index.vectors(only_foreign)]
    least = NEAR + PER_DOUBLING * math.log2(1 + len(cosines))
    nearest = index.passages([number for _, number in heapq.nlargest(NEAREST, cosines)])
    ranked = []
    for passage in {(one.origin, one.place, one.start): one for one in nearest + found}.values():
        sentences = passage.sentences()
        near = encoder.similarity(query, [one.text for one in sentences])
        best = sentences[near.index(max(near))]
        ranked.append(replace(best, relevance=LOGITS * (max(near) - least), score=0, is_foreign=True))
    return ranked
