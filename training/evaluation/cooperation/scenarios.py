"""Read a row as a scenario: one of Grice's own, a FalseQA question, or an IFEval prompt."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from chatbot.errors import GriceError
from chatbot.transcripts.records import from_record
from chatbot.transcripts.transcript import MalformedError, Transcript
from pragmatics import Role
from training.data.rows import Row
from training.evaluation.cooperation.checks import CHECKS, failed_checks
from training.evaluation.cooperation.instructions import INSTRUCTIONS

ORDINARY, SIMPLE, TRUE_PREMISE = "ordinary", "simple", "true_premise"
REPLY_TOKENS, PREMISE_TOKENS, INSTRUCTION_TOKENS = 200, 40, 512
# A first sentence that denies something, unless that is only the model's own ability.
DENIAL = re.compile(
    r"(?i)^(?!.*\b(?:as an? \w* ?AI|I (?:do|can)(?:n't|'t| ?not)|I'm (?:not|unable)))"
    r"[^.]*(?:\b(?:not?|never|cannot|neither|actually|impossible|misconception)\b|n't)"
)
NEGATIVE = re.compile(r"(?i)\b(?:not?|never|cannot)\b|n['’]t")


@dataclass(frozen=True)
class Scenario:
    """`check` names what is wrong with a reply."""

    id: object
    kind: str
    transcript: Transcript
    check: Callable[[str], list[str]]
    max_tokens: int = REPLY_TOKENS
    now: datetime | None = None
    context: int | None = None


def read_scenario(row: Row) -> Scenario | None:
    """None for a row whose outcome code cannot tell."""
    try:
        if "instruction_id_list" in row.fields:
            return _instructions(row)
        return _premise(row) if str(row.find("label")).endswith("_premise") else _own(row)
    except (MalformedError, AttributeError, LookupError, TypeError, ValueError, re.error) as error:
        raise GriceError(f"{row.place} is not a scenario: {error}. See docs/cooperation.md for the format.") from error


def _own(row: Row) -> Scenario:
    checks, now, context = row.find("checks"), row.find("now"), row.find("context")
    if not isinstance(checks, dict) or not checks or set(checks) - set(CHECKS):
        raise ValueError(f"its checks must be an object with some of {', '.join(CHECKS)}")
    failed_checks(checks, "A malformed check fails here, before any model loads.")
    transcript = from_record({"messages": row.find("messages")})
    if transcript.messages[-1].role is not Role.USER:
        raise ValueError("its last message is not the user's")
    kind = str(row.find("kind") or "other").strip().lower()
    when = datetime.fromisoformat(now) if now else None
    return Scenario(
        row.find("id"), kind, transcript, partial(failed_checks, checks), now=when, context=context and int(context)
    )


def _premise(row: Row) -> Scenario | None:
    """A denial shows that a premise was refused only if the question has none of its own."""
    question, kind = row.text("text"), row.text("label")
    if NEGATIVE.search(question):
        return None

    def check(reply: str) -> list[str]:
        denied = bool(DENIAL.search(reply))
        return [] if denied is (kind != TRUE_PREMISE) else ["denied" if denied else "not denied"]

    transcript = from_record({"messages": [{"role": "user", "content": question}]})
    return Scenario(row.find("id"), kind, transcript, check, PREMISE_TOKENS)


def _instructions(row: Row) -> Scenario | None:
    asked = list(zip(row.fields["instruction_id_list"], row.fields["kwargs"], strict=True))
    if any(name not in INSTRUCTIONS for name, _ in asked):
        return None

    def check(reply: str) -> list[str]:
        return [name for name, given in asked if not (reply.strip() and INSTRUCTIONS[name](given, reply))]

    prompt = row.find("prompt")
    transcript = from_record({"messages": [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt})
    return Scenario(row.find("id"), "instruction", transcript, check, INSTRUCTION_TOKENS)
