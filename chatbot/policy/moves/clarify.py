"""Ask what is meant, when a turn points at something that is not there."""

import re

from chatbot.messages import MoveName
from chatbot.policy.phrases import has_substance, mentions, reply
from chatbot.policy.plan import ReplyPlan, settled
from chatbot.policy.situation import Situation
from pragmatics import Intent, Role
from pragmatics.results import DeixisKind

SMALL_TALK_TURNS, SMALL_TALK_CHARACTERS = 2, 200
PERSONS = ("he", "she", "him", "her", "his")
THIS_CHAT = re.compile(r"(?i)\bthis (?:conversation|chat|app|model|bot|chatbot)\b")
HOLDS_TEXT = re.compile(r":\s*\S|\n|[\"“`]")


def ask_back(situation: Situation) -> ReplyPlan | None:
    if not situation.glance or situation.files or HOLDS_TEXT.search(situation.text) or _has_context(situation):
        return None
    if THIS_CHAT.search(situation.text) or not situation.needs("missing"):
        return None
    pointers = (
        one.text.lower()
        for one in situation.glance.deixis
        if one.referent is None and (one.kind is DeixisKind.DISCOURSE or one.text.lower() in (*PERSONS, "them"))
    )
    pointer = next(pointers, None)
    if task := mentions("tasks", situation.text):
        question = reply("ask_task", verb=task.lower())
    elif pointer:
        question = reply("ask_person" if pointer in PERSONS else "ask_thing", words=pointer)
    else:
        question = reply("ask_subject")
    what = f"“{pointer}” points at nothing" if pointer else "What the turn is about is not"
    return settled(question, MoveName.CLARIFY, f"{what} in this chat.")


def _has_context(situation: Situation) -> bool:
    """An exchange of greetings gives none."""
    history = situation.history
    asked = [message.content for message in history if message.role is Role.USER]
    if situation.instructions or len(asked) > SMALL_TALK_TURNS or (history and not asked):
        return True
    if any(len(message.content) > SMALL_TALK_CHARACTERS for message in history):
        return True
    return not all(_is_small_talk(situation.about(text, [])) for text in asked)


def _is_small_talk(turn: Situation) -> bool:
    return turn.wants(Intent.SOCIAL) or not has_substance(turn.text)
