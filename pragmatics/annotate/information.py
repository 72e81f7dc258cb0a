"""Information structure: which of a turn's words are given and which are new, what it is about, and its point.

The focus of an answer fills the gap that the question left. That of an open question is its wh-word,
and that of any other sentence is its last new phrase.
"""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from pragmatics.results import Information, Span
from pragmatics.text.dates import MONTHS
from pragmatics.text.grammar.tokens import Token, tokenize
from pragmatics.text.vocabulary import NUMBERS, stem, stems

MOST_SENTENCES = 40  # that are marked
FRAGMENT = 5  # tokens
JOINERS = ("of", "and", "or", "to", "the", "'s", "-", "–", "%")  # within one phrase
FITS, NAMED = 20, 3  # the distance, in tokens, that is worth being of the right kind, or a name. Set on SQuAD.
NAME = re.compile(r"\b[A-Z][\w’'-]*(?:\.? (?:(?:of|de|la|van|von|the) )*[A-Z][\w’'-]*)*")
ASKS = {
    "date": re.compile(
        r"(?i)^when\b|\bwhen\W*$|\bwhen (?:did|was|were|is|does|do|will)\b"
        r"|\b(?:what|which) (?:year|date|century|decade|month|day)"
    ),
    "number": re.compile(r"(?i)\bhow (?:many|much|long|old|far|tall|high|large|big)\b|\bwhat (?:percent|number)"),
    "name": re.compile(
        r"(?i)^(?:who|where)|\b(?:who(?:m|se)|(?:who|where)\W*$|name[ds]?|called|country|city|company|group)"
    ),
}


@dataclass(frozen=True)
class _Phrase:
    span: Span
    tokens: Sequence[Token]
    distance: int  # in tokens, from the nearest given word


def find_information(sentences: Sequence[Span], before: str, question: str = "") -> tuple[Information, ...]:
    """A word is given if it was said `before`, or in an earlier sentence. Only one sentence answers the `question`."""
    known, asked, found = set(stems(before)), stems(question), []
    sentences = sentences[:MOST_SENTENCES]
    answer = answering(sentences, question) if asked else None
    for place, sentence in enumerate(sentences):
        tokens = list(tokenize(sentence.text))
        given, new = _phrases(sentence, tokens, known)
        focus = (new or given)[-1].span if new or (given and place == answer) else None
        if place == answer and (fillers := _phrases(sentence, tokens, asked)[1]):
            focus = _filler(sentence, fillers, question)
        if is_open := bool(tokens and tokens[0].isa("wh") and not sentence.text.endswith((".", "!"))):
            focus = _span(sentence, tokens[:1])
        verb = next((one.start for one in tokens[1:] if _is_verb(one)), 0) + sentence.start
        subjects = (one.span for one in (*given, *new) if is_open or (one.span.end <= verb and one.span != focus))
        pronoun = (_span(sentence, [one]) for one in tokens[:1] if one.isa("pronoun") and not is_open)
        topic = next(pronoun, None) or next(subjects, None) or next((one.span for one in given), None)
        found.append(Information(topic, focus, *(tuple(one.span for one in side) for side in (given, new))))
        known |= stems(sentence.text)
    return tuple(found)


def answering(sentences: Sequence[Span], question: str) -> int:
    """The place of the first sentence that takes up the most of the question's words, unless a fragment opens."""
    first = tokenize(sentences[0].text if sentences else "")
    if 0 < len(first) <= FRAGMENT and first[-1].word != "!" and not any(map(_is_verb, first)):
        return 0
    shared = [len(stems(one.text) & stems(question)) for one in sentences]
    return shared.index(max(shared)) if shared else 0


def _is_verb(token: Token) -> bool:
    return token.isa("be", "auxiliary", "modal") or (token.isa("past", "present") and not token.isa("noun", "name"))


def _is_number(token: Token) -> bool:
    return any(map(str.isdigit, token.word)) or token.word in (*NUMBERS, "hundred", "thousand", "million", "billion")


def _span(sentence: Span, tokens: Sequence[Token]) -> Span:
    start, end = tokens[0].start, tokens[-1].end
    return Span(sentence.start + start, sentence.start + end, sentence.text[start:end])


def _phrases(sentence: Span, tokens: Sequence[Token], known: set[str]) -> tuple[list[_Phrase], list[_Phrase]]:
    """Runs of given words, and runs of new ones. A verb, a mark or a function word ends a run, unless it joins two."""

    def status(token: Token) -> bool | None:
        is_word = _is_number(token) or (stems(token.word) and not token.isa("closed"))
        is_given = bool(is_word) and (stems(token.word) or {stem(token.word)}) <= known
        return None if not is_word or (_is_verb(token) and not is_given) else is_given

    statuses = list(map(status, tokens))
    for place in range(1, len(tokens) - 1):
        after = place + 1 + (tokens[place + 1].word == "the" and place + 2 < len(tokens))
        if tokens[place].word in JOINERS and statuses[place - 1] == statuses[after]:
            statuses[place] = statuses[after]
    anchors = [place for place, one in enumerate(statuses) if one] or [len(tokens)]
    sides: dict[bool | None, list[_Phrase]] = {True: [], False: [], None: []}
    for kind, run in groupby(range(len(tokens)), statuses.__getitem__):
        first, *_, last = (places := list(run)) * 2
        after = bisect(anchors, first)
        distance = min(max(first - anchor, anchor - last) for anchor in anchors[max(0, after - 1) : after + 1])
        sides[kind].append(_Phrase(_span(sentence, own := [tokens[place] for place in places]), own, distance))
    return sides[True], sides[False]


def _filler(sentence: Span, phrases: Sequence[_Phrase], question: str) -> Span:
    """The nearest to the question's words, of those of the kind that it asks for."""
    wanted = next((kind for kind, pattern in ASKS.items() if pattern.search(question)), "")
    kinds: dict[str, Callable[[Token], bool]] = {
        "date": lambda token: token.word in MONTHS or bool(re.search(r"\d{3}|\dth|centur", token.word)),
        "number": lambda token: _is_number(token) and not re.fullmatch(r"(?:1[5-9]|20)\d\d", token.word),
        "name": lambda token: token.isa("name"),
    }
    fits = kinds.get(wanted, lambda token: token.isa("noun", "name", "plural", "unknown"))

    def worth(phrase: _Phrase) -> int:
        is_named = any(token.isa("name") for token in phrase.tokens)
        return FITS * any(map(fits, phrase.tokens)) + NAMED * is_named + min(3, len(phrase.tokens)) - phrase.distance

    best = max(phrases, key=worth)
    own = [one for one in best.tokens if fits(one) or _is_number(one)]
    if own and wanted in ("date", "number"):
        return _span(sentence, own)
    # A name is taken whole, though a part of it may be given.
    starts = [one.start for one in best.tokens if one.isa("name")]
    names = [one for one in NAME.finditer(sentence.text) if any(one.start() <= start < one.end() for start in starts)]
    if not names or (wanted != "name" and 2 * len(starts) < len(best.tokens)):
        return best.span
    start, end = names[0].start(), names[-1].end()
    return Span(sentence.start + start, sentence.start + end, sentence.text[start:end])
