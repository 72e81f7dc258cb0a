"""Short answers that a move asks of the model for its own use."""

from dataclasses import replace

from chatbot.policy.phrases import prompt
from chatbot.policy.rules.counts import Brief
from chatbot.policy.steps import Generate, Output, Plan, Say

DRAFT_TOKENS = 80


def briefly(question: str) -> Generate:
    return Generate(question, hidden_prefill=prompt("brief_prefill"), hint=prompt("brief_hint"), rules=(Brief(),))


def draft(step: Generate, temperature: float | None = None, max_tokens: int = DRAFT_TOKENS) -> Plan[str]:
    step = replace(step, is_draft=True, passages=(), logprobs=True)
    output: Output = yield replace(step, temperature=temperature, max_tokens=max_tokens)
    return output.text.strip()


def answered(step: Generate, text: str) -> Say:
    """In place of the step, a text that was made from its drafts."""
    return Say(text, step.moves, passages=step.passages, question=step.question, grounds=step.grounds)
