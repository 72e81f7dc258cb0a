"""Triggers that tell how things stood before: "stop", "still", "again", "untie"."""

from pragmatics.annotate.presupposition.wording import (
    Found,
    forms,
    has,
    is_particular,
    subject,
    timeless,
    triggers,
    was,
)
from pragmatics.text.grammar.clauses import Clause
from pragmatics.text.grammar.lexicon import lemma, tags
from pragmatics.text.grammar.phrases import bare_phrase, clause_end

CHANGE = "change of state"


def aspectual(clause: Clause) -> Found | None:
    tokens, base, place, last = clause.tokens, clause.base, clause.rest, clause.verb
    if base in ("give", "keep", "carry") and tokens[place].word == ("up" if base == "give" else "on"):
        base, place, last = "stop" if base == "give" else "keep", place + 1, place
    if tokens[place].word == "to" and tokens[place + 1].isa("base") and base in ("start", "begin", "continue", "cease"):
        verb, place = forms(tokens[place + 1].word), place + 1
    elif tokens[place].isa("gerund") and tokens[place].word not in triggers("not_gerunds"):
        verb = forms(lemma(tokens[place].word))
    else:
        return None
    if not verb or clause.passive or not is_particular(clause):
        return None
    who, rest = subject(clause), timeless(tokens, place + 1)
    passing = "weather" in tags(verb.base) or base == "finish"
    if base in triggers("ceasing") and clause.happened:
        said = f"{who} {was(clause)} {verb.gerund} {rest}" if passing else f"{who} used to {verb.base} {rest}"
    elif base in triggers("ceasing") or base in triggers("continuing"):
        said = f"{who} {'had' if clause.happened and clause.past else has(clause)} been {verb.gerund} {rest}"
    elif base in triggers("starting") and clause.happened:
        denied = f"did not {verb.base}" if verb.base in triggers("stative") else f"{was(clause)} not {verb.gerund}"
        said = f"{who} {denied} {rest} before"
    elif base in triggers("starting") and (clause.infinitive or clause.inverted):
        said = f"{who} {has(clause)} not been {verb.gerund} {rest}"
    else:
        return None
    return Found(clause.verb, last, CHANGE, said)


def persisting(clause: Clause) -> Found | None:
    """ "Still", "no longer" and "not… anymore"."""
    tokens, verb = clause.tokens, forms(clause.base)
    if not verb or clause.infinitive or clause.imperative or not is_particular(clause):
        return None
    places = range(clause.subject.end, clause_end(tokens, clause.rest))
    at = next((at for at in places if tokens[at].word in ("still", "longer", "anymore")), None)
    finite = tags(clause.finite)
    if at is None or ("modal" in finite and clause.finite != "can") or (clause.auxiliaries and "have" in finite):
        return None
    who, rest, word = subject(clause), timeless(tokens, clause.rest), tokens[at].word
    copular = clause.base == "be" or (bool(clause.auxiliaries) and "be" in finite)
    main = "" if clause.base == "be" else tokens[clause.verb].word
    concedes = tokens[clause.verb].isa("reporting")  # "I still think" means "all the same"
    if word == "still" and at < clause.rest and not (clause.past or concedes) and (main or rest):
        no = "not" if clause.negated and not clause.inverted else ""
        if copular:
            said = f"{was(clause)} {no} {main}"
        elif clause.finite == "can":
            said = f"could {no} {verb.base}"
        else:
            said = f"did not {verb.base}" if no else verb.past
        return Found(at, at, CHANGE, f"{who} {said} {rest} before")
    if (word == "anymore" and clause.negated) or (tokens.words(at - 1, at + 1) == "no longer" and at < clause.rest):
        stative = copular and not tokens[clause.verb].isa("gerund")
        said = f"be {main}" if stative else f"be able to {verb.base}" if clause.finite == "can" else verb.base
        return Found(at - (word == "longer"), at, CHANGE, f"{who} used to {said} {rest}")
    return None


def iterative(clause: Clause) -> Found | None:
    tokens, verb = clause.tokens, forms(clause.base)
    at = next((at for at in range(clause.rest, clause_end(tokens, clause.rest)) if tokens[at].word == "again"), None)
    if at is None or not verb or not is_particular(clause) or tokens[at + 1].word == "and":
        return None
    between = tokens.between(clause.rest, at)
    # With a second verb in between, "again" may belong to either. In a wh-question it only asks for a reminder.
    nested = any(token.isa("auxiliary", "gerund", "verbal") or token.word in ("to", "and") for token in between)
    reminder = clause.inverted and tokens[clause.subject.start - 2].isa("wh")
    failing = clause.negated and clause.auxiliaries and "be" in tags(clause.finite)  # "it is not working again"
    if nested or reminder or failing or clause.base in ("thank", "let") or (clause.base == "be" and not between):
        return None
    have = "had" if clause.past and not clause.infinitive else has(clause)
    rest = timeless(tokens, clause.rest).removesuffix("once").removesuffix("all over")
    done = f"been {verb.participle}" if clause.passive else verb.participle
    return Found(at, at, "iterative", f"{subject(clause)} {have} {done} {rest} before")


def reversative(clause: Clause) -> Found | None:
    tokens, verb = clause.tokens, forms(clause.base.removeprefix("un"))
    thing = bare_phrase(tokens, clause.rest)
    if clause.base not in triggers("reversatives") or not verb or not thing or not thing.head.isa("noun"):
        return None
    copula = ("were" if thing.plural else "was") if clause.happened else ("are" if thing.plural else "is")
    said = f"{tokens.text(thing.start, thing.end)} {copula} {verb.participle}"
    definite = tokens[thing.start].isa("possessive") or tokens[thing.start].word in ("the", "this", "these")
    return Found(clause.verb, clause.verb, "reversative", said) if definite and tokens[thing.end].word != "of" else None
