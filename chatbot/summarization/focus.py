"""Narrow a text to what a query asks about, or to what an older text does not say."""

import heapq
import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from chatbot.backends.annotator import Annotator
from chatbot.summarization.source import LISTS, Sentence, terms_of
from pragmatics.grounding.retriever import Retriever
from pragmatics.text.vocabulary import share_in

FEW = 400  # sentences. So few are also compared with a query by meaning, which takes about 10 ms each.
UNRELATED, RELATED = 0.2, 0.6  # cosines
NEIGHBOURS, SPOKEN_NEIGHBOURS = 1, 12  # on each side, that share in a match: talk stays on a subject without naming it
FAINT = 0.1  # of the best match
TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|[^\w\s.,;:!?\"'“”‘’()*_`|–—-]")
RAREST, EDIT_WORDS, ENTAILED = 4, 4, 0.9
MOST_REWORDED = 300  # sentences that the entailment model is asked about, at 0.1 s each. Any more count as new.


def about(sentences: Sequence[Sentence], query: str, reader: Annotator) -> dict[Sentence, float]:
    """The sentences that bear on a query, each with how much, up to 1."""
    wanted = {term for term, word in terms_of(query).items() if word not in LISTS["asking"]}
    if not wanted:
        return dict.fromkeys(sentences, 1.0)
    texts = [one.quoted for one in sentences]
    scores = Retriever(texts, map(terms_of, texts)).scores(wanted)
    matches = [scores.get(place, 0) for place in range(len(sentences))]
    if len(sentences) <= FEW:
        cosines = reader.similarity(query, [one.text for one in sentences])
        meant = (max(0, cosine - UNRELATED) / (RELATED - UNRELATED) for cosine in cosines)
        matches = [match + meaning for match, meaning in zip(matches, meant, strict=True)]
    spread = []
    for place, one in enumerate(sentences):
        reach = SPOKEN_NEIGHBOURS if one.speaker else NEIGHBOURS
        near = matches[max(0, place - reach) : place + reach + 1]
        spread.append(matches[place] + (4 if one.speaker else 0.25) * sum(near) / len(near))
    best = max(spread, default=0)
    return {one: score / best for one, score in zip(sentences, spread, strict=True) if score > FAINT * best}


def new_since(sentences: Sequence[Sentence], old: Sequence[Sentence], reader: Annotator) -> list[Sentence]:
    """A sentence with a word or two changed is new, as with "must" for "may". One that was reworded is not."""
    same, index = {_spelt(one) for one in old}, Retriever([one.text for one in old], (one.terms for one in old))
    new = [one for one in sentences if _spelt(one) not in same]
    reworded: dict[Sentence, Sentence] = {}
    for one in new:
        known = index.known(one.terms)
        scores = index.scores(sorted(known, key=known.__getitem__)[:RAREST])
        for place in heapq.nlargest(1, scores, key=scores.__getitem__):
            if len(reworded) < MOST_REWORDED and _may_restate(one, old[place]):
                reworded[one] = old[place]
    verdicts = reader.infer([(before.text, one.text) for one, before in reworded.items()])
    restated = {one for one, verdict in zip(reworded, verdicts, strict=True) if verdict["entailment"] >= ENTAILED}
    return [one for one in new if one not in restated]


def _spelt(sentence: Sentence) -> tuple[str, ...]:
    return tuple(TOKEN.findall(sentence.text.casefold()))


def _may_restate(new: Sentence, old: Sentence) -> bool:
    ours, theirs = _spelt(new), _spelt(old)
    if any(not token.isalpha() for token in set(ours) - set(theirs)):  # a number or a symbol
        return False
    changes = [change for change in SequenceMatcher(None, theirs, ours).get_opcodes() if change[0] != "equal"]
    is_trimmed = all(kind == "delete" and (start == 0 or end == len(theirs)) for kind, start, end, *_ in changes)
    changed = sum(max(end - start, last - first) for _, start, end, first, last in changes)
    return is_trimmed or (changed > EDIT_WORDS and share_in(set(new.terms), set(old.terms)) >= 0.5)
