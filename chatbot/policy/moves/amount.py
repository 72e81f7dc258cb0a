"""Say as much as the turn calls for: a sentence, or an answer to each of its questions."""

import re
from dataclasses import replace

from chatbot.messages import MoveName
from chatbot.policy.phrases import has_substance
from chatbot.policy.plan import ReplyPlan, made
from chatbot.policy.rules.counts import Count, Words
from chatbot.policy.situation import SURE, Situation, brief_plan
from pragmatics import Intent
from pragmatics.annotate.form import is_polar, parts_of, sentence_form
from pragmatics.constraints.lengths import stated_lengths
from pragmatics.results import Form
from pragmatics.text.sentences import words

MOST_PARTS = 4
SHORTEST_PART = 30  # words
UNRELATED = 0.25  # a cosine
NOT_BRIEF = re.compile(r"(?i)\b(?:why|explain|describe|list|steps|examples?|detail\w*|compare|difference|how come)\b")
EXPANSIVE = re.compile(r"(?i)\b(?:explain|detail\w*|step|thorough\w*|example)")  # of a system prompt
STANDS_ALONE = re.compile(r"(?i)(?:how|why|what|who|where|when)(?! about| if| else)")
POINTS_BACK = re.compile(r"(?i)\b(?:it|its|they|them|their|this|that|these|those|he|she|one|ones|there)\b")
ANNOUNCES = re.compile(r"(?i)^[\w' ]{0,25}(?:things|questions) ?[:.-] *")
HOW_TO_ANSWER = re.compile(
    r"(?i)(?:please |just )?(?:answer|reply|respond|round|show|keep|use|be|make|do not|don't|put|include"
    r"|\w+ (?:me )?(?:it|that|your))\b"
)
SECOND = re.compile(r"(?i)(?:and )?(?:when|where|who|how)\W*")
JOINS = re.compile(r"(?i)^(?:(?:oh|and|also|plus),? )+")
WORKING = re.compile(r"\d[,.]?[^\d,.:]\D*\d|\d%")  # two numbers: the model needs room to work the answer out


def is_simple(situation: Situation) -> bool:
    """A closed question, or one whose answer is a name, a number or a phrase."""
    asks = [
        ask for ask in situation.asks if has_substance(ask) or NOT_BRIEF.search(ask) or SECOND.fullmatch(ask)
    ] or situation.asks
    if len(asks) != 1 or len(parts_of(asks[0])) > 1 or situation.has_paste or NOT_BRIEF.search(asks[0]):
        return False
    closed = is_polar(asks[0]) and situation.wants(Intent.FACT, Intent.EXPLAIN, Intent.ADVISE, sure=0)
    return (situation.wants(Intent.FACT) or closed) and situation.depth("brief") >= SURE


def answer_briefly(situation: Situation, plan: ReplyPlan) -> ReplyPlan | None:
    shaped = plan.rules or plan.cue or plan.opening or plan.footnote or situation.question.attachments
    if shaped or not is_simple(situation) or WORKING.search(situation.text) or EXPANSIVE.search(situation.instructions):
        return None
    why = "A simple question: the answer comes first, and ends with its sentence. Ask for more if you want it."
    return replace(brief_plan(plan.question or ""), moves=plan.moves + made(MoveName.BRIEF, why))


def answer_each(situation: Situation) -> ReplyPlan | None:
    """Questions on one matter that all need explaining are left to one reply, since their answers would overlap."""
    if situation.has_paste or any(stated_lengths(ANNOUNCES.sub("", situation.text))):
        return None
    parts: list[str] = []
    scene = ""
    for sentence in situation.spoken:
        if sentence not in situation.asks or sentence_form(sentence) is Form.DECLARATIVE:
            scene += f"{sentence} "
            continue
        sentence = JOINS.sub("", ANNOUNCES.sub("", sentence))
        split = parts_of(sentence)
        lead = sentence[: sentence.find(split[0])]
        for part in split:
            if re.match(r"(?i)or\b", part) or (parts and (len(words(part)) < 3 or HOW_TO_ANSWER.match(part))):
                return None
            if has_substance(part):
                part = JOINS.sub("", part)
                parts.append(f"{scene}{lead}{part}{'?' * (part[-1:].isalnum() and len(split) > 1)}")
                scene = lead = ""
    if not 2 <= len(parts) <= MOST_PARTS or has_substance(scene):
        return None
    alone = [situation.about(part) for part in parts]
    if any(one.wants(Intent.SUMMARIZE, Intent.SHORTEN) for one in alone):
        return None
    if not (any(map(is_simple, alone)) or _unrelated(situation, parts)):
        return None
    return ReplyPlan("", parts=tuple(parts), moves=made(MoveName.EACH, f"{len(parts)} questions, each put on its own."))


def _unrelated(situation: Situation, parts: list[str]) -> bool:
    first, *rest = parts
    stand_alone = all(STANDS_ALONE.match(part) and not POINTS_BACK.search(part) for part in rest)
    return stand_alone and max(situation.reader.cosines(first, rest)) < UNRELATED


def leave_room(plan: ReplyPlan, tokens: int) -> ReplyPlan:
    """Keep the answer to one of several questions within its share of the reply. A word is less than two tokens."""
    if plan.question is None or any(isinstance(rule, Count) for rule in plan.rules):
        return plan
    return replace(plan, rules=(*plan.rules, Words(most=max(SHORTEST_PART, tokens // 2))))
