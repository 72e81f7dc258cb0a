"""Find a clause's subject and verbs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from pragmatics.text.grammar.lexicon import lemma, tags
from pragmatics.text.grammar.phrases import NounPhrase, noun_phrases
from pragmatics.text.grammar.readings import agrees, before_predicate, continues, likeliest
from pragmatics.text.grammar.tokens import Token, Tokens
from pragmatics.text.memo import memoized

ADDRESSEE = NounPhrase(0, 0, Token(0, 0, "you", "you", frozenset({"pronoun", "personal"})), plural=True)


@dataclass(frozen=True)
class Clause:
    """`verb` is the place of the main verb, and `rest` that of its complement."""

    tokens: Tokens
    subject: NounPhrase
    auxiliaries: tuple[str, ...]
    verb: int
    rest: int
    base: str
    inverted: bool = False
    infinitive: bool = False  # only wanted, tried or planned: "I want to stop"

    @property
    def imperative(self) -> bool:
        return self.subject is ADDRESSEE

    @property
    def adverbs(self) -> list[str]:
        start = self.subject.start - 1 if self.inverted else self.subject.end
        start = self.verb - 2 if self.imperative else start
        return [token.word for token in self.tokens.between(start, self.rest) if token.isa("adverb")]

    @property
    def negated(self) -> bool:
        return not {"not", "never"}.isdisjoint(self.adverbs)

    @property
    def finite(self) -> str:
        return self.auxiliaries[0] if self.auxiliaries else self.tokens[self.verb].word

    @property
    def past(self) -> bool:
        return not self.imperative and ("past" in tags(self.finite) or self.finite in ("was", "were"))

    @property
    def happened(self) -> bool:
        return not self.infinitive and (self.past or bool(self.auxiliaries and "have" in tags(self.finite)))

    @property
    def passive(self) -> bool:
        copula = bool(self.auxiliaries) and ("be" in tags(self.auxiliaries[-1]) or lemma(self.auxiliaries[-1]) == "be")
        return copula and not self.infinitive and not self.tokens[self.verb].isa("gerund")


def statement_at(tokens: Tokens, start: int) -> Clause | None:
    """A subject and then a verb that agrees with it."""
    readings = []
    for subject in noun_phrases(tokens, start):
        place = _after_adverbs(tokens, subject.end)
        verb = tokens[place]
        present = verb.isa("base" if subject.plural else "third") and not {"nominal", "adjective"} <= verb.tags
        if present or verb.isa("auxiliary", "past"):
            readings.append((subject, place))
    if best := likeliest(tokens, readings):
        return _verb_group(tokens, *best)
    return None


def question_at(tokens: Tokens, start: int) -> Clause | None:
    """An auxiliary and then its subject."""
    auxiliary = tokens[start]
    if not auxiliary.isa("auxiliary"):
        return None
    subjects = noun_phrases(tokens, start + 1 + (tokens[start + 1].word == "not"))
    places = [(subject, _after_adverbs(tokens, subject.end)) for subject in subjects if agrees(auxiliary, subject)]
    if auxiliary.isa("be"):
        best = before_predicate(tokens, places)
        if best and not continues(auxiliary, tokens[best[1]]):
            return Clause(tokens, best[0], (), start, _after_negation(tokens, best[0].end), "be", inverted=True)
    else:
        best = likeliest(tokens, [reading for reading in places if continues(auxiliary, tokens[reading[1]])])
    return replace(_verb_group(tokens, *best, (auxiliary.word,)), inverted=True) if best else None


def command_at(tokens: Tokens, start: int) -> Clause | None:
    negated = tokens.words(start, start + 2) == "do not"
    place = tokens.skip(start + 2, "adverb") if negated else start
    verb, after = tokens[place], tokens[place + 1]
    if not verb.isa("base") or after.isa("nominative", "genitive") or (after.isa("auxiliary") and verb.word != "let"):
        return None
    if verb.isa("auxiliary") and (after.word == "you" or (not negated and question_at(tokens, start))):
        return None
    has_object = after.isa("determiner", "possessive", "object", "pronoun", "wh") or (
        after.isa("number") and not verb.isa("nominal")
    )
    if verb.isa("noun", "adjective") and not (has_object or negated or tokens[start - 1].word == "please"):
        describes = after.word == "of" or (verb.isa("adjective") and after.word in ("with", "to", "for", "about"))
        if verb.isa("nominal") or (describes and not verb.isa("verbal")):
            return None
        statement = statement_at(tokens, start)
        if statement and (statement.auxiliaries or statement.base == "be" or not verb.isa("verbal")):
            return None
    has_to = verb.word == "have" and after.word == "to"
    dropped_subject = has_to or verb.word in ("hope", "thank", "need", "want", "love")
    if dropped_subject or (verb.isa("nominal") and verb.isa("adjective")):
        return None
    return Clause(tokens, ADDRESSEE, (), place, place + 1, verb.word)


@memoized(64)
def clauses(tokens: Tokens) -> tuple[Clause, ...]:
    return tuple(_clauses(tokens))


def _clauses(tokens: Tokens) -> Iterator[Clause]:
    done, opening = 0, True
    for place, token in enumerate(tokens):
        before = tokens[place - 1]
        opening = before.isa("mark") or before.word == "please" or (opening and before.isa("opener", "interjection"))
        linked = before.isa("coordinator", "subordinator", "wh", "reporting") or before.word in ("that", "so")
        counted = tokens.words(place - 3, place - 1) == "how many"
        inverts = token.isa("auxiliary") and (opening or linked or counted or tokens[place + 1].isa("nominative"))
        if tokens.words(place - 1, place + 1) == "how many":
            continue
        if place < done or not (opening or linked or inverts or token.isa("nominative")):
            continue
        if (token.isa("opener") and token.word != "no") or (token.word == "that" and _introduces(tokens, place)):
            continue
        clause = (opening and command_at(tokens, place)) or (inverts and question_at(tokens, place))
        found = clause or statement_at(tokens, place)
        while found:
            yield found
            done = found.rest
            found = _infinitive(found)


def _introduces(tokens: Tokens, that: int) -> bool:
    return tokens[that - 1].isa("reporting") or (
        tokens[that - 1].word == "so" and not tokens[that + 1].isa("auxiliary")
    )


def _infinitive(clause: Clause) -> Clause | None:
    tokens, place = clause.tokens, clause.rest + 1
    if tokens[clause.verb].isa("control") and tokens[clause.rest].word == "to" and not clause.infinitive:
        verb = tokens[place]
        if verb.isa("base") and not verb.isa("nominal"):
            return replace(clause, verb=place, rest=place + 1, base=verb.word, infinitive=True)
    return None


def _verb_group(tokens: Tokens, subject: NounPhrase, place: int, auxiliaries: tuple[str, ...] = ()) -> Clause:
    while len(auxiliaries) < 4 and continues(tokens[place], tokens[following := _after_adverbs(tokens, place + 1)]):
        auxiliaries, place = (*auxiliaries, tokens[place].word), following
    verb = tokens[place]
    if verb.isa("be"):
        return Clause(tokens, subject, auxiliaries, place, _after_negation(tokens, place + 1), "be")
    uninflected = any(tags(auxiliary) & {"do", "modal"} for auxiliary in auxiliaries[-1:])
    return Clause(tokens, subject, auxiliaries, place, place + 1, verb.word if uninflected else lemma(verb.word))


def _after_adverbs(tokens: Tokens, place: int) -> int:
    return tokens.skip(place + (tokens.words(place, place + 2) == "no longer"), "adverb")


def _after_negation(tokens: Tokens, place: int) -> int:
    if tokens.words(place, place + 2) == "no longer":
        return place + 2
    return next((at for at in (place, place + 1) if tokens[at].word not in ("not", "never", "still")), place + 2)
