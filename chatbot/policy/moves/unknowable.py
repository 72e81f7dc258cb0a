"""Say so, when no model could know: the future, what is going on now, and the user's own affairs."""

import re
from dataclasses import replace
from itertools import pairwise

from chatbot.messages import Basis, Grounds, MoveName
from chatbot.policy.phrases import live_source, mentions, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.steps import Say, made
from pragmatics import Intent, Role
from pragmatics.results import DeixisKind
from pragmatics.text.dates import MONTHS, without_weekday
from pragmatics.text.grammar.tokens import tokenize
from pragmatics.text.vocabulary import stems

RELATED = 0.3  # a cosine, above which an earlier message may hold the answer
EARLIER_MESSAGES = 20
HAPPENED = re.compile(r"\b(?:did|was|were|has|had|happened|recap|results?|won)\b")
PLANNED = re.compile(
    r"\b(?:will|going to|would|could|might|plan\w*|schedul\w+|predict\w*|target\w*|goals?|set|host\w*|chosen|awarded"
    r"|announced|expected|forecast|promis\w+|agreed|if)\b"
)
YEAR = r"(2[01]\d\d)\b(?! (?:words|people|miles|km|bc|bce))"
# Otherwise a number may be part of a name, as in "Cyberpunk 2077".
AS_A_TIME = rf"\b(?:in|of|the|during|at|for) (?:(?:{'|'.join(MONTHS)}|spring|summer|autumn|fall|winter|early|late) )?"
OF_THE_CHAT = re.compile(r"(?i)\b(?:say|said|ask|asked|question|message|wrote|typed|wrong|mistake)\b")


def admit_ignorance(turn: TurnReading) -> Say | None:
    return (said := _unknowable(turn)) and replace(said, grounds=Grounds(Basis.NONE))


def _unknowable(turn: TurnReading) -> Say | None:
    if len(turn.asks) > 1 or turn.has_paste or turn.wants(Intent.WRITE, Intent.TRANSLATE):
        return None
    asked = [message.content[:300] for message in turn.history[-6:] if message.role is not Role.ASSISTANT]
    if mentions("pretending", " ".join([turn.instructions, *asked, turn.text])):
        return None
    if when := _future_as_past(turn):
        text = reply("future", when=when, today=without_weekday(turn.now.date()))
        return Say(text, made(MoveName.UNKNOWABLE, f"The turn speaks of {when} as past."))
    # The classifier cannot know which years have gone by.
    dated = any(int(year) < turn.now.year for year in re.findall(r"\b(?:19|20)\d\d\b", turn.text))
    if turn.needs("future") and not (dated or turn.history):  # in a chat, the model has what led up to it
        return Say(reply("unforeseeable"), made(MoveName.UNKNOWABLE, "The turn asks how something will turn out."))
    just_now = re.search(rf"(?i)\bwho won\b.*\b{turn.now.year}\b", turn.text)
    if (just_now or (_is_of_now(turn) and turn.needs("live", "future"))) and not (dated or _was_told(turn)):
        why = "The turn asks how things stand now, and the model knows only what it was trained on."
        return Say(reply("live", source=live_source(turn.text) or "web search"), made(MoveName.UNKNOWABLE, why))
    of_the_chat = turn.history and OF_THE_CHAT.search(turn.text)
    if turn.needs("private") and not (of_the_chat or _was_told(turn)):
        why = "The turn asks for a private fact that is not in this chat."
        return Say(reply("private"), made(MoveName.UNKNOWABLE, why))
    return None


def _is_of_now(turn: TurnReading) -> bool:
    """The classifier alone takes "running time" for a timetable's, so the turn must also point at the present."""
    points = turn.glance and any(one.kind is DeixisKind.TIME for one in turn.glance.deixis)
    return bool(points or mentions("present", turn.text))


def _future_as_past(turn: TurnReading) -> str | None:
    """The time still to come of which a question speaks in the past tense."""
    now, tokens = turn.now, [token for token in tokenize(" ".join(turn.asks)) if not token.isa("quote")]
    ask = " ".join(token.word for token in tokens)
    past = HAPPENED.search(ask) or any(
        before.word in ("who", "what") and token.isa("past") and not token.isa("base")
        for before, token in pairwise(tokens)
    )
    own = re.search(r"\b(?:i|my|we|our|you)\b", re.sub(r"\b(?:can|could|do) you (?:know|tell)\b", "", ask))
    if not past or own or PLANNED.search(ask):
        return None
    years = [int(year) for year in re.findall(("" if re.search(r"\bw[io]n\b", ask) else AS_A_TIME) + YEAR, ask)]
    if years and min(years) > now.year:
        return str(max(years))
    if month := re.search(rf"\b(?:{'|'.join(MONTHS[now.month :]) or '$^'}) {now.year}\b", ask):
        return month[0].title()
    ahead = re.search(r"\bnext (?:week|month|year|\w+day)\b|\btomorrow\b", ask)
    return ahead[0] if ahead and turn.needs("future", "live") else None


def _was_told(turn: TurnReading) -> bool:
    """Whether the answer may be in the turn, the chat, a file or the system prompt. In doubt, it is."""
    ask = " ".join(turn.asks) or turn.text
    if re.search(r"(?i)\d|\bborn\b|\bmy \w+ (?:is|was)\b", turn.text.replace(ask, "")) or turn.question.attachments:
        return True
    earlier = [message.content for message in turn.history if message.role is not Role.ASSISTANT]
    told = [text for text in earlier if not text.rstrip().endswith("?") or re.search(r"[.!,] ", text)]
    told = [text for text in told[-EARLIER_MESSAGES:] if text.strip()]
    told = [text for text in told if not turn.about(text, []).needs("live", "private")]
    told += [*filter(None, [turn.persona.prompt]), *(memory.text for memory in turn.reminders)]
    if stems(ask) & stems(" ".join(told)):
        return True
    if re.search(r"(?i)\b(?:i|my)\b", ask) and re.search(r"(?i)\b(?:i|i'm|im|my)\b", " ".join(told)):
        return True
    return max(turn.similarity(ask, [text[:400] for text in told]), default=0) > RELATED
