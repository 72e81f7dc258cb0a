"""Choose the moves for a turn."""

import re
from collections.abc import Callable
from dataclasses import replace

from chatbot.backends.annotator import LayerError
from chatbot.messages import MoveName
from chatbot.policy.moves.amount import answer_briefly, answer_each
from chatbot.policy.moves.clarify import ask_back
from chatbot.policy.moves.dates import start_from_today, tell_date
from chatbot.policy.moves.documents import summarize_text, translate_text
from chatbot.policy.moves.files import answer_from_files
from chatbot.policy.moves.follow_up import reconsider, shorten
from chatbot.policy.moves.form import keep_form
from chatbot.policy.moves.indirect import take_as_answer
from chatbot.policy.moves.length import keep_length
from chatbot.policy.moves.premise import check_premise
from chatbot.policy.moves.recall import recall
from chatbot.policy.moves.social import respond_in_kind
from chatbot.policy.moves.sums import work_out_sum
from chatbot.policy.moves.unknowable import admit_ignorance
from chatbot.policy.phrases import mentions
from chatbot.policy.plan import ReplyPlan, made
from chatbot.policy.rules.repeats import Repeats
from chatbot.policy.rules.sums import Sums
from chatbot.policy.situation import Situation
from pragmatics import Intent
from pragmatics.grounding.arithmetic import NOT_DECIMAL

# The first of these that applies decides what the reply is about.
LEADS: tuple[Callable[[Situation], ReplyPlan | None], ...] = (
    translate_text,
    summarize_text,
    shorten,
    reconsider,
    take_as_answer,
    answer_each,
    work_out_sum,
    tell_date,
    answer_from_files,
    recall,
    start_from_today,
    admit_ignorance,
    ask_back,
    check_premise,
    respond_in_kind,
)
# Each of these may then shape it.
SHAPERS: tuple[Callable[[Situation, ReplyPlan], ReplyPlan | None], ...] = (
    keep_form,
    keep_length,
    answer_briefly,
)
# Under such a system prompt, what the user types is material to work on.
WORKS_ON_TURNS = re.compile(r"(?i)\b(?:rewrite|translate|proofread|classify|paraphrase)\b")
ASKS_TO_REPEAT = re.compile(r"(?i)\brepeat|\d times(?! \d)")


def plan_reply(situation: Situation) -> ReplyPlan:
    """If the pragmatics layer fails, the model answers as usual, and the plan says why."""
    if WORKS_ON_TURNS.search(situation.instructions) and not situation.question.commanded:
        return situation.as_usual
    try:
        plan = next(filter(None, (lead(situation) for lead in LEADS)), situation.as_usual)
        for shaper in SHAPERS:
            if plan.question is not None and not plan.parts:
                plan = shaper(situation, plan) or plan
        return watched(situation, plan)
    except LayerError as error:
        return replace(situation.as_usual, moves=made(MoveName.OFF, f"The reply was not steered. {error}"))


def watched(situation: Situation, plan: ReplyPlan) -> ReplyPlan:
    """With the rules that do nothing until the model slips. A text that it reworks may have the same faults."""
    text, rules = situation.text, plan.rules
    if situation.has_paste or situation.question.attachments or situation.wants(Intent.TRANSLATE, sure=0):
        return plan
    counting = re.search(r"\d", text) and not NOT_DECIMAL.search(text)
    if not any(isinstance(rule, Repeats) for rule in rules) and (counting or not mentions("repeating", text)):
        asked_before = " ".join(message.content for message in situation.history[-2:])
        refrains = mentions("refrains", f"{text} {asked_before}") or mentions("repeating", text) or "json" in plan.cue
        rules = (*rules, Repeats(refrains=bool(refrains))) if not ASKS_TO_REPEAT.search(text) else rules
    if counting and not (situation.wants(Intent.WRITE) or mentions("code", text)):
        rules = (*rules, Sums(text))
    return replace(plan, rules=rules)
