"""Answer in JSON that is valid against the caller's schema, or fail."""

import json
import re
from dataclasses import replace

from chatbot.backends.schemas import Schema, read_json, violation
from chatbot.errors import GriceError
from chatbot.messages import FinishReason, MoveName
from chatbot.policy.phrases import prompt
from chatbot.policy.steps import Generate, Output, Plan, Say, made

TRIES = 2  # a grammar cannot hold every keyword, and some endpoints take none
FENCE = re.compile(r"(?s)\s*```\w*\n(.*)```\s*")


def fill_schema(step: Generate, schema: Schema) -> Plan[Say]:
    """A reply that the token limit cut is given as it is, with that finish reason."""
    question = prompt("schema", question=step.question, schema=json.dumps(schema, ensure_ascii=False))
    if schema.keys() <= {"type"}:  # which a small model would only copy
        question = f"{step.question}\n{prompt('json_hint')}"
    asked = question
    for _ in range(TRIES):
        output: Output = yield replace(step, question=asked, schema=schema, is_draft=True)
        text = (fenced[1] if (fenced := FENCE.fullmatch(output.text)) else output.text).strip()
        try:
            fault = violation(schema, read_json(text))
        except ValueError:
            fault = "it is not JSON"
        if not fault or output.completion.finish_reason is FinishReason.LENGTH:
            moves = step.moves + made(MoveName.FORM, "The reply is held to a JSON Schema.")
            done = replace(output, completion=replace(output.completion, finish_reason=FinishReason.STOP))
            return Say(text, moves, draft=output if fault else done, grounds=step.grounds)
        asked = prompt("schema_again", question=question, fault=fault)
    raise GriceError(f"The reply does not fit the schema: {fault}. Retry, simplify it, or use a larger model.")
