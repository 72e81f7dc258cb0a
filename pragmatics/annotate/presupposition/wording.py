"""Turn the parts of a clause back into a sentence."""

from typing import NamedTuple

from pragmatics.text.data_files import word_list
from pragmatics.text.grammar.clauses import Clause
from pragmatics.text.grammar.lexicon import Verb, conjugate, dictionary, tags
from pragmatics.text.grammar.phrases import clause_end, starts_time
from pragmatics.text.grammar.tokens import Tokens

LONGEST = 28  # words: beyond this the clause has usually run into the next one


class Found(NamedTuple):
    """`first` and `last` are the places of the trigger's tokens."""

    first: int
    last: int
    kind: str
    statement: str


def triggers(key: str) -> frozenset[str]:
    return word_list(__file__, "triggers", key)


def forms(base: str) -> Verb | None:
    return conjugate(base) if base in dictionary().verbs else None


def subject(clause: Clause) -> str:
    return "you" if clause.imperative else clause.tokens.text(clause.subject.start, clause.subject.end)


def has(clause: Clause) -> str:
    return "have" if clause.subject.plural else "has"


def was(clause: Clause) -> str:
    return "were" if clause.subject.plural and clause.subject.head.word != "i" else "was"


def is_particular(clause: Clause) -> bool:
    """False of "nobody" and of the "you" of "how do you…", of whom nothing is taken for granted."""
    first, asks = clause.tokens[clause.subject.start], clause.tokens[clause.subject.start - 2]
    generic = clause.inverted and asks.word == "how" and not clause.past and first.word not in ("i", "we", "my", "our")
    return clause.imperative or not (generic or first.word in ("no", "nobody", "nothing", "anyone"))


def is_elliptical(clause: Clause) -> bool:
    """As "I can't" is, whose verb is left to be understood."""
    tokens = clause.tokens
    return tokens[clause.verb].isa("auxiliary") and tokens[tokens.skip(clause.rest, "adverb")].isa("mark")


def timeless(tokens: Tokens, start: int) -> str:
    """What follows a verb, less the words that say when or why, which belong to the trigger."""
    end = clause_end(tokens, start)
    for place in range(start, end):
        if starts_time(tokens, place) or (place > start and tokens[place].word in ("for", "instead", "as", "due")):
            return tokens.text(start, place)
    return tokens.text(start, end)


def restated(clause: Clause) -> str:
    """The whole clause in the order of a statement: "did Rome fall" becomes "Rome fell"."""
    tokens = clause.tokens
    end = clause_end(tokens, clause.rest, whole=True)
    if not clause.inverted:
        return tokens.text(clause.subject.start, end)
    fronted = ["not"] if tokens[clause.subject.start - 1].word == "not" else []
    verb = forms(clause.base)
    if "do" in tags(clause.finite) and "not" not in clause.adverbs and verb and len(clause.auxiliaries) == 1:
        inflected = {"do": verb.base, "does": verb.third, "did": verb.past}[clause.finite]
        adverbs = tokens.text(clause.subject.end, clause.verb)
        return f"{subject(clause)} {adverbs} {inflected} {tokens.text(clause.rest, end)}"
    return " ".join([subject(clause), clause.finite, *fronted, tokens.text(clause.subject.end, end)])


def finished(statement: str) -> str | None:
    """With its capital and full stop, or None if it is plainly not a sentence."""
    words = f"{statement} ".replace(" can not ", " cannot ").split()
    if not 2 <= len(words) <= LONGEST:
        return None
    first = words[0] if words[0][1:] != words[0][1:].lower() else words[0][0].upper() + words[0][1:]
    return " ".join([first, *words[1:]]) + "."
