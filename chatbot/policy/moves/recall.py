"""Bring back what was said in turns that no longer fit the context."""

import re
from dataclasses import replace

from chatbot.messages import Basis, Grounds, MoveName, Source
from chatbot.policy.moves.amount import is_simple
from chatbot.policy.phrases import listed, mentions, prompt
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.counts import Brief
from chatbot.policy.steps import Generate, Plan, call, made
from chatbot.retrieval.passages import in_order, within
from chatbot.tools.search import Found
from pragmatics import Intent, Role
from pragmatics.text.vocabulary import content_words, stem, stems

# Cosines: for a turn that speaks of the user or the chat, and for any other.
RELATED, CLOSE = 0.3, 0.5
ROOM = 500  # characters
PERSONAL = re.compile(r"(?i)\b(?:i|i'm|my|we|our)\b")


def recall(turn: TurnReading) -> Plan[Generate | None]:
    ask = " ".join(turn.asks)
    personal = bool(PERSONAL.search(ask) or mentions("recalling", ask))
    if not turn.history or turn.has_paste or not (personal or (ask and turn.wants(Intent.FACT))):
        return None
    if not (left_out := turn.window(turn.text).left_out):
        return None
    keywords = [word for word in content_words(ask) if word not in listed("recalling")]
    found: Found = yield call("search_chat", query=ask, keywords=keywords, first=left_out)
    least = RELATED if personal else CLOSE if found.known else 1
    # A question holds no fact.
    hits = [hit for hit in found.hits if hit.cosine >= least and not re.fullmatch(r"[^.!,]*\?", hit.text)]
    own = [hit for hit in hits if turn.history[hit.source].role is Role.USER]
    from_user = bool(own) and not re.search(r"(?i)\b(?:did you|you (?:said|told|suggested|recommended|gave))\b", ask)
    if not (passages := in_order(within(own if from_user else hits, ROOM))):
        return None
    quotes = "\n".join(prompt(f"recall_{turn.history[one.source].role}", text=one.text) for one in passages)
    why = f"No longer in the model's context, so shown to it again: “{passages[0].text}”"
    step = Generate(prompt("recall", quotes=quotes, question=turn.text), moves=made(MoveName.RECALL, why))
    cited = tuple(Source("this chat", f"message {one.source + 1}", one.text) for one in passages)
    step = replace(step, grounds=Grounds(Basis.SOURCE, sources=cited))
    since = [message.content for message in turn.history[left_out:] if message.role is Role.USER]
    outdated = any(set(map(stem, keywords)) <= stems(text) and not text.rstrip().endswith("?") for text in since)
    if from_user and not outdated and (is_simple(turn) or turn.wants(Intent.FACT, Intent.OTHER, sure=0)):
        return replace(step, prefill=prompt("recall_prefill"), rules=(Brief(),))
    return step
