"""What a speaker takes for granted, put as a sentence that they could have said."""

from collections.abc import Iterator, Sequence

from pragmatics.annotate.presupposition import change, questions
from pragmatics.annotate.presupposition.factives import factive
from pragmatics.annotate.presupposition.possessives import possessive
from pragmatics.annotate.presupposition.wording import Found, finished
from pragmatics.results import Presupposition, Span
from pragmatics.text.grammar.clauses import clauses
from pragmatics.text.grammar.phrases import runs_on
from pragmatics.text.grammar.tokens import Tokens, tokenize

__all__ = ["find_presuppositions"]

CLAUSE_RULES = (
    change.aspectual,
    change.persisting,
    change.iterative,
    change.reversative,
    questions.adverbial,
    questions.missing_object,
)
WORD_RULES = (possessive, questions.missing_subject)


def find_presuppositions(sentences: Sequence[Span]) -> tuple[Presupposition, ...]:
    """In the order of their triggers, each statement once."""
    stated: dict[str, Presupposition] = {}
    for sentence in sentences:
        tokens = tokenize(sentence.text)
        for found in sorted(_triggered(tokens)):
            if statement := finished(found.statement):
                start, end = tokens[found.first].start, tokens[found.last].end
                trigger = sentence.text[start:end]
                stated.setdefault(
                    statement,
                    Presupposition(sentence.start + start, sentence.start + end, trigger, found.kind, statement),
                )
    return tuple(stated.values())


def _triggered(tokens: Tokens) -> Iterator[Found]:
    for clause in clauses(tokens):
        if fact := factive(clause):
            yield fact
        if not runs_on(tokens, clause.rest):
            yield from filter(None, (rule(clause) for rule in CLAUSE_RULES))
    for place in range(len(tokens)):
        yield from filter(None, (rule(tokens, place) for rule in WORD_RULES))
