"""Act on an indirect yes or no to the assistant's own question."""

import re

from chatbot.messages import MoveName
from chatbot.policy.phrases import prompt, reply
from chatbot.policy.reading import SURE, TurnReading
from chatbot.policy.rules.counts import Sentences
from chatbot.policy.rules.style import NoLecture
from chatbot.policy.steps import Generate, made
from pragmatics import Answer
from pragmatics.annotate.form import open_question
from pragmatics.text.sentences import count_words

LONGEST = 15  # words
OFFER = re.compile(r"(?i)\b(?:would you like|(?:do you )?want|shall i|should i|can i|may i|would it help|interested)\b")
OPEN_OFFER = re.compile(r"(?i)\b(?:anything|something) (?:else|specific|in particular)\b|\bother questions\b")
PLAIN_YES = re.compile(r"(?i)\W*(?:yes|yeah|yep|sure|ok|okay|please)\b")


def take_as_answer(turn: TurnReading) -> Generate | None:
    question, text = open_question(turn.last_reply), turn.text
    if not question or OPEN_OFFER.search(question) or turn.has_paste or count_words(text) > LONGEST:
        return None
    if PLAIN_YES.match(text) or turn.asks or turn.question.attachments:
        return None
    meant = turn.annotations(3).implicature
    if not meant or meant.answer not in (Answer.YES, Answer.NO) or (meant.confidence or 0) < SURE:
        return None
    moves = made(MoveName.INDIRECT, f"Taken as “{meant.answer}” to “{question}”")
    offered = OFFER.search(question)
    if meant.answer is Answer.YES:
        return Generate(prompt("accept" if offered else "yes", turn=text), moves=moves)
    if not offered:
        return Generate(prompt("no", turn=text), moves=moves)
    rules = (Sentences(most=2), NoLecture())
    return Generate(prompt("decline", turn=text), reply("declined"), rules=rules, moves=moves)
