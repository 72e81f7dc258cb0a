"""Intents: the shipped model on typed chat, or a trained run on its own set, with out-of-scope queries as `oos`."""

import re

from pragmatics import Intent
from training.evaluation.classifiers import is_run, measure_run
from training.evaluation.labelling import measure_turns
from training.evaluation.trial import Outcome, Trial

RULES = {
    "translate": r"translat|in (french|german|spanish|italian|japanese)",
    "summarize": r"summar|tl;?dr|gist",
    "shorten": r"shorter|simpler|too long",
    "correct": r"wrong|not right|incorrect",
    "elaborate": r"\bmore\b|go on|example",
    "write": r"write|draft|poem|fix",
    "advise": r"should i|how (do|can) i|recommend|tips",
    "explain": r"explain|why|how does|difference",
    "social": r"\b(hi|hey|hello|thanks?|bye|sorry|ok)\b",
    "fact": r"^(wh|how|is )",
    "share": r"^(i|my) ",
}


def _rule(text: str) -> str:
    return next((intent for intent, pattern in RULES.items() if re.search(pattern, text.lower())), "other")


def run(trial: Trial) -> Outcome:
    if is_run(trial.folder):
        return measure_run(trial)
    return measure_turns(trial, "intent", list(Intent), lambda turn: (turn.intent, turn.intent_confidence), _rule)
