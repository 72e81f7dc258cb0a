"""Scalar implicatures: a speaker who could have used the stronger word, and did not, suggests that it is untrue."""

import re
from collections.abc import Iterator, Sequence

from pragmatics.annotate.form import sentence_form
from pragmatics.results import Form, Scalar, Span
from pragmatics.text.data_files import table
from pragmatics.text.grammar.clauses import statement_at
from pragmatics.text.grammar.phrases import REACH, bare_phrase
from pragmatics.text.grammar.tokens import Tokens, tokenize

# Under these, the stronger word would not make a stronger claim, or nothing is claimed at all.
SUSPENDS = re.compile(r"\b(?:not|never|no|nobody|if|unless|whether|whenever|want|need|wish|please|would like|least)\b")


def find_scalars(sentences: Sequence[Span]) -> tuple[Scalar, ...]:
    return tuple(
        scalar
        for place, sentence in enumerate(sentences)
        for scalar in _scalars(sentence, sentences[place + 1].text if place + 1 < len(sentences) else "")
    )


def _scalars(sentence: Span, following: str) -> Iterator[Scalar]:
    tokens = tokenize(sentence.text)
    weak = [(place, suggests) for place in range(len(tokens)) if (suggests := _suggestion(tokens, place))]
    if not weak or sentence_form(sentence.text) is not Form.DECLARATIVE:
        return
    correction = re.match(r"(?i)(?:in fact|actually|well|no|indeed|or rather)\b", following)
    afterwards = [token.word for token in tokenize(following).between(0, REACH)] if correction else []
    for place, suggests in weak:
        own_clause = re.split(r"[,;]| but ", tokens.words(place - REACH, place))[-1]
        later = tokens.words(place + 1, place + REACH).replace(f"but {suggests}", "").replace(f", {suggests}", "")
        stronger = table(__file__, "scalars")["stronger"][suggests.split()[-1]].split()
        cancelled = any(word in stronger for word in [*later.split(), *afterwards])
        if not cancelled and not SUSPENDS.search(own_clause):
            start, end = tokens[place].start, tokens[place + (tokens[place].word == "tried")].end
            yield Scalar(sentence.start + start, sentence.start + end, sentence.text[start:end], suggests)


def _suggestion(tokens: Tokens, place: int) -> str | None:
    scales: dict[str, dict[str, str]] = table(__file__, "scalars")
    word, before, after = tokens[place].word, tokens[place - 1], tokens[place + 1]
    if word in scales["quantifiers"]:
        return scales["quantifiers"][word] if _names_a_share(tokens, place) else None
    if word in scales["adverbs"]:
        return (
            None
            if before.word in ("how", "as", "so", "too", "more", "less", "most", "should")
            else scales["adverbs"][word]
        )
    if word in scales["adjectives"]:
        copula = before.isa("be") or before.word in ("seems", "feels", "looks")
        consent = word in ("ok", "okay", "acceptable") and tokens[place - 2].isa("pronoun") and before.word != "was"
        ends = after.isa("mark", "coordinator", "time") or after.word in ("that", "outside")
        return (
            scales["adjectives"][word]
            if copula and ends and not consent and not tokens[place - 2].word.endswith("thing")
            else None
        )
    if (
        word in ("might", "may")
        and not before.isa("preposition")
        and before.word != "the"
        and tokens[tokens.skip(place + 1, "adverb")].isa("base")
    ):
        permission = word == "may" and before.word in ("you", "i", "we") and after.word not in ("be", "have")
        return None if permission or after.word in ("want", "like", "wish") else "not certainly"
    if word == "tried" and after.word == "to":
        return "not successfully"
    return "not both" if word == "or" and _names_two_options(tokens, place) else None


def _names_a_share(tokens: Tokens, place: int) -> bool:
    """ "Some of them" and "some tests failed" compare a part with a whole; "I bought some milk" does not."""
    before, after = tokens[place - 1], tokens[place + 1]
    if before.isa("determiner", "possessive") or before.word in ("so", "too", "how", "as", "at"):
        return False
    if after.word == "of":
        return tokens.words(place + 2, place + 4) not in ("the most", "the best") and tokens[place + 2].word != "all"
    if tokens[place].word == "several" or not before.isa("mark", "opener", "reporting", "subordinator", "pronoun"):
        return False
    phrase = bare_phrase(tokens, place)
    clause = statement_at(tokens, place)
    scene = clause and tokens[clause.verb].isa("gerund")  # "some friends are coming" only introduces them
    return after.isa("auxiliary") or bool(phrase and phrase.plural and clause and not scene)


def _names_two_options(tokens: Tokens, place: int) -> bool:
    before, after = tokens[place - 1], tokens[place + 1]
    if before.isa("number", "mark") or after.isa("number", "adverb", "pronoun") or after.word in ("less", "more"):
        return False
    earlier = {token.word for token in tokens.between(place - 10, place)}
    if earlier & {"any", "without", "such", "like", "every", "all", "for", ","}:
        return False
    return (
        "either" in earlier
        or after.word == "the"
        or bool(earlier & {"can", "may", "will"} and earlier & {"i", "you", "we"})
    )
