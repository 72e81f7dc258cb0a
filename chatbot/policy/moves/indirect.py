"""Act on an indirect yes or no to the assistant's own question."""

import re

from chatbot.messages import MoveName
from chatbot.policy.phrases import prompt, reply
from chatbot.policy.plan import ReplyPlan, made
from chatbot.policy.rules.counts import Sentences
from chatbot.policy.rules.style import NoLecture
from chatbot.policy.situation import SURE, Situation
from pragmatics import Answer
from pragmatics.annotate.form import open_question

LONGEST = 30  # words
OFFER = re.compile(r"(?i)\b(?:would you like|(?:do you )?want|shall i|should i|can i|may i|would it help|interested)\b")
OPEN_OFFER = re.compile(r"(?i)\b(?:anything|something) (?:else|specific|in particular)\b|\bother questions\b")
PLAIN_YES = re.compile(r"(?i)\W*(?:yes|yeah|yep|sure|ok|okay|please)\b")


def take_as_answer(situation: Situation) -> ReplyPlan | None:
    question, text = open_question(situation.last_reply), situation.text
    if not question or OPEN_OFFER.search(question) or situation.has_paste or len(text.split()) > LONGEST:
        return None
    if PLAIN_YES.match(text) or situation.asks or situation.question.attachments:
        return None
    meant = situation.reader.analyze_last(situation.said[-3:]).implicature
    if not meant or meant.answer not in (Answer.YES, Answer.NO) or (meant.confidence or 0) < SURE:
        return None
    moves = made(MoveName.INDIRECT, f"Taken as “{meant.answer}” to “{question}”")
    offered = OFFER.search(question)
    if meant.answer is Answer.YES:
        return ReplyPlan(prompt("accept" if offered else "yes", turn=text), moves=moves)
    if not offered:
        return ReplyPlan(prompt("no", turn=text), moves=moves)
    rules = (Sentences(most=2), NoLecture())
    return ReplyPlan(prompt("decline", turn=text), reply("declined"), rules=rules, moves=moves)
