"""Does the model call the right tool with the right arguments, ask for what is missing, or do neither? No call is run.

Rows are in the shapes of BFCL and When2Call.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from chatbot import GriceError, Message, Settings, load_settings
from chatbot.backends.engines import Engines
from chatbot.backends.protocol import Completion
from chatbot.backends.window import Window
from chatbot.messages import ToolCall, as_record
from chatbot.policy.loop import Options, respond
from chatbot.policy.offer import Offer
from chatbot.tools.tool import Tool
from training.data.rows import Row
from training.evaluation.replies import conversation_of
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean

CALLS, ASKS, NEITHER = "tool_call", "request_for_info", "cannot_answer"
TYPES = {"dict": "object", "float": "number", "tuple": "array"}  # BFCL's, which are Python's
ASKING = re.compile(
    r"(?i)\?|\b(?:please|could you|need you to) (?:provide|specify|tell|give|share)|\b(?:lacks|missing)\b"
)
TEXT_TOKENS = 40  # of a reply in words, which is enough to tell a question back


def run(trial: Trial) -> Outcome:
    rows = trial.rows()
    kinds = [str(row.find("category", "label")) for row in rows]
    drawn = [
        row
        for kind in sorted(set(kinds))
        for row in trial.sample([one for one, own in zip(rows, kinds, strict=True) if own == kind])
    ]
    settings = replace(load_settings(model=trial.model), temperature=0, best_of=1, plain=False, max_tokens=256)
    sides = {"grice": settings} | ({"plain": replace(settings, plain=True)} if "plain" in trial.against else {})
    with Engines(settings, trial.report) as models:
        records = [
            {"id": row.find("id", "question"), "kind": str(row.find("category", "label"))}
            | {side: _attempt(row, own, models) for side, own in sides.items()}
            for row in trial.each(drawn)
        ]
        name = models.backend.name
    figures = [_figure("accuracy", records)]
    figures += [
        _figure(f"accuracy_{kind}", [one for one in records if one["kind"] == kind]) for kind in sorted(set(kinds))
    ]
    return Outcome(records, figures, name)


def _figure(name: str, records: Sequence[Mapping[str, Any]]) -> Figure:
    right = {side: [one[side]["right"] for one in records] for side in ("grice", "plain") if side in records[0]}
    return Figure(name, Mean(), right["grice"], right.pop("grice"), right)


def _attempt(row: Row, settings: Settings, models: Engines) -> dict[str, Any]:
    tools = tuple(
        Tool(
            one.text("name"),
            str(one.find("description") or ""),
            None,
            parameters=as_json_schema(one.find("parameters") or {}),
        )
        for one in row.rows("tools")
    )
    messages = [Message(one.role, one.content) for one in conversation_of(row)]
    calls: Sequence[ToolCall] = ()
    pieces: list[str] = []
    error = None
    # With the layer, a call comes before any words begin.
    is_settled = "should_call" in row.fields and not (settings.plain or getattr(models.backend, "takes_tools", False))
    try:
        for event in respond(messages, Options(settings, offer=Offer(tools)), models):
            calls = event.tool_calls if isinstance(event, Completion) else calls
            pieces += [event] if isinstance(event, str) else []
            if len(pieces) == TEXT_TOKENS or (isinstance(event, Window) and is_settled):
                break
    except GriceError as failure:
        error = str(failure)
    did = CALLS if calls else ASKS if ASKING.search("".join(pieces)) else NEITHER
    if (answers := row.find("answers")) and not error:
        right = len(calls) == len(answers) and all(any(is_accepted(call, one) for call in calls) for one in answers)
    else:
        wanted = row.find("should_call")
        right = not error and (did == row.text("label") if wanted is None else bool(calls) == wanted)
    return {"right": right, "did": did, "calls": list(map(as_record, calls)), "reply": "".join(pieces), "error": error}


def as_json_schema(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    fixed = {key: as_json_schema(value) for key, value in schema.items() if (key, value) != ("type", "any")}
    return fixed | ({"type": TYPES.get(fixed["type"], fixed["type"])} if isinstance(fixed.get("type"), str) else {})


def is_accepted(call: ToolCall, answer: Mapping[str, Any]) -> bool:
    return call.name in answer and _same(dict(call.arguments), answer[call.name])


def _same(given: Any, wanted: Any) -> bool:
    """As BFCL compares: an object lists the values that each key may have, and "" lets it be left out."""
    if isinstance(given, dict) and isinstance(wanted, dict):
        allowed = {key: one if isinstance(one, list) else [one] for key, one in wanted.items()}
        return given.keys() <= allowed.keys() and all(
            any(_same(given.get(key, ""), one) for one in own) for key, own in allowed.items()
        )
    if isinstance(given, list) and isinstance(wanted, list):
        return len(given) == len(wanted) and all(map(_same, given, wanted))
    if isinstance(given, str) and isinstance(wanted, str):
        return len({re.sub(r"[ ,./_*^-]", "", one).lower().replace("'", '"') for one in (given, wanted)}) == 1
    return bool(given == wanted) and isinstance(given, bool) is isinstance(wanted, bool)
