"""Bring back what was said in turns that no longer fit the context."""

import re
from dataclasses import replace

from chatbot.messages import MoveName
from chatbot.policy.moves.amount import is_simple
from chatbot.policy.phrases import listed, mentions, prompt
from chatbot.policy.plan import ReplyPlan, made
from chatbot.policy.rules.counts import Brief
from chatbot.policy.situation import Situation
from chatbot.retrieval.passages import shelf, within
from pragmatics import Intent, Role
from pragmatics.text.vocabulary import content_words, stem, stems

# Cosines: for a turn that speaks of the user or the chat, and for any other.
RELATED, CLOSE = 0.3, 0.5
ROOM = 500  # characters
PERSONAL = re.compile(r"(?i)\b(?:i|i'm|my|we|our)\b")


def recall(situation: Situation) -> ReplyPlan | None:
    ask = " ".join(situation.asks)
    personal = bool(PERSONAL.search(ask) or mentions("recalling", ask))
    if not situation.history or situation.has_paste or not (personal or (ask and situation.wants(Intent.FACT))):
        return None
    left_out = situation.speaker.window(situation.history, situation.text).left_out
    old = [message for message in situation.history[:left_out] if message.role is not Role.SYSTEM]
    if not old:
        return None
    wanted = {stem(word) for word in content_words(ask) if word not in listed("recalling")}
    found = shelf(tuple(message.content for message in old))
    if not (personal or found.index.known(wanted)):
        return None
    hits = [
        hit for hit in found.search(situation.reader, ask, wanted) if hit.cosine >= (RELATED if personal else CLOSE)
    ]
    hits = [hit for hit in hits if not re.fullmatch(r"[^.!,]*\?", hit.passage.text)]  # a question holds no fact
    own = [hit for hit in hits if old[hit.passage.source].role is Role.USER]
    from_user = bool(own) and not re.search(r"(?i)\b(?:did you|you (?:said|told|suggested|recommended|gave))\b", ask)
    if not (passages := within(own if from_user else hits, ROOM)):
        return None
    quotes = "\n".join(prompt(f"recall_{old[one.source].role}", text=one.text) for one in passages)
    why = f"No longer in the model's context, so shown to it again: “{passages[0].text}”"
    plan = ReplyPlan(prompt("recall", quotes=quotes, question=situation.text), moves=made(MoveName.RECALL, why))
    since = [message.content for message in situation.history[left_out:] if message.role is Role.USER]
    outdated = any(wanted <= stems(text) and not text.rstrip().endswith("?") for text in since)
    if from_user and not outdated and (is_simple(situation) or situation.wants(Intent.FACT, Intent.OTHER, sure=0)):
        return replace(plan, opening=prompt("recall_opening"), rules=(Brief(),))
    return plan
