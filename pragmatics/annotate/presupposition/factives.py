"""Factives, which treat their complement as settled: "know", "regret", "be glad"."""

from pragmatics.annotate.presupposition.wording import Found, forms, is_elliptical, restated, subject, triggers
from pragmatics.text.grammar.clauses import Clause, statement_at
from pragmatics.text.grammar.lexicon import lemma, tags
from pragmatics.text.grammar.phrases import clause_end


def factive(clause: Clause) -> Found | None:
    tokens, trigger = clause.tokens, clause.verb
    if clause.base == "be":
        trigger = tokens.skip(clause.rest, "adverb")
    word = tokens[trigger].word
    verbal = clause.base in triggers("factive_verbs") and not clause.passive
    found_out = clause.base == "find" and tokens[trigger + 1].word == "out"
    if not (verbal or found_out or word in triggers("factive_adjectives")):
        return None
    place = trigger + 1 + found_out
    if clause.base == "regret" and tokens[place].isa("gerund"):
        return _regretted(clause)
    marked = tokens[place].word == "that" and statement_at(tokens, place + 1) is not None
    fact = statement_at(tokens, place + marked)
    if not fact or is_elliptical(fact) or not (marked or _is_plainly_a_clause(fact)):
        return None
    speaker = clause.subject.head.word
    # "I don't know that it is" doubts it, and "you know it's late" only keeps the floor.
    doubts = speaker == "i" and clause.negated and not clause.past and clause.base in ("know", "remember")
    filler = speaker == "you" and word == "know" and not clause.auxiliaries and not marked
    if doubts or filler or (clause.infinitive and clause.base == "know"):
        return None
    return Found(trigger, trigger + found_out, "factive", restated(fact))


def _is_plainly_a_clause(fact: Clause) -> bool:
    verb = fact.tokens[fact.verb]
    definite = fact.tokens[fact.subject.start].isa("possessive", "name")
    sure = verb.isa("past", "third") and definite and not verb.isa("noun", "adjective")
    return fact.subject.head.isa("personal") or bool(fact.auxiliaries) or verb.isa("auxiliary") or sure


def _regretted(clause: Clause) -> Found | None:
    tokens, verb = clause.tokens, forms(lemma(clause.tokens[clause.rest].word))
    if not verb or verb.base in ("be", "have") or "modal" in tags(clause.finite):
        return None
    rest = tokens.text(clause.rest + 1, clause_end(tokens, clause.rest + 1))
    return Found(clause.verb, clause.verb, "factive", f"{subject(clause)} {verb.past} {rest}")
