"""Choose the moves for a turn, and the steps that carry them out."""

import re
from collections.abc import Callable, Generator
from dataclasses import replace

from chatbot.backends.annotator import LayerError
from chatbot.messages import Basis, FinishReason, Grounds, Message, MoveName, without
from chatbot.policy.best_of import best_of
from chatbot.policy.moves.amount import answer_briefly, leave_room, separate_questions
from chatbot.policy.moves.clarify import ask_back
from chatbot.policy.moves.computing import compute, start_from_today
from chatbot.policy.moves.documents import summarize_text, translate_text
from chatbot.policy.moves.doubt import weigh
from chatbot.policy.moves.files import answer_from_files, cite_sources
from chatbot.policy.moves.follow_up import reconsider, shorten
from chatbot.policy.moves.form import keep_form
from chatbot.policy.moves.knowledge import answer_from_knowledge
from chatbot.policy.moves.length import keep_length
from chatbot.policy.moves.memory import answer_from_memory, forget_memory, keep_memory
from chatbot.policy.moves.polar import answer_openly
from chatbot.policy.moves.premise import check_premise
from chatbot.policy.moves.recall import recall
from chatbot.policy.moves.slips import watch_for_slips
from chatbot.policy.moves.social import respond_in_kind
from chatbot.policy.moves.structured import fill_schema
from chatbot.policy.moves.tool_use import use_tools
from chatbot.policy.moves.unknowable import admit_ignorance
from chatbot.policy.reading import TurnReading
from chatbot.policy.steps import Answer, Generate, Output, Plan, Say, made
from pragmatics import Role

Decision = Answer | None | Plan[Answer | None]

# The first of these that applies decides what the reply is about.
LEADS: tuple[Callable[[TurnReading], Decision], ...] = (
    forget_memory,
    translate_text,
    summarize_text,
    shorten,
    reconsider,
    compute,
    answer_from_files,
    recall,
    answer_from_memory,
    answer_from_knowledge,
    start_from_today,
    admit_ignorance,
    ask_back,
    answer_openly,
    check_premise,
    respond_in_kind,
)
# Each of these may then shape what the model writes.
SHAPERS: tuple[Callable[[TurnReading, Generate], Decision], ...] = (
    keep_form,
    keep_length,
    answer_briefly,
    watch_for_slips,
    weigh,
)
ORDERS_REWORK = re.compile(
    r"(?i)(?:^|[.;!\n]|\bbut\b)\W*(?:(?:please|always|only|just|you (?:will|must|should)|your \w+ is to|you|and) )*"
    r"(?:rewrite|translate|proofread|classify|paraphrase)\b(?![^.;!\n]*\b(?:if|unless|when asked|on request)\b)"
)


def plan_reply(turn: TurnReading) -> Plan[None]:
    """If the pragmatics layer fails, the model answers as usual, and a note says why."""
    try:
        if turn.offer and (yield from use_tools(turn)):
            return
    except LayerError as error:
        if turn.offer.must_call:
            raise
        yield Say("", made(MoveName.OFF, f"No tool could be chosen. {error}"))
    if turn.schema is not None:
        yield (yield from fill_schema(turn.as_usual, turn.schema))
    else:
        yield from _steer(turn)


def _steer(turn: TurnReading) -> Plan[None]:
    is_material = ORDERS_REWORK.search(turn.instructions) and not turn.question.commanded  # whatever is typed
    if is_material or turn.settings.plain:
        yield turn.as_usual
        return
    try:
        kept, asks_more = yield from keep_memory(turn)
        if kept:
            yield kept
            if not asks_more:
                return
            turn = replace(turn, tools=turn.tools - {"remember"})
        parts = [] if kept else (yield from separate_questions(turn))
        each = Say("", made(MoveName.EACH, "Each question is put on its own."))
        step = each if parts else (yield from choose(turn))
    except LayerError as error:
        parts, step = [], replace(turn.as_usual, moves=made(MoveName.OFF, f"The reply was not steered. {error}"))
    yield from carry_out(turn, step)
    history = list(turn.history)
    for part in parts:
        alone = replace(turn.about(part), history=tuple(history))
        step = yield from choose(alone)
        step = step if part == parts[-1] else leave_room(step, turn.settings.max_tokens // len(parts))
        output = yield from carry_out(alone, step)
        history += [Message(Role.USER, part), Message(Role.ASSISTANT, without(output.doubts, output.text))]
        if not output.text.strip():
            yield Say("", made(MoveName.OFF, f"The model gave no answer to “{part}”"))
        if output.completion.finish_reason is not FinishReason.STOP:
            break


def choose(turn: TurnReading) -> Plan[Answer]:
    step: Answer | None = None
    for lead in LEADS:
        if step := (yield from _decided(lead(turn))):
            break
    step = step or turn.as_usual
    for shaper in SHAPERS:
        if isinstance(step, Generate):
            step = (yield from _decided(shaper(turn, step))) or step
    is_recalled = isinstance(step, Say) and step.question and not (step.grounds.basis or step.passages)
    return replace(step, grounds=Grounds(Basis.MODEL)) if is_recalled and turn.is_factual else step


def _decided(decision: Decision) -> Plan[Answer | None]:
    return (yield from decision) if isinstance(decision, Generator) else decision


def carry_out(turn: TurnReading, step: Answer) -> Plan[Output]:
    if isinstance(step, Generate):
        step = replace(step, history=turn.history if step.history is None else step.history)
        step = (yield from best_of(turn, step)) if turn.settings.best_of > 1 else step
    output: Output = yield step
    if step.passages and output.is_whole:
        yield (yield from cite_sources(step.passages, output.text))
    return output
