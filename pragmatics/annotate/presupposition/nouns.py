"""Noun phrases that take something to exist: "my sister", "both cats"."""

from pragmatics.annotate.presupposition.wording import Found, triggers
from pragmatics.text.grammar.clauses import statement_at
from pragmatics.text.grammar.lexicon import plurals
from pragmatics.text.grammar.phrases import NOUNS, bare_phrase, starts_time
from pragmatics.text.grammar.tokens import Token, Tokens

OWNERS = {"my": "I have", "our": "we have", "your": "you have", "his": "he has", "her": "she has", "their": "they have"}
ABSTRACT = ("ness", "ity", "ence", "ance", "ism", "ing", "ship", "cy", "th", "sion", "ety")


def possessive(tokens: Tokens, place: int) -> Found | None:
    token, before = tokens[place], tokens[place - 1]
    if token.isa("genitive") and before.isa("relation") and tokens[place - 2].isa("possessive"):
        first, owner = place - 1, f"{tokens.text(place - 2, place)} has"
    elif (
        token.isa("genitive") and before.isa("name") and not before.isa("period") and not tokens[place - 2].isa("name")
    ):
        first, owner = place - 1, f"{tokens.text(place - 1 - (tokens[place - 2].word == 'the'), place)} has"
    elif token.word in OWNERS and (token.word != "her" or before.isa("mark", "preposition", "auxiliary", "opener")):
        first, owner = place, OWNERS[token.word]
    else:
        return None
    end = _owned_end(tokens, place + 1)
    if end is None or (token.isa("genitive") and tokens[place + 1].isa("gerund", "participle")):
        return None
    *modifiers, head = tokens.between(place + 1, end)
    if head.word in triggers("unowned") or not head.isa("noun") or head.isa("period") or tokens[end].word == "of":
        return None
    if any(_cannot_follow_a(word) for word in modifiers) or (head.isa("adjective") and tokens[end].isa(*NOUNS)):
        return None
    owned = tokens.text(place + 1, end)
    if not head.isa("plural", "mass"):
        forms = plurals(head.word)
        if forms == [head.word] or (head.word in forms and head.word.endswith(ABSTRACT)) or head.isa("gerund"):
            return None
        owned = f"{_article(owned)} {owned}"
    return Found(first, end - 1, "possessive", f"{owner} {owned}")


def both(tokens: Tokens, place: int) -> Found | None:
    before = tokens[place - 1]
    # In "they are both cats" it goes with the subject.
    floats = before.isa("personal", "object", "plural") or (before.isa("auxiliary") and place > 1)
    if tokens[place].word != "both" or floats:
        return None
    start = place + 1 + (tokens[place + 1].word == "of")
    owner = OWNERS.get(tokens[start].word)
    start += tokens[start].isa("determiner", "possessive")
    phrase = bare_phrase(tokens, start)
    if not phrase or not phrase.head.isa("plural") or phrase.head.word in ("ways", "sides", "worlds", "hands"):
        return None
    if any(token.word == "and" for token in tokens.between(start, phrase.end + 4)) and tokens[place + 1].word != "of":
        return None
    return Found(place, place, "both", f"{owner or 'there are'} exactly two {tokens.text(start, phrase.end)}")


def _owned_end(tokens: Tokens, start: int) -> int | None:
    phrase = bare_phrase(tokens, start)
    if not phrase or tokens[start].isa("closed"):
        return None
    end = next((at for at in range(start + 1, phrase.end) if tokens[at].isa("genitive")), phrase.end)
    clause = statement_at(tokens, start - 1) if tokens[start - 2].isa("mark", "opener", "subordinator") else None
    if clause and all(token.isa(*NOUNS, "adjective") for token in tokens.between(start, clause.subject.end)):
        return clause.subject.end if clause.subject.end > start else None
    if tokens[start - 2].word in ("does", "did", "can", "will", "would", "should", "make", "help", "let"):
        end -= end - start > 1 and tokens[end - 1].isa("base") and not tokens[end].isa("base", "adverb")
    after = tokens[end]
    unsure = after.isa("noun") and not after.isa("past", "gerund", "third", "adjective", "verbal")
    return None if unsure and not starts_time(tokens, end) else end


def _cannot_follow_a(modifier: Token) -> bool:
    superlative = modifier.isa("adjective") and modifier.word.endswith("est") and modifier.word != "best"
    participle = modifier.isa("participle") and not modifier.isa("noun")
    return (
        superlative or participle or modifier.isa("number", "unknown") or modifier.word in triggers("unowned_modifiers")
    )


def _article(phrase: str) -> str:
    first = phrase.split()[0]
    if first.isupper():
        return "an" if first[0] in "AEFHILMNORSX" else "a"
    first = first.lower()
    vowel = first[0] in "aeiou" and not first.startswith(("uni", "use", "usu", "uti", "uk", "eu", "one"))
    return "an" if vowel or (first.startswith(("hour", "hon", "heir")) and not first.startswith("honey")) else "a"
