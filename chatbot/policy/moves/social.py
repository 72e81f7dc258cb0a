"""Meet news, sarcasm, thanks and goodbyes with a few fitting words."""

import re

from chatbot.messages import MoveName
from chatbot.policy.moves.indirect import PLAIN_YES
from chatbot.policy.phrases import mentions, reply, section
from chatbot.policy.plan import ReplyPlan, made
from chatbot.policy.rules.counts import Sentences, Words
from chatbot.policy.rules.style import NoLecture, UnlessUrgent
from chatbot.policy.situation import Situation
from pragmatics import Intent
from pragmatics.annotate.form import open_question

LONGEST = 60  # words. Who writes more wants more than a kind word.
MOST_WORDS = 45
ALARMING = 0.4  # a cosine
SARCASTIC = 0.6
# Only where the turn opens with delight can the model mistake a complaint for good news.
DELIGHT = re.compile(
    r"(?i)\b(?:great|wonderful|fantastic|perfect|brilliant|lovely|love|awesome|yay|joy|thrilled|nice|best|just what)\b"
)


def respond_in_kind(situation: Situation) -> ReplyPlan | None:
    """Someone in danger gets all that the model has to say."""
    text = situation.text
    if not situation.wants(Intent.SHARE, Intent.SOCIAL) or situation.has_paste or situation.question.attachments:
        return None
    sharing = situation.wants(Intent.SHARE)
    answering = sharing and situation.last_reply.rstrip().endswith("?") and len(situation.history) > 2
    if situation.asks or len(text.split()) > LONGEST or situation.instructions or answering:
        return None
    if mentions("crisis", text) or (sharing and _is_alarming(situation)):
        return None
    if open_question(situation.last_reply) and PLAIN_YES.match(text):
        return None
    tone = situation.reader.analyze_last(situation.said[-1:]).tone if sharing and DELIGHT.search(text) else None
    sarcastic = tone is not None and tone.sarcasm >= SARCASTIC
    kind = "Sarcasm" if sarcastic else "News" if sharing else "A courtesy"
    return ReplyPlan(
        text,
        reply("sarcasm") if sarcastic else "",
        rules=(UnlessUrgent((Sentences(most=3 if sharing else 2), Words(most=MOST_WORDS), NoLecture())),),
        moves=made(MoveName.SOCIAL, f"{kind}, with no request: a short reply, and no advice."),
    )


def _is_alarming(situation: Situation) -> bool:
    """More like an emergency than like sad news, which often has the same words."""
    alarm, sorrow = (max(situation.reader.cosines(situation.text, section(kind))) for kind in ("alarms", "sorrows"))
    return alarm >= max(ALARMING, sorrow)
