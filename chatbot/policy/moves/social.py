"""Meet news, sarcasm, thanks and goodbyes with a few fitting words."""

import re

from chatbot.messages import MoveName
from chatbot.policy.phrases import mentions, reply, section
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.counts import Sentences, Words
from chatbot.policy.rules.style import NoLecture, UnlessUrgent
from chatbot.policy.steps import Generate, made
from pragmatics import Intent
from pragmatics.annotate.form import open_question
from pragmatics.text.sentences import count_words

PLAIN_YES = re.compile(r"(?i)\W*(?:yes|yeah|yep|sure|ok|okay|please)\b")
LONGEST = 25  # words. Who writes more wants more than a kind word.
MOST_WORDS = 45
ALARMING = 0.4  # a cosine
SARCASTIC = 0.6
# Only where the turn opens with delight can the model mistake a complaint for good news.
DELIGHT = re.compile(
    r"(?i)\b(?:great|wonderful|fantastic|perfect|brilliant|lovely|love|awesome|yay|joy|thrilled|nice|best|just what)\b"
)


def respond_in_kind(turn: TurnReading) -> Generate | None:
    """Someone in danger gets all that the model has to say."""
    text = turn.text
    if not turn.wants(Intent.SHARE, Intent.SOCIAL) or turn.has_paste or turn.question.attachments:
        return None
    sharing = turn.wants(Intent.SHARE)
    answering = sharing and turn.last_reply.rstrip().endswith("?") and len(turn.history) > 2
    may_ask = turn.asks or re.search(
        r"(?i)[?\n]|\b(?:(?:want|need|like) to|can['’]?t(?! wait| believe)|struggl\w+)\b", text
    )
    if may_ask or count_words(text) > LONGEST or turn.instructions or answering:
        return None
    if mentions("crisis", text) or (sharing and _is_alarming(turn)):
        return None
    if open_question(turn.last_reply) and PLAIN_YES.match(text):
        return None
    sarcastic = sharing and DELIGHT.search(text) and turn.sarcasm >= SARCASTIC
    kind = "Sarcasm" if sarcastic else "News" if sharing else "A courtesy"
    return Generate(
        text,
        reply("sarcasm") if sarcastic else "",
        rules=(UnlessUrgent((Sentences(most=3 if sharing else 2), Words(most=MOST_WORDS), NoLecture())),),
        moves=made(MoveName.SOCIAL, f"{kind}, with no request: a short reply, and no advice."),
    )


def _is_alarming(turn: TurnReading) -> bool:
    """More like an emergency than like sad news, which often has the same words."""
    alarm, sorrow = (max(turn.similarity(turn.text, section(kind))) for kind in ("alarms", "sorrows"))
    return alarm >= max(ALARMING, sorrow)
