"""Narrow a text to what a query asks about, or to what an older text does not say."""

import re
from collections.abc import Sequence

from chatbot.policy.reader import Reader
from chatbot.summarization.source import LISTS, Sentence, terms_of
from pragmatics.index import WordIndex

FEW = 400  # sentences. So few are also compared with a query by meaning, which takes about 10 ms each.
UNRELATED, RELATED = 0.2, 0.6  # cosines
NEIGHBOURS, SPOKEN_NEIGHBOURS = 1, 12  # on each side, that share in a match: talk stays on a subject without naming it
FAINT = 0.1  # of the best match
KNOWN = 0.75  # the share of its words that a sentence has in common with an old one, for it to be no news
NEGATION = re.compile(r"(?i)\b(?:not?|never|cannot)\b|n['’]t\b")


def about(sentences: Sequence[Sentence], query: str, reader: Reader) -> dict[Sentence, float]:
    """The sentences that bear on a query, each with how much, up to 1."""
    wanted = {term for term, word in terms_of(query).items() if word not in LISTS["asking"]}
    if not wanted:
        return dict.fromkeys(sentences, 1.0)
    shared = WordIndex([one.quoted for one in sentences]).shared(wanted)
    most = max(shared.values(), default=1)
    matches = [shared[place] / most for place in range(len(sentences))]
    if len(sentences) <= FEW:
        cosines = reader.cosines(query, [one.text for one in sentences])
        meant = (max(0, cosine - UNRELATED) / (RELATED - UNRELATED) for cosine in cosines)
        matches = [match + meaning for match, meaning in zip(matches, meant, strict=True)]
    scores = []
    for place, one in enumerate(sentences):
        reach = SPOKEN_NEIGHBOURS if one.speaker else NEIGHBOURS
        near = matches[max(0, place - reach) : place + reach + 1]
        scores.append(matches[place] + (4 if one.speaker else 0.25) * sum(near) / len(near))
    best = max(scores, default=0)
    return {one: score / best for one, score in zip(sentences, scores, strict=True) if score > FAINT * best}


def new_since(sentences: Sequence[Sentence], old: Sequence[Sentence]) -> list[Sentence]:
    """A sentence whose numbers, names or negation have changed is new, however like an old one it is."""
    same, index = {one.text for one in old}, WordIndex([one.text for one in old])

    def is_known(one: Sentence) -> bool:
        rarest = index.rarest(set(one.terms), 4)
        return any(_says(old[place], one) for place, _ in index.shared(rarest).most_common(5))

    return [one for one in sentences if one.text not in same and not is_known(one)]


def _says(old: Sentence, new: Sentence) -> bool:
    added = [word for term, word in new.terms.items() if term not in old.terms]
    if any(word[0].isdigit() or f" {word.title()}" in new.text for word in added):
        return False
    dropped = old.terms.keys() - new.terms.keys()
    alike = bool(NEGATION.search(old.text)) == bool(NEGATION.search(new.text))
    # One word put for another may be "rose" for "fell".
    return alike and not (added and dropped) and len(added) <= (1 - KNOWN) * len(new.terms)
