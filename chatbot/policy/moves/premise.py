"""Check what a question takes for granted, and correct it first.

Asked "Is Sydney the capital of Australia?", a small model agrees. Asked "What is the capital of Australia?", it knows.
So the doubtful part is left open, and the entailment model compares the answer with the premise. Where no part can be
left open, a closed question is put, but only about how things are in general: on FalseQA's training split, the model
wrongly denied past events, bare verbs ("Do cardinals fly?") and what was said of "all".
"""

import re
from collections.abc import Iterator

from chatbot.messages import MoveName
from chatbot.policy.drafts import briefly, draft
from chatbot.policy.phrases import mentions, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.steps import Plan, Say, call, made
from pragmatics import Intent
from pragmatics.annotate.presupposition.challenge import Challenge, challenge
from pragmatics.text.grammar.tokens import tokenize
from pragmatics.text.vocabulary import stems

CONTRADICTS = 0.9
FAMILIAR = 0.45  # a cosine. A subject and a predicate that go together so well are not worth the wait of a check.
SECOND_TEMPERATURE = 0.7
LONGEST = 14  # words
GIVEN = re.compile(r"(?i)^(?:since|given that|now that|as|seeing as|because) ([^,?]+?)(?:,| (?=(?:wh\w+|how) ))")
REPORTED = re.compile(r"(?i)\b(?:know|me|explain|wonder\w*|understand) (?:why|when) ([^,.?!]+)[.?!]?$")
WHERE_IN = re.compile(r"(?i)^(?:where|whereabouts) in ([\w ]{2,30}?) (is|are) ([\w' ]{2,50})\W*$")
ASKS_REASON = re.compile(r"(?i)\b(?:why|reasons?|how come|since|given that|seeing as|what makes)\b")
GENERAL = re.compile(r"(?:Is|Are|Do|Does|Can) (?!all |every )")
DEFINING = re.compile(r"(?:have|an?) |\w+s$")  # its parts or its kind, which are often mistaken for a near thing's
HEDGED = re.compile(r"(?i)\bnot (?:all|always|directly|necessarily|exactly|inherently|only)\b")
EVASIVE = re.compile(r"(?i)\bAI\b|\bI (?:do|can|am)|I'm|:$|\?$")


def check_premise(turn: TurnReading) -> Plan[Say | None]:
    if turn.has_paste or turn.files or turn.wants(Intent.WRITE, Intent.TRANSLATE, Intent.SUMMARIZE):
        return None
    if mentions("code", turn.text) or mentions("fiction", f"{turn.text} {turn.instructions}"):
        return None
    for premise in _premises(turn):
        doubt = challenge(premise)
        if doubt and (yield from _is_doubtful(turn, doubt)):
            return (yield from _corrected(turn, premise, doubt))
    return None


def _premises(turn: TurnReading) -> Iterator[str]:
    """Those about the world at large. Of the user's own affairs, and of things pointed at, the model knows less."""
    found = []
    for ask in turn.asks:
        found += [f"{given[1]}." for given in GIVEN.finditer(ask)]
        found += [f"{why[1]}." for why in REPORTED.finditer(ask)]
        found += [f"{place[3]} {place[2]} in {place[1].title()}." for place in WHERE_IN.finditer(ask)]
    dated = re.sub(r"(?i)\b(?:in )?(?:what|which) year (?=did|was|were)", "when ", turn.text)
    glance = turn.glance if dated == turn.text else turn.about(dated).glance
    if glance and turn.asks:
        found += [one.statement for one in glance.presuppositions if one.kind == "wh-question"]
    for premise in found:
        tokens = tokenize(premise)
        pointing = any(
            token.isa("pronoun", "possessive", "quote") and token.word not in ("its", "their") for token in tokens
        )
        if len(tokens) <= LONGEST and not pointing:
            yield premise[0].upper() + premise[1:]


def _is_doubtful(turn: TurnReading, doubt: Challenge) -> Plan[bool]:
    if doubt.open:  # a count in the past may have changed since, and the model gives today's
        return not re.match(r"How many .*\bdid\b", doubt.open)
    bare_verb = doubt.closed.startswith("Do") and " " not in doubt.predicate
    if bare_verb or not (GENERAL.match(doubt.closed) and ASKS_REASON.search(turn.text)):
        return False
    if not DEFINING.match(doubt.predicate) and turn.similarity(doubt.subject, [doubt.predicate])[0] > FAMILIAR:
        return False
    # One token tells, and keeps the wait short where the premise is sound.
    first = yield from draft(briefly(doubt.closed), temperature=0, max_tokens=1)
    return first.lower() == ("yes" if doubt.negated else "no")


def _corrected(turn: TurnReading, premise: str, doubt: Challenge) -> Plan[Say | None]:
    """The model must give the same answer to an open question twice, lest its guess overrule a true premise."""
    question = doubt.open or doubt.closed
    fact = _objection((yield from draft(briefly(question), 0)), doubt)
    again = (
        _objection((yield from draft(briefly(question), SECOND_TEMPERATURE)), doubt) if fact and doubt.open else fact
    )
    if not (fact and again):
        return None
    against, steady = yield call("entail", pairs=[(fact, premise), (again, fact)])
    if against["contradiction"] < CONTRADICTS or steady["contradiction"] > 1 - CONTRADICTS:
        return None
    first = tokenize(fact)[0]
    typed = any(turn.text.startswith(first.word, edge.start()) for edge in re.finditer(r"\b", turn.text))
    is_common = first.isa("closed") or typed  # else it may be a name
    text = reply("premise", fact=fact[0].lower() + fact[1:] if is_common else fact)
    why = f"The turn takes for granted: “{premise}” Asked “{question}”, the model said otherwise."
    return Say(text, made(MoveName.PREMISE, why))


def _objection(answer: str, doubt: Challenge) -> str | None:
    """The answer as a sentence, if it goes against the premise."""
    if not answer or EVASIVE.search(answer):
        return None
    if doubt.open:
        if stems(doubt.value) & stems(answer):
            return None
        fact = answer if len(answer.split()) > 3 else doubt.frame.format(answer.rstrip("."))
    else:
        said = re.match(rf"(?i){'yes' if doubt.negated else 'no'}[,.] (.{{8,}})", answer)
        if not said or HEDGED.search(answer):
            return None
        fact = said[1]
    return fact[0].upper() + fact[1:].rstrip(".") + "."
