"""Check what a question takes for granted, and correct it first.

The doubtful part is left open, and the entailment model compares the answer with the premise. A premise with no such
part is let be: asked yes or no, the model denies true ones too.
"""

import re
from collections.abc import Iterator

from chatbot.messages import Basis, Grounds, MoveName
from chatbot.policy.drafts import briefly, draft
from chatbot.policy.phrases import mentions, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.steps import Plan, Say, call, made
from pragmatics import Intent
from pragmatics.annotate.presupposition.challenge import Challenge, challenge
from pragmatics.text.grammar.tokens import tokenize
from pragmatics.text.vocabulary import stems

CONTRADICTS = 0.9
SECOND_TEMPERATURE = 0.7
LONGEST = 14  # words
GIVEN = re.compile(r"(?i)^(?:since|given that|now that|as|seeing as|because) ([^,?]+?)(?:,| (?=(?:wh\w+|how) ))")
REPORTED = re.compile(r"(?i)\b(?:know|me|explain|wonder\w*|understand) (?:why|when) ([^,.?!]+)[.?!]?$")
WHERE_IN = re.compile(r"(?i)^(?:where|whereabouts) in ([\w ]{2,30}?) (is|are) ([\w' ]{2,50})\W*$")
EVASIVE = re.compile(r"(?i)\bAI\b|\bI (?:do|can|am)|I'm|:$|\?$")


def check_premise(turn: TurnReading) -> Plan[Say | None]:
    if turn.has_paste or turn.files or turn.wants(Intent.WRITE, Intent.TRANSLATE, Intent.SUMMARIZE):
        return None
    if mentions("code", turn.text) or mentions("fiction", f"{turn.text} {turn.instructions}"):
        return None
    for premise in _premises(turn):
        # A count in the past may have changed since, and the model gives today's.
        if (doubt := challenge(premise)) and not re.match(r"How many .*\bdid\b", doubt.question):
            return (yield from _corrected(turn, premise, doubt))
    return None


def _premises(turn: TurnReading) -> Iterator[str]:
    found = []
    for ask in turn.asks:
        found += [f"{given[1]}." for given in GIVEN.finditer(ask)]
        found += [f"{why[1]}." for why in REPORTED.finditer(ask)]
        found += [f"{place[3]} {place[2]} in {place[1].title()}." for place in WHERE_IN.finditer(ask)]
    dated = re.sub(r"(?i)\b(?:in )?(?:what|which) year (?=did|was|were)", "when ", turn.text)
    glance = turn.glance if dated == turn.text else turn.about(dated).glance
    if glance and turn.asks:
        found += [one.statement for one in glance.presuppositions if one.kind == "wh-question"]
    yield from (premise[0].upper() + premise[1:] for premise in found if is_general(premise))


def is_general(premise: str) -> bool:
    """About the world at large. Of the user's own affairs, and of things pointed at, the model knows less."""
    tokens = tokenize(premise)
    pointing = (one.isa("pronoun", "possessive", "quote") and one.word not in ("its", "their") for one in tokens)
    return len(tokens) <= LONGEST and not any(pointing)


def _corrected(turn: TurnReading, premise: str, doubt: Challenge) -> Plan[Say | None]:
    """The model must give the same answer to an open question twice, lest its guess overrule a true premise."""
    fact = _objection((yield from draft(briefly(doubt.question), 0)), doubt)
    again = fact and _objection((yield from draft(briefly(doubt.question), SECOND_TEMPERATURE)), doubt)
    if not (fact and again):
        return None
    against, steady = yield call("entail", pairs=[(fact, premise), (again, fact)])
    if against["contradiction"] < CONTRADICTS or steady["contradiction"] > 1 - CONTRADICTS:
        return None
    first = tokenize(fact)[0]
    typed = any(turn.text.startswith(first.word, edge.start()) for edge in re.finditer(r"\b", turn.text))
    is_common = first.isa("closed") or typed  # else it may be a name
    text = reply("premise", fact=fact[0].lower() + fact[1:] if is_common else fact)
    why = f"The turn takes for granted: “{premise}” Asked “{doubt.question}”, the model said otherwise."
    return Say(text, made(MoveName.PREMISE, why), grounds=Grounds(Basis.MODEL))


def _objection(answer: str, doubt: Challenge) -> str | None:
    """The answer as a sentence, if it goes against the premise."""
    if not answer or EVASIVE.search(answer) or stems(doubt.value) & stems(answer):
        return None
    fact = answer if len(answer.split()) > 3 else doubt.frame.format(answer.rstrip("."))
    return fact[0].upper() + fact[1:].rstrip(".") + "."
