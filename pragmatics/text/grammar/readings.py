"""Choose among the ways to divide words into a subject and its verb."""

from pragmatics.text.grammar.phrases import NounPhrase
from pragmatics.text.grammar.tokens import Token, Tokens

Reading = tuple[NounPhrase, int]  # a subject, and the place of its verb or predicate


def continues(auxiliary: Token, verb: Token) -> bool:
    if auxiliary.isa("modal", "do"):
        return verb.isa("base")
    if auxiliary.isa("have"):
        return verb.isa("participle")
    return (auxiliary.isa("be") or auxiliary.word in ("be", "been")) and verb.isa("gerund", "participle")


def agrees(auxiliary: Token, subject: NounPhrase) -> bool:
    if subject.head.isa("personal") or subject.head.word in ("there", "fish", "sheep", "deer"):
        return subject.head.word != "it" or auxiliary.word not in ("do", "have")
    if auxiliary.word in ("do", "are", "were", "have"):
        return subject.plural
    return auxiliary.word not in ("does", "is", "was", "has") or not subject.plural or subject.head.isa("name")


def likeliest(tokens: Tokens, readings: list[Reading]) -> Reading | None:
    """Most nouns can be verbs too ("the stock market crash"), so the surest verb wins, and a tie gives nothing."""
    for subject, place in readings:
        verb = tokens[place]
        noun = subject.head.word in ("this", "that", "these", "those") and verb.isa("noun") and len(readings) > 1
        before_verb = verb.isa("noun") and any(at == place + 1 and tokens[at].isa("auxiliary") for _, at in readings)
        modified = subject.head.isa("adjective") and verb.isa("noun") and len(readings) > 1
        if not (noun or before_verb or modified) and (
            subject.head.isa("pronoun")
            or verb.isa("verbal", "auxiliary")
            or not verb.isa("noun", "adjective")
            or tokens[place + 1].isa("determiner", "possessive", "object")
        ):
            return subject, place
    likely = [reading for reading in readings if not tokens[reading[1]].isa("nominal")]
    return likely[0] if len(likely) == 1 else None


def before_predicate(tokens: Tokens, places: list[Reading]) -> Reading | None:
    for subject, place in places:
        first, second = tokens[place], tokens[place + 1]
        if tokens[subject.start].isa("gerund") and first.isa("determiner", "possessive"):
            return None  # its object, or the predicate: "is eating the skin safe", "is running the answer"
        if subject.head.isa("personal") or subject.head.word == "there" or place > subject.end:
            return subject, place
        modifier = first.isa("noun") and second.isa("adjective", "participle", "gerund", "noun", "adverb")
        if first.isa("determiner", "possessive", "adjective", "participle", "gerund") and not modifier:
            return subject, place
    return None
