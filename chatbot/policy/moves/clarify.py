"""Ask what is meant, when a turn points at something that is not there."""

import re

from chatbot.messages import MoveName
from chatbot.policy.phrases import has_substance, mentions, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.steps import Say, made
from pragmatics import Intent, Role
from pragmatics.annotate.form import sentence_form
from pragmatics.results import DeixisKind, Form
from pragmatics.text.sentences import count_words

SMALL_TALK_TURNS, SMALL_TALK_CHARACTERS = 2, 200
LONGEST = 12  # words
PERSONS = ("he", "she", "him", "her", "his")
THIS_CHAT = re.compile(r"(?i)\bthis (?:conversation|chat|app|model|bot|chatbot)\b")
HOLDS_TEXT = re.compile(r"(?i):\s*\S|\n|[\"“`]|\bgramma|\b(?:correct|good|proper) English")


def ask_back(turn: TurnReading) -> Say | None:
    """Only of a lone question or request. Any other sentence may be what it points at, and news needs no referent."""
    said = [sentence for sentence in turn.spoken if has_substance(sentence) or sentence in turn.asks]
    if not turn.glance or said != turn.asks or len(said) != 1 or count_words(said[0]) > LONGEST:
        return None
    if turn.files or HOLDS_TEXT.search(turn.text) or _has_context(turn):
        return None
    if THIS_CHAT.search(turn.text) or not turn.needs("missing"):
        return None
    pointers = (
        one.text.lower()
        for one in turn.glance.deixis
        if one.referent is None and (one.kind is DeixisKind.DISCOURSE or one.text.lower() in (*PERSONS, "them"))
    )
    pointer = next(pointers, None)
    if task := mentions("tasks", turn.text):
        question = reply("ask_task", verb=task.lower())
    elif pointer:
        question = reply("ask_person" if pointer in PERSONS else "ask_thing", words=pointer)
    elif sentence_form(said[0]) is Form.IMPERATIVE:  # the model may well make something of it
        return None
    else:
        question = reply("ask_subject")
    what = f"“{pointer}” points at nothing" if pointer else "What the turn is about is not"
    return Say(question, made(MoveName.CLARIFY, f"{what} in this chat."))


def _has_context(turn: TurnReading) -> bool:
    """An exchange of greetings gives none."""
    history = turn.history
    asked = [message.content for message in history if message.role is Role.USER]
    if turn.instructions or len(asked) > SMALL_TALK_TURNS or (history and not asked):
        return True
    if any(len(message.content) > SMALL_TALK_CHARACTERS for message in history):
        return True
    return not all(_is_small_talk(turn.about(text, [])) for text in asked)


def _is_small_talk(turn: TurnReading) -> bool:
    return turn.wants(Intent.SOCIAL) or not has_substance(turn.text)
