"""Pick the sentences that between them say most of what the text keeps coming back to."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from chatbot.summarization.selection import Candidate, Objective, choose
from chatbot.summarization.source import Sentence
from pragmatics.text.language import commonness
from pragmatics.text.sentences import Kind

COMMONEST = 7.0  # on the Zipf scale: a word as common as this says nothing of a text's subject
FEWEST_TERMS, BYLINE_WORDS = 3, 8
LONG_TEXT, CONCLUSION_SENTENCES = 800, 3
LEAD = 3.0  # how much more the first sentence of a written text is worth; chosen on cnndm's validation split
LEAD_DECAY = 6.0  # sentences. After so many, that has fallen to a third


def term_weights(sentences: Sequence[Sentence], focus: Mapping[Sentence, float]) -> dict[Hashable, float]:
    """More for a word that is frequent here and rare in English, and that several documents use."""
    counts: Counter[str] = Counter()
    documents: defaultdict[str, set[int]] = defaultdict(set)
    spelt: dict[str, str] = {}
    for one in sentences:
        spelt |= one.terms
        for term in one.terms:
            counts[term] += focus.get(one, 1)  # type: ignore[assignment]
            documents[term].add(one.document)
    return {
        term: math.log1p(count)
        * max(0.1, COMMONEST - commonness(spelt[term]))
        * math.sqrt(len(documents[term]))
        * _selective(count / len(sentences))
        for term, count in counts.items()
    }


def _selective(share: float) -> float:
    """A word in most sentences is grammar, in a language whose function words Grice does not know."""
    return 1 - min(share, 0.9)


def statements(sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    """Without headings and fragments, unless there is nothing else."""
    return [one for one in sentences if one.kind is not Kind.LAYOUT and len(one.terms) >= FEWEST_TERMS] or sentences


def conclusion(sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    """The last paragraph of one long written text, where an outcome or a late turn of events is often put.

    Of several texts none is favoured, since their order is chance.
    """
    last = sentences[-1]
    if last.speaker or last.document != sentences[0].document or sum(one.words for one in sentences) < LONG_TEXT:
        return []
    stated = statements(sentences)
    last = next((one for one in reversed(stated) if one.words >= BYLINE_WORDS), last)
    paragraph = [one for one in stated if one.paragraph == last.paragraph]
    return paragraph[-CONCLUSION_SENTENCES:] if len(paragraph) > 2 * CONCLUSION_SENTENCES else paragraph


def extract(sentences: Sequence[Sentence], budget: int, focus: Mapping[Sentence, float]) -> list[Sentence]:
    """`focus` says how far each sentence is about a query, from 0 to 1. It is empty if there is none."""
    weights = term_weights(sentences, focus)
    candidates, ending = [], set(conclusion(sentences))
    for one in statements(sentences):
        # Writers put what matters most first or last. Speakers do not, and a query says for itself what does.
        early = 0 if one.speaker or focus else 1 if one in ending else math.exp(-one.place / LEAD_DECAY)
        worth = focus.get(one, 1) * (0.5 if one.text.endswith(("?", ":")) else 1)
        weight = sum(weights[term] for term in one.terms)
        relevance = worth * LEAD * early * weight + worth * weight / LEAD
        candidates.append(Candidate(one, relevance, dict.fromkeys(one.terms, worth)))
    return in_order(choose(candidates, Objective(weights), budget))


def in_order(sentences: Sequence[Sentence]) -> list[Sentence]:
    return sorted(sentences, key=lambda one: (one.document, one.place))


def lead(sentences: Sequence[Sentence], budget: int, most: int | None) -> list[Sentence]:
    """The first sentences, of each document in turn."""
    chosen: list[Sentence] = []
    for one in sorted((one for one in sentences if one.kind is not Kind.LAYOUT), key=lambda one: one.place):
        if len(chosen) == most or (chosen and one.words > budget):
            break
        if one.words <= budget:
            chosen.append(one)
            budget -= one.words
    return in_order(chosen)
