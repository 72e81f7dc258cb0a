"""Run a call that the model made. This is the one place where approval is asked for."""

from collections.abc import Generator
from dataclasses import replace
from threading import Event

from chatbot.backends.relay import with_progress
from chatbot.backends.schemas import violation
from chatbot.errors import CancelledError, GriceError
from chatbot.messages import Approval, Outcome, ToolCall
from chatbot.progress import Progress, Reporter
from chatbot.tools.tool import Tool, ToolContext
from pragmatics.dialogue import encodable


def run_call(
    call: ToolCall, tool: Tool | None, context: ToolContext, room: int, cancel: Event
) -> Generator[Progress | Approval, None, ToolCall]:
    """With its result, in at most about `room` characters, or with none if the tool is the caller's to run."""
    if tool is None:
        return replace(call, result="There is no such tool.", outcome=Outcome.FAILED)
    if (function := tool.function) is None:
        return call
    if fault := violation(tool.schema, call.arguments):
        return replace(call, result=f"The arguments are wrong: {fault}.", outcome=Outcome.FAILED)
    if tool.needs_approval:
        yield (approval := Approval(call))
        if cancel.is_set():
            raise CancelledError
        if not approval.granted:
            return replace(call, result="The user did not allow this call.", outcome=Outcome.REFUSED)

    def work(report: Reporter) -> str:
        result = function(replace(context, models=context.models.reporting(report)), **call.arguments)
        if result is None:
            raise GriceError("It could not read that.")
        return " is ".join(result) if isinstance(result, tuple) else str(result)

    yield Progress("Calling")
    try:
        text, outcome = (yield from with_progress(work, cancel)), None
    except GriceError as error:
        text, outcome = str(error), Outcome.FAILED
    if len(text) > room:
        text = f"{text[:room]}\n[Cut: these are the first {room:,} of {len(text):,} characters.]"
        outcome = outcome or Outcome.CUT
    return replace(call, result=encodable(text), outcome=outcome)
