"""Triggers that treat a whole clause as settled: "regret", "manage", "after", "it was John who"."""

from pragmatics.annotate.presupposition.wording import (
    Found,
    forms,
    is_elliptical,
    is_particular,
    restated,
    subject,
    timeless,
    triggers,
    was,
)
from pragmatics.text.grammar.clauses import Clause, statement_at
from pragmatics.text.grammar.lexicon import lemma
from pragmatics.text.grammar.phrases import clause_end, noun_phrases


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
    if clause.base == "regret" and tokens[tokens.skip(place, "adverb")].isa("gerund"):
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
    tokens = clause.tokens
    place = tokens.skip(clause.rest, "adverb")
    negated = any(token.word in ("not", "never") for token in tokens.between(clause.rest, place))
    place += tokens[place].word == "having" and tokens[place + 1].isa("participle")
    verb = forms(lemma(tokens[place].word))
    if not verb or "will" in clause.auxiliaries or not (clause.happened or clause.finite.startswith(("regret", "do"))):
        return None
    if verb.base == "be":
        did = f"{was(clause)} not" if negated else was(clause)
    else:
        did = f"did not {verb.base}" if negated else verb.past
    rest = tokens.text(place + 1, clause_end(tokens, place + 1))
    return Found(clause.verb, clause.verb, "factive", f"{subject(clause)} {did} {rest}")


def implicative(clause: Clause) -> Found | None:
    tokens = clause.tokens
    if not clause.happened or tokens[clause.rest].word != "to" or not tokens[clause.rest + 1].isa("base"):
        return None
    attitude = {"manage": "tried", "forget": f"{was(clause)} supposed", "remember": f"{was(clause)} supposed"}
    if clause.base not in attitude or not is_particular(clause):
        return None
    action = f"{tokens[clause.rest + 1].word} {timeless(tokens, clause.rest + 2)}"
    return Found(clause.verb, clause.rest, "implicative", f"{subject(clause)} {attitude[clause.base]} to {action}")


def temporal(clause: Clause) -> Found | None:
    tokens, place = clause.tokens, clause.subject.start - 1
    word = tokens[place].word
    if word not in ("before", "after", "since", "while", "when", "until") or clause.inverted or clause.infinitive:
        return None
    imagined = any(token.word in ("would", "if", "could", "imagine") for token in tokens.between(place - 20, place))
    unmarked = not clause.auxiliaries and tokens[clause.verb].isa("base")  # "when I put" may be the present
    if not clause.past or imagined or unmarked or not _is_plainly_a_clause(clause):
        return None
    asks = word == "when" and tokens[place - 1].word in ("me", "know")
    return (
        None if is_elliptical(clause) else Found(place, place, "wh-question" if asks else "temporal", restated(clause))
    )


def cleft(clause: Clause) -> Found | None:
    tokens = clause.tokens
    if clause.subject.head.word != "it" or clause.base != "be":
        return None
    ends = [phrase.end for phrase in noun_phrases(tokens, clause.rest)] + [clause.rest + 1]
    for place in ends:
        link, verb, focus = tokens[place].word, tokens[place + 1], tokens[clause.rest]
        definite = focus.isa("name", "possessive", "object", "personal", "unknown") or focus.word == "the"
        if definite and link in ("who", "that") and verb.isa("past", "third", "be", "modal"):
            if link == "that" and not (verb.isa("past") and not tokens[place - 1].isa("adjective")):
                return None
            person = link == "who" or focus.isa("object", "personal") or tokens[place - 1].isa("relation")
            if verb.word in ("am", "are", "were") or (not person and focus.isa("name", "unknown")):
                return None
            rest = tokens.text(place + 1, clause_end(tokens, place + 2, whole=True))
            first = min(clause.subject.start, clause.verb)
            return Found(first, place, "cleft", f"{'someone' if person else 'something'} {rest}")
    return None
