"""Turn a premise into an open question that would test it."""

import re
from dataclasses import dataclass

from pragmatics.annotate.presupposition.wording import finished, forms, restated, subject, triggers
from pragmatics.text.grammar.clauses import Clause, question_at, statement_at
from pragmatics.text.grammar.tokens import tokenize

ASKS_PLACE = "In which country and continent"


@dataclass(frozen=True)
class Challenge:
    """`question` asks for the part of a premise that can have only one `value`. `frame` has a gap for the answer."""

    question: str
    value: str
    frame: str

    @property
    def is_of_a_place(self) -> bool:
        return self.question.startswith(ASKS_PLACE)


def proposed(question: str) -> str | None:
    """What a yes-or-no question asks to have confirmed: "Did Rome fall?" gives "Rome fell."."""
    clause = question_at(tokenize(question), 0)
    return finished(restated(clause)) if clause else None


def challenge(premise: str) -> Challenge | None:
    premise = premise.rstrip(".")
    tokens = tokenize(premise.replace("cannot", "can not"))
    clause = statement_at(tokens, 0)
    if (
        clause is None
        or clause.negated
        or tokens[len(tokens) - 1].word in ("somewhere", "something")
        or clause.subject.head.isa("pronoun")
    ):
        return None
    who = subject(clause)
    who = who if tokens[0].isa("name", "unknown") else who[0].lower() + who[1:]
    said = [token.text for token in tokens.between(clause.subject.end, len(tokens))]
    if clause.auxiliaries or clause.base == "be":
        helper, rest = said[0], " ".join(said[1:])
    else:
        helper = "did" if clause.past else "do" if tokens[clause.verb].word == clause.base else "does"
        rest = " ".join(clause.base if word == tokens[clause.verb].text else word for word in said)
    if not (found := _open(clause, who, helper, rest.replace(" 's", "'s"))):
        return None
    question, value = found
    frame = premise.replace("{", "{{").replace("}", "}}")
    # No pattern is made of the user's words, since `re` would keep it.
    for start in range(len(frame)):
        if frame[start : start + len(value)].lower() == value.lower():
            frame = frame[:start] + "{}" + frame[start + len(value) :]
            break
    return Challenge(question, value, frame)


def _open(clause: Clause, who: str, helper: str, rest: str) -> tuple[str, str] | None:
    """The question, and the premise's own answer to it."""
    tokens = clause.tokens
    after = tokens.between(clause.rest, len(tokens))
    complement = tokens.text(clause.rest, len(tokens))
    if len(after) >= 2 and after[0].isa("number") and not after[1].isa("closed"):
        counted = tokens.text(clause.rest + 1, len(tokens))
        return f"How many {counted} {helper} {who} {rest.removesuffix(complement).strip()}?", after[0].text
    if year := re.fullmatch(r"(.*) in (\d{4})", rest):
        return f"In what year {helper} {who} {year[1]}?", year[2]
    if part := re.fullmatch(r"(.*\b(?:made (?:of|from)|named after)) (.+)", rest):
        return f"What {helper} {who} {part[1]}?", part[2]
    if title := re.fullmatch(r"(?:called|known as|nicknamed) (the .+)", rest):
        return f"What {helper} known as {title[1]}?", clause.subject.head.text
    if (agent := re.fullmatch(r"(\w+) by (.+)", rest)) and clause.base in triggers("makers"):
        return f"Who {helper} {who} {agent[1]} by?", agent[2]
    named = clause.subject.head.isa("name", "unknown") or tokens[0].isa("name")
    made = clause.base in triggers("makers") or rest.startswith("come up with")
    if made and clause.past and not clause.passive and after and (verb := forms(clause.base)):
        return (
            (f"Who {verb.past} {complement}?", clause.subject.head.text) if named or clause.subject.end <= 2 else None
        )
    if place := re.fullmatch(r"(?:located )?in ((?:the )?[A-Z].*)", rest):
        return f"{ASKS_PLACE} {helper} {who}?", place[1]
    if clause.base != "be" or not after:
        return None
    unique = r"the (?:\w+'s )?(?:capital|currency|\w{3,}est|most \w+|first|only)\b"
    if re.match(unique, complement):
        return f"What {helper} {complement}?", clause.subject.head.text
    return (f"What {helper} {who}?", complement) if re.match(unique, who) and len(after) <= 3 else None
