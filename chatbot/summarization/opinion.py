"""Summarize reviews: each aspect once, in its strongest words, with praise and complaint in proportion."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import Any

from chatbot.summarization.selection import Candidate, Objective, choose
from chatbot.summarization.source import LISTS, Sentence, Source
from pragmatics.text.grammar.lexicon import tags
from pragmatics.text.sentences import words

PRAISE, COMPLAINT = 1, -1
MILD = 0.2  # VADER's score runs from -1 to 1. A sentence nearer 0 than this gives no opinion.
LISTED_VALENCE = 1.7  # on the lexicon's scale, where "good" is 1.9
FEWEST_REVIEWS = 4
# The share of texts with a word of praise or complaint, for them to be reviews: in general, and where they are separate
# files or in the first person.
REVIEWING = (0.8, 0.5)
SHORTEST = 4  # words
# These three were chosen on fewsum's training and validation splits.
AGREEMENT = 0.3  # the weight of a word that other reviewers use too, beside that of an aspect
ANECDOTE = 0.25  # the worth of a sentence about its writer
FLOOR = 0.2  # the worth of a sentence that shares no aspect with another review
PERSONAL = re.compile(r"(?i)\b(?:i|my|me|we|our|us|she|he)\b")


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer()
    vader.lexicon |= dict.fromkeys(LISTS["praise"], LISTED_VALENCE) | dict.fromkeys(LISTS["complaint"], -LISTED_VALENCE)
    return vader


def _review_of(source: Source, sentence: Sentence) -> Hashable:
    """In one file, each line is a review."""
    return sentence.document if len(source.documents) >= FEWEST_REVIEWS else (sentence.document, sentence.line)


def are_reviews(source: Source) -> bool:
    judged: defaultdict[Hashable, bool] = defaultdict(bool)
    for one in source.sentences:
        judged[_review_of(source, one)] |= not LISTS["evaluative"].isdisjoint(words(one.text))
    short = source.words <= 200 * len(judged)
    personal = {
        _review_of(source, one) for one in source.sentences if PERSONAL.search(one.text) and '"' not in one.text
    }
    likely = len(source.documents) >= FEWEST_REVIEWS or 3 * len(personal) >= len(judged)
    return len(judged) >= FEWEST_REVIEWS and short and sum(judged.values()) >= REVIEWING[likely] * len(judged)


def _is_aspect(word: str) -> bool:
    return bool({"noun", "plural", "unknown"} & set(tags(word))) and word not in _vader().lexicon


def weigh_opinions(
    source: Source, sentences: Sequence[Sentence], budget: int, focus: Mapping[Sentence, float]
) -> tuple[list[Sentence], str]:
    """The summary's sentences, and a note on the balance. An aspect is a noun that several reviews have."""
    scores = {one: _vader().polarity_scores(one.text)["compound"] for one in sentences if one.words >= SHORTEST}
    sides = {one: PRAISE if score > 0 else COMPLAINT for one, score in scores.items() if abs(score) >= MILD}
    reviews: defaultdict[str, set[Hashable]] = defaultdict(set)
    for one in sentences:
        for term in one.terms:
            reviews[term].add(_review_of(source, one))
    total = len(set().union(*reviews.values())) or 1
    weights: dict[Hashable, float] = {term: AGREEMENT * math.log(len(them)) for term, them in reviews.items()}
    candidates = []
    for one, side in sides.items():
        # A verdict on aspects that other reviewers have too speaks for more people than a story.
        aspects = [(term, side) for term, word in one.terms.items() if _is_aspect(word)]
        typical = sum(len(reviews[term]) - 1 for term, _ in aspects) / (total * max(1, len(aspects)))
        worth = focus.get(one, 1) * (ANECDOTE if PERSONAL.search(one.text) else 1) * (FLOOR + typical)
        weights |= {(term, side): math.log(0.2 + len(reviews[term])) for term, side in aspects}
        strengths: dict[Hashable, float] = dict.fromkeys(aspects, worth * abs(scores[one]))
        candidates.append(Candidate(one, worth * abs(scores[one]), strengths | dict.fromkeys(one.terms, worth), side))
    counts = Counter(sides.values())
    chosen = choose(candidates, Objective(weights), budget, counts)
    chosen.sort(key=lambda one: (-counts[sides[one]], sides[one]))
    return chosen, f"The reviews have {counts[PRAISE]:,} sentences of praise and {counts[COMPLAINT]:,} of complaint."
