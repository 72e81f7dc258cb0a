"""Noun phrases, and where a clause's words run out."""

from dataclasses import dataclass

from pragmatics.text.grammar.tokens import Token, Tokens

REACH = 40  # tokens: no rule looks further, which keeps the time linear
NOUNS = ("noun", "name", "unknown")


@dataclass(frozen=True)
class NounPhrase:
    start: int
    end: int
    head: Token
    plural: bool


def noun_phrases(tokens: Tokens, start: int, depth: int = 2) -> list[NounPhrase]:
    """Every way to read a noun phrase from `start`, the shortest first."""
    first = tokens[start]
    found = []
    if first.isa("pronoun"):
        found.append(NounPhrase(start, start + 1, first, first.word in ("i", "you", "we", "they", "these", "those")))
    place = tokens.skip(start + (tokens.words(start, start + 2) == "so many"), "determiner", "possessive", most=2)
    if place > start and tokens[place].word == "of":
        found += [NounPhrase(start, of.end, of.head, of.plural) for of in noun_phrases(tokens, place + 1, 0)]
    for at in range(place, place + 6):
        token = tokens[at]
        if token.isa(*NOUNS, "number") or (token.isa("gerund") and at == start):
            plural = token.isa("plural") or (
                token.isa("unknown") and token.word.endswith("s") and token.word[-2:-1] not in "uis"
            )
            found.append(NounPhrase(start, at + 1, token, plural))
            if token.isa("plural") and not token.isa("name") and not tokens[at + 1].isa("genitive"):
                break
        elif not (token.isa("adjective", "genitive") or (at == place and token.isa("participle", "gerund"))):
            break
    if depth and found and not found[-1].head.isa("personal"):
        last = found[-1]
        link = tokens[last.end].word
        if link in ("of", "in", "on", "at", "from", "with", "for", "between", "and"):
            rests = noun_phrases(tokens, last.end + 1, depth - 1)
            found += [NounPhrase(start, rest.end, last.head, last.plural or link == "and") for rest in rests]
    return found


def bare_phrase(tokens: Tokens, start: int) -> NounPhrase | None:
    """The likeliest noun phrase from `start` where no verb is known to follow, without what is attached after it."""
    best = None
    for phrase in noun_phrases(tokens, start, 0):
        head = phrase.head
        if best and best.head.isa(*NOUNS) and tokens[phrase.end - 2].isa(*NOUNS):
            modifier = best.head.isa("adjective")
            verb = head.isa("past", "gerund", "verbal") or (head.isa("third") and not head.isa("nominal"))
            if (verb and not modifier) or head.isa("adjective", "number") or starts_time(tokens, phrase.end - 1):
                break
        best = phrase
    return best


def starts_time(tokens: Tokens, place: int) -> bool:
    """Whether an adverbial of time begins here: "today", "last year", "in 2010", "a few days ago"."""
    token, after = tokens[place], tokens[place + 1]
    if token.isa("determiner", "number"):
        at = tokens.skip(place, "determiner", "number")
        return tokens[at].isa("period") and (token.word == "this" or tokens[at + 1].word == "ago")
    dated = after.isa("period") or (after.isa("number") and not tokens[place + 2].isa(*NOUNS))
    return token.isa("time") or (dated and token.word in ("in", "on", "at", "for", "last", "next"))


def clause_end(tokens: Tokens, start: int, whole: bool = False) -> int:
    """Where the clause that is under way at `start` ends. Only the `whole` clause includes those that depend on it."""
    for place in range(start, start + REACH):
        token, before, after = tokens[place], tokens[place - 1], tokens[place + 1]
        if token.isa("mark", "interjection") or token.word in ("but", "because", "please", "although", "though"):
            return place
        if token.word in ("and", "or", "so") and _joins_clauses(token, after):
            return place
        embedded = before.isa("reporting") or before.word in ("that", "like") or tokens[place - 2].word == "how"
        if token.isa("auxiliary") and after.isa("personal") and not (token.isa("do", "have") and after.word == "it"):
            return place - before.isa("wh")
        if token.isa("subordinator", "wh") and not whole and not before.isa("reporting"):
            return place
        subject = token.isa("nominative") or (token.isa("personal") and after.isa("be", "modal", "third"))
        if subject and not before.isa("reporting") and not (whole and (embedded or before.isa("subordinator", "wh"))):
            return place - (before.word == "that")
        if token.word in ("any", "how", "what") and after.word in ("tips", "ideas", "advice", "suggestions", "to"):
            return place
    return start + REACH


def runs_on(tokens: Tokens, start: int) -> bool:
    """Whether another clause follows with nothing to mark it: "I stopped smoking my doctor is glad"."""
    for token in tokens.between(start - 1, clause_end(tokens, start)):
        if token.isa("reporting", "wh") or token.word == "that":
            return False
        if token.isa("be", "modal") and token is not tokens[start - 1]:
            return True
    return False


def _joins_clauses(joiner: Token, after: Token) -> bool:
    if joiner.word == "so":
        return after.isa("pronoun", "wh", "auxiliary", "possessive") or after.word in ("the", "now", "please")
    verb = after.isa("base", "past", "third") and (after.isa("verbal") or not after.isa("noun"))
    return verb or after.isa("pronoun", "wh", "auxiliary", "adverb", "possessive", "subordinator", "mark")
