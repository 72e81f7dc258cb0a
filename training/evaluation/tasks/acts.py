"""Dialogue acts: the shipped model on typed chat, or a trained run on its own corpus."""

import re

from pragmatics import DialogueAct
from training.evaluation.classifiers import is_run, measure_run
from training.evaluation.labelling import measure_turns
from training.evaluation.trial import Outcome, Trial

RULES = {
    "request": r"^(please|write|give|tell|make|explain|list|show|translate|summari)|\b(can|could|would) you\b",
    "question": r"\?|^(wh|how|is |are |do |does |can |should )",
    "thanks": r"\b(thank|thx)",
    "denial": r"^(no|nope|nah|wrong)\b",
    "affirmation": r"^(yes|yeah|yep|sure)\b",
    "apology": r"\bsorry\b",
    "farewell": r"\b(bye|goodbye|night)\b",
    "greeting": r"^(hi|hey|hello|good morning)\b",
    "backchannel": r"^(ok|okay|hmm|lol|i see)\b",
}


def _rule(text: str) -> str:
    return next((act for act, pattern in RULES.items() if re.search(pattern, text.lower())), "statement")


def run(trial: Trial) -> Outcome:
    if is_run(trial.folder):
        return measure_run(trial)
    return measure_turns(trial, "act", list(DialogueAct), lambda turn: (turn.act, turn.confidence), _rule)
