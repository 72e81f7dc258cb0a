"""A chat in another language, while the model and the pragmatics layer work in English."""

import re

from chatbot.backends.engines import Engines
from chatbot.messages import Message, MoveName, Translated
from chatbot.translation.languages import ENGLISH
from chatbot.translation.routes import chat_pairs, goes_both_ways
from chatbot.translation.translator import detect, translate
from pragmatics import Role
from pragmatics.text.language import is_english

LONGEST = 500  # characters
# A text to be worked on, or a question about language, would not survive being translated.
ABOUT_WORDS = re.compile(
    r"(?i)[\n`\"“„«]|:\s*\S|übersetz|tradu|translat|englisch|anglais|deutsch|german|french|grammati|grammaire"
    r"|korrigier|corrig|\b(?:wort|mot|reim\w*|rime\w*|synonym\w*|bedeutet|signifie|veut dire)\b"
)


def detour_for(question: Message, instructions: str, model: str) -> str:
    """The question's language, if the model is known to read that but to write it badly. Otherwise empty."""
    text, pairs = question.content.strip(), chat_pairs(model)
    if not pairs or question.attachments or len(text) > LONGEST or is_english(text):
        return ""
    if ABOUT_WORDS.search(f"{' '.join(instructions.split())} {text}") or not (language := detect(text)):
        return ""
    only_reads = f"{language}-{ENGLISH}" in pairs and f"{ENGLISH}-{language}" not in pairs
    return language if only_reads and goes_both_ways(language, ENGLISH, model) else ""


def other_side(engines: Engines, message: Message, language: str) -> Translated | None:
    """A question in English, or a reply in the chat's language. None for one that is so already."""
    asks = message.role is Role.USER
    if message.commanded or message.is_json or message.made(MoveName.TRANSLATE):
        return None
    if detect(text := message.said) in (None, ENGLISH if asks else language):
        return None
    done = translate(engines, text, *((ENGLISH, language) if asks else (language, ENGLISH)))
    footnotes = "".join(message.notes.footnotes) if message.notes else ""  # which quote their sources as they stand
    doubtful = sum(bool(line.doubts) for line in done.lines)
    return Translated(done.target_language, done.text + footnotes, str(done.model), doubtful)
