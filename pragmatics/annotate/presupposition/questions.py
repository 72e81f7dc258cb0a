"""A wh-question takes for granted all but the part that it asks for."""

from pragmatics.annotate.presupposition.wording import Found, is_elliptical, restated, triggers
from pragmatics.text.grammar.clauses import Clause
from pragmatics.text.grammar.lexicon import tags
from pragmatics.text.grammar.phrases import clause_end
from pragmatics.text.grammar.tokens import Tokens

KIND = "wh-question"


def adverbial(clause: Clause) -> Found | None:
    """Why, when, where and how."""
    tokens = clause.tokens
    if not clause.inverted:
        start = clause.subject.start
        if tokens.words(start - 2, start) == "how come" and not clause.infinitive:
            return Found(start - 2, start - 1, KIND, restated(clause))
        when = clause.past and tokens.words(start - 2, start) in ("me when", "know when")
        asks = (
            (when or tokens[start - 1].word == "why") and not clause.infinitive and "modal" not in tags(clause.finite)
        )
        return Found(start - 1, start - 1, KIND, restated(clause)) if asks and not is_elliptical(clause) else None
    place = _wh_place(clause)
    word, person = tokens[place].word, clause.subject.head.word
    if clause.infinitive or not _opens(tokens, place) or _is_bridge(clause):
        return None
    if word == "why":
        suggestion = clause.negated and clause.finite == "do" and person in ("i", "you", "we")
        hypothetical = "modal" in tags(clause.finite) and clause.finite not in ("can", "will")
        if (
            suggestion
            or hypothetical
            or is_elliptical(clause)
            or tokens.words(clause.subject.start, clause.rest + 1) == "it that"
        ):
            return None
        return Found(place, place, KIND, restated(clause))
    if word not in ("when", "where", "how") or clause.negated or clause.base == "be":
        return None
    if "modal" in tags(clause.finite) or (word == "how" and clause.base in triggers("manner_verbs")):
        return None
    generic = person in ("i", "you", "we", "one", "they") or tokens[clause.subject.start].word in ("someone", "people")
    if not clause.past and (word == "when" or (generic and (word == "how" or person != "you"))):
        return None
    statement = restated(clause)
    stranded = statement.endswith((" from", " to"))
    if word == "where" and (stranded or clause_end(tokens, clause.rest, whole=True) <= clause.rest + 1):
        statement += " somewhere"
    elif word == "where" and clause.base in ("put", "go", "leave", "place", "keep", "locate", "live", "come"):
        return None
    return Found(place, place, KIND, statement)


def missing_object(clause: Clause) -> Found | None:
    """Only where the gap is sure to be at the end: "What did she buy?", "How many legs does it have?"."""
    tokens = clause.tokens
    if not clause.inverted or clause.infinitive or clause.negated or "do" not in tags(clause.finite):
        return None
    place, end = _wh_place(clause), clause_end(tokens, clause.rest, whole=True)
    if _is_bridge(clause) or end > clause.rest + (tokens[clause.rest].word in ("to", "with", "about", "for", "at")):
        return None
    if tokens.words(place - 2, place) == "how many" and tokens[place].isa("plural") and clause.base == "have":
        if clause.subject.head.word in ("i", "you", "we"):
            return None
        return Found(place - 2, place - 1, KIND, f"{restated(clause)} {tokens[place].text}")
    gap = {"what": "something", "who": "someone", "whom": "someone"}.get(tokens[place].word)
    if gap and clause.past and _opens(tokens, place):
        return Found(place, place, KIND, f"{restated(clause)} {gap}")
    return None


def missing_subject(tokens: Tokens, place: int) -> Found | None:
    word, verb = tokens[place].word, tokens[place + 1]
    if word not in ("who", "what") or not verb.isa("past") or verb.isa("auxiliary") or not _opens(tokens, place):
        return None
    end = clause_end(tokens, place + 2, whole=True)
    relative = word == "who" and tokens[place - 1].word in (",", "(", "and")
    finite = any(token.isa("auxiliary") for token in tokens.between(place + 2, end))
    if relative or finite or verb.word in ("knew", "said") or (word == "what" and verb.isa("noun", "adjective")):
        return None
    return Found(place, place, KIND, f"{'someone' if word == 'who' else 'something'} {tokens.text(place + 1, end)}")


def _wh_place(clause: Clause) -> int:
    return clause.subject.start - 2 - (clause.tokens[clause.subject.start - 1].word == "not")


def _opens(tokens: Tokens, place: int) -> bool:
    return tokens[place].word == "why" or tokens[place - 1].isa("mark", "opener", "interjection")


def _is_bridge(clause: Clause) -> bool:
    return clause.base in triggers("bridges") and clause.subject.head.word == "you"
