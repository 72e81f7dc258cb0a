"""A chat in another language, while the model and the pragmatics layer work in English."""

from chatbot.backends.engines import Engines
from chatbot.messages import Message, MoveName, Translated
from chatbot.translation.languages import ENGLISH
from chatbot.translation.translator import detect, translate
from pragmatics import Role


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
