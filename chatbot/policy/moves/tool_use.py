"""Let the model call the tools that it is offered.

An endpoint's model decides for itself. A local one is led: a classifier picks the tool, a grammar holds the arguments
to its schema, and what the user never said is asked for instead.
"""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from chatbot.backends.schemas import violation
from chatbot.backends.tool_calls import OPEN, calls_schema, read_calls
from chatbot.errors import GriceError
from chatbot.messages import Basis, FinishReason, Grounds, MoveName, Outcome, Source, ToolCall
from chatbot.policy.moves.arguments import invented
from chatbot.policy.moves.computing import compute
from chatbot.policy.moves.structured import fill_schema
from chatbot.policy.phrases import reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.steps import Answer, Call, Output, Plan, Say, call, made
from chatbot.tools.tool import Tool
from pragmatics import Role
from pragmatics.annotate.tool_fit import described, spaced

MOST_ROUNDS = 8  # of calls, in one reply
MOST_AT_ONCE, MOST_SHOWN = 4, 3  # calls in a round, and tools in the prompt, of a local model
LIKELY, POSSIBLE = 0.4, 0.02  # chances that a tool fits. Set on the built-in set tool-calls.
SEVERAL = re.compile(r"(?i)\b(?:and|also|then|each|both)\b")
FOLLOW_UP = re.compile(r"(?i)(?:and|(?:what|how) about)\b")
Results = tuple[ToolCall, ...]


def use_tools(turn: TurnReading) -> Plan[bool]:
    """Returns whether that made the reply. If not, the turn goes on as if there were no tools."""
    offer = turn.offer
    for problem in offer.problems:
        yield Say("", made(MoveName.OFF, problem))
    is_own = all(tool.function for tool in offer.tools) and not (offer.results or turn.settings.plain)
    if is_own and not offer.tools:
        return False
    if getattr(turn.backend, "takes_tools", False) or (turn.settings.plain and not offer.must_call):
        if is_own and not (yield from _likely(turn, POSSIBLE)):
            return False
        yield from _unled(turn)
        return True
    results = offer.results
    if offer.must_call or not results:
        if not (tools := (yield from _likely(turn, 0 if offer.must_call else LIKELY))):
            return False
        if isinstance(calls := (yield from _led(turn, tools)), Say):
            yield calls
            return True
        results += yield from _run(calls)
    if not (yield from _ends(results[len(offer.results) :], on=(Outcome.REFUSED, Outcome.FAILED))):
        yield (yield from _answer(turn, results))
    return True


def _request(turn: TurnReading) -> str:
    """An answer to a question back, or a turn such as "and in Rome?", means little without the one before."""
    before = turn.history[-2:]
    follows = len(before) == 2 and (
        (before[1].calls and FOLLOW_UP.match(turn.text)) or (turn.last_reply.endswith("?") and not turn.asks)
    )
    return f"{before[0].content} {turn.text}" if follows and before[0].role is Role.USER else turn.text


def _likely(turn: TurnReading, least: float) -> Plan[list[Tool]]:
    """The likeliest first. One that the turn names is certain."""
    tools = turn.offer.tools
    named = [one for one in tools if spaced(one.name) != one.name.lower() and one.name in turn.text]
    if named or (turn.offer.must_call and len(tools) == 1):
        return named or list(tools)
    descriptions = [described(one.name, one.description, one.schema) for one in tools]
    for request in dict.fromkeys([_request(turn), turn.text]):
        chances: list[float] = yield call("rate_tools", request=request, tools=descriptions)
        ranked = sorted(zip(chances, tools, strict=True), key=lambda pair: -pair[0])
        if likely := [tool for chance, tool in ranked[:MOST_SHOWN] if chance >= max(least, ranked[0][0] / 2)]:
            is_built_in = likely[0].function and not likely[0].needs_approval
            return [] if is_built_in and (yield from compute(turn)) else likely
    return []


def _unled(turn: TurnReading) -> Plan[None]:
    offer, results = turn.offer, turn.offer.results
    for _ in range(MOST_ROUNDS):
        must_call = offer.must_call and results == offer.results
        step = replace(turn.as_usual, results=results, tools=offer.tools, must_call=must_call)
        output: Output = yield replace(step, is_draft=turn.schema is not None, grounds=_grounds(results))
        if not (calls := output.completion.tool_calls[: 1 if offer.one_at_a_time else None]):
            if must_call and output.completion.finish_reason is FinishReason.STOP:
                raise GriceError(f"{turn.backend.name} called no tool, though one was required. Retry.")
            if turn.schema is not None:
                yield (yield from _answer(turn, results))
            return
        first, *others = yield from _run(calls)
        results += (replace(first, remark=output.text.strip()), *others)
        if (yield from _ends([first, *others], on=(Outcome.REFUSED,))):
            return
    yield Say(reply("tools_stopped", rounds=MOST_ROUNDS), grounds=Grounds(Basis.NONE))


def _led(turn: TurnReading, tools: Sequence[Tool]) -> Plan[list[ToolCall] | Say]:
    """The calls, or else a question back."""
    offer, by_name = turn.offer, {tool.name: tool for tool in tools}
    most = MOST_AT_ONCE if SEVERAL.search(turn.text) and not offer.one_at_a_time else 1
    schema = calls_schema({tool.name: tool.schema for tool in tools}, most)
    step = replace(turn.as_usual, results=offer.results, tools=tuple(tools), hidden_prefill=OPEN, schema=schema)
    output: Output = yield replace(step, is_draft=True, temperature=0)
    if not (written := read_calls(output.text)) or any(one.name not in by_name for one in written):
        if output.completion.finish_reason is FinishReason.LENGTH:
            return Say("", draft=output)
        raise GriceError("The model wrote no call. Retry, or ask in other words.")
    results = [*(one for message in turn.history for one in message.calls), *offer.results]
    said = [
        turn.persona.prompt,
        *(one.full_text for one in (*turn.history, turn.question)),
        *(one.result or "" for one in results),
    ]
    calls: list[ToolCall] = []
    for one in written:
        tool = by_name[one.name]
        unsaid, required = invented(one.arguments, tool.schema, "\n".join(said)), tool.schema.get("required", ())
        if (missing := [name for name in unsaid if name in required]) and not offer.must_call:
            return calls or _ask_for(tool, missing)
        given = {name: value for name, value in one.arguments.items() if name in required or name not in unsaid}
        if fault := violation(tool.schema, given) and violation(tool.schema, given := dict(one.arguments)):
            raise GriceError(f"The model's call does not fit {tool.name}: {fault}. Retry, or ask in other words.")
        calls += [ToolCall(one.name, given)] * (ToolCall(one.name, given) not in calls)
    return calls


def _ask_for(tool: Tool, names: Sequence[str]) -> Say:
    lines = []
    for name in names:
        about = textwrap.shorten(
            str(tool.schema.get("properties", {}).get(name, {}).get("description", "")), 100, placeholder="…"
        )
        lines.append(f"- {spaced(name)}" + f": {about}" * bool(about))
    why = f"{tool.name} fits, but needs what the turn does not say."
    return Say(reply("ask_arguments", names="\n".join(lines)), made(MoveName.CLARIFY, why))


def _run(calls: Sequence[ToolCall]) -> Plan[Results]:
    """None is run after one that the user refused."""
    done: Results = ()
    for one in calls:
        if not (done and done[-1].outcome is Outcome.REFUSED):
            done += ((yield Call(one.name, one.arguments, by_model=True)),)
    return done


def _ends(done: Sequence[ToolCall], on: Sequence[Outcome]) -> Plan[bool]:
    """The reply ends where the caller is to run a call. A small model would make up what a failed one did not give."""
    if stopped := next((one for one in done if one.outcome in on), None):
        wording = "tool_refused" if stopped.outcome is Outcome.REFUSED else "tool_failed"
        yield Say(reply(wording, tool=stopped.name), grounds=Grounds(Basis.NONE))
    return bool(stopped) or any(one.result is None for one in done)


def _answer(turn: TurnReading, results: Results) -> Plan[Answer]:
    moves = made(MoveName.TOOLS, f"The answer is from {', '.join(dict.fromkeys(one.name for one in results))}.")
    step = replace(turn.as_usual, results=results, moves=moves if results else (), grounds=_grounds(results))
    return step if turn.schema is None else (yield from fill_schema(step, turn.schema))


def _grounds(results: Results) -> Grounds:
    given = [one for one in results if one.outcome in (None, Outcome.CUT)]
    sources = tuple(Source(one.name, "its result", one.result or "") for one in given)
    return Grounds(Basis.SOURCE, sources=sources) if sources else Grounds()
