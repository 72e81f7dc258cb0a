"""Watch any reply for a loop, a wrong sum or a false promise. These rules do nothing until the model slips."""

import re
from dataclasses import replace

from chatbot.policy.phrases import mentions
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.promises import Promises
from chatbot.policy.rules.repeats import Repeats
from chatbot.policy.rules.sums import Sums
from chatbot.policy.steps import Generate
from pragmatics import Intent
from pragmatics.grounding.arithmetic import NOT_DECIMAL

ASKS_TO_REPEAT = re.compile(r"(?i)\brepeat|\d times(?! \d)")


def watch_for_slips(turn: TurnReading, step: Generate) -> Generate:
    """Not where the model reworks a text, which may have the same faults."""
    text, rules = turn.text, step.rules
    if turn.has_paste or turn.question.attachments or turn.wants(Intent.TRANSLATE, sure=0):
        return step
    counting = re.search(r"\d", text) and not NOT_DECIMAL.search(text)
    may_repeat = ASKS_TO_REPEAT.search(text) or (mentions("repeating", text) and not counting)
    if not may_repeat and not any(isinstance(rule, Repeats) for rule in rules):
        asked = " ".join([text, *(message.content for message in turn.history[-2:])])
        rules += (Repeats(refrains=bool(mentions("refrains", asked) or mentions("repeating", text) or step.schema)),)
    if counting and not (step.schema or turn.wants(Intent.WRITE) or mentions("code", text)):
        rules += (Sums(text),)
    if "remember" in turn.tools and mentions("keeping", text) and not (step.schema or mentions("prose_kinds", text)):
        rules += (Promises(),)
    return replace(step, rules=rules)
