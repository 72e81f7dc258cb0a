"""Answer a yes-or-no question by way of an open one.

Asked "Is Sydney the capital of Australia?", a small model agrees, and is sure. Asked "What is the capital of
Australia?", it knows, and its confidence means something.
"""

import re
from dataclasses import replace

from chatbot.messages import Basis, MoveName, without
from chatbot.policy.moves.doubt import is_lookup, weigh
from chatbot.policy.moves.premise import CONTRADICTS, is_general
from chatbot.policy.phrases import mentions, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.counts import Sentences
from chatbot.policy.steps import Generate, Output, Plan, Say, call, made
from pragmatics.annotate.presupposition.challenge import challenge, proposed
from pragmatics.grounding.arithmetic import in_digits
from pragmatics.text.vocabulary import stems

# A choice, a supposition, or a claim with more than one part.
NOT_ONE_CLAIM = re.compile(r"(?i)\b(?:or|if|and|but|because|also|still|ever|once|here|there|this|that)\b|[,;:]|\?.")


def answer_openly(turn: TurnReading) -> Plan[Say | None]:
    """Not of a place, which lies in many others, nor under a system prompt, which may set the answer's form."""
    if turn.instructions or turn.files or NOT_ONE_CLAIM.search(turn.text) or mentions("fiction", turn.text):
        return None
    if not (turn.is_factual and (claim := proposed(turn.text)) and is_general(claim) and (doubt := challenge(claim))):
        return None
    opened = turn.about(doubt.question)
    if doubt.is_of_a_place or not is_lookup(opened):
        return None
    if not (step := (yield from weigh(opened, Generate(doubt.question, rules=(Sentences(most=1),))))):
        return None
    output: Output = yield replace(step, is_draft=True)
    if not output.is_whole:
        return None
    (against,) = yield call("entail", pairs=[(without(output.doubts, output.text), claim)])
    agrees = stems(in_digits(doubt.value.lower())) <= stems(in_digits(output.text.lower()))
    if agrees == (against["contradiction"] >= CONTRADICTS) and output.grounds.basis is not Basis.NONE:
        return None
    is_sure = output.grounds.basis is Basis.MODEL and not output.grounds.is_guess
    text = reply("yes" if agrees else "no", fact=output.text) if is_sure else output.text
    why = f"A model tends to agree, so it was asked “{doubt.question}”"
    return Say(text, made(MoveName.PREMISE, why), draft=output)
