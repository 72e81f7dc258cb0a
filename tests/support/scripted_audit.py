"""An analyzer with no models, for tests of `grice analyze`."""

import re

from pragmatics import DialogueAct, Finding, Intent, Maxim, Maxims, Role, Turn


def reply(content, score, findings=()):
    """Only Quantity is told."""
    untold = Maxim(None)
    maxims = Maxims(Maxim(score, tuple(findings)), untold, untold, untold)
    return Turn(Role.ASSISTANT, content, DialogueAct.ANSWER, maxims=maxims, cooperation=score)


class NumberAnalyzer:
    """A reply scores the first decimal in it, or nothing. Each "um" is a finding, and "HUGE" is over the limit."""

    def __init__(self):
        self.heard = []

    def analyze(self, messages, evidence=""):
        self.heard.append((messages, evidence))
        return [self._turn(message) for message in messages]

    def _turn(self, message):
        if "HUGE" in message.content:
            raise ValueError("a message is over the limit")
        if message.role is not Role.ASSISTANT:
            return Turn(message.role, message.content, DialogueAct.QUESTION, intent=Intent.FACT)
        score = re.search(r"\d\.\d+", message.content)
        findings = [Finding(*um.span(), "It is <padding>.") for um in re.finditer(r"\bum\b", message.content)]
        return reply(message.content, score and float(score[0]), findings)
