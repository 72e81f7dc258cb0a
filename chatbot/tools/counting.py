"""Count the letters or the words of a text, which a model that reads tokens cannot."""

import re

import regex

from chatbot.tools.tool import ToolContext
from chatbot.translation.languages import NAMES
from pragmatics.text.dates import counted
from pragmatics.text.grammar.lexicon import tags
from pragmatics.text.sentences import count_words, quote

ASKED = re.compile(
    r"(?is)(?:(?:please|can you|could you|tell me) )*(?:how many|count(?: the)?(?: number of)?) "
    r"(?:(?P<unit>letter|character|word)s|(?:times (?:does|do|is) )?(?:the )?(?:letters? )?"
    r"[\"'“‘]?(?P<letter>[^\W\d_])[\"'”’]?(?:['’]?s)?(?: letters)?) "
    r"(?:(?:are|is|there|appears?|occurs?) )*(?:in|does)\b ?(?P<subject>.+?)(?: (?:have|contain))?\??"
)
KIND = r"(?:(?:this|the(?: following)?) ?(?:word|name|sentence|text|phrase|string|paragraph)?)?"
GIVEN = re.compile(
    rf"(?is){KIND} ?(?:\??[:\n]\s*|\?\s+(?=\S))?[\"'“‘](?P<quoted>.+)[\"'”’]|{KIND}(?:\??[:\n]|\? )\s*(?P<pasted>.+)"
    r"|the (?:word|name) (?P<named>\w[\w'’-]*)|(?P<bare>[^\W\d_]+)"
)
FILE = re.compile(r"(?i)(?:this|the|my)(?: attached)? (?:file|document|attachment)")
TITLE = re.compile(r"[A-Z][\w'’-]*(?:(?: [a-z]{1,4})* [A-Z][\w'’-]*)*")
NO_SUBJECTS = {"it", "this", "that", "total", "all", "alphabet", "there", "them", "scrabble"}


def count_text(context: ToolContext, question: str) -> str | None:
    """Count the words, characters or letters of a text that is given, or the times that one letter is in it."""
    if not (asked := ASKED.fullmatch(question.strip())):
        return None
    unit, subject = (asked["unit"] or "").lower(), asked["subject"]
    if FILE.fullmatch(subject) and len(context.files) == 1:
        name, text = context.files[0].name, context.files[0].text
    elif given := GIVEN.fullmatch(subject):
        text = given[str(given.lastgroup)]
        text += "?" * bool(given["pasted"] and question.rstrip().endswith("?"))
        name = quote(text)
        # "How many words in Hamlet?" and "how many letters in Greek?" are about the thing, not its name.
        is_word = unit == "letter" and text.islower() and not tags(text) & {"name", "unknown"}
        if given["bare"] and (text.lower() in {*NAMES, *NO_SUBJECTS} or not (is_word or asked["letter"])):
            return None
        is_title = unit != "letter" and not asked["letter"] and subject[1:-1] == text and TITLE.fullmatch(text)
        if is_title or (given["quoted"] and re.search(r"[\"”] .* [\"“]", text)):  # or two quotations
            return None
    else:
        return None
    characters = regex.findall(r"\X", text)
    if letter := asked["letter"]:
        times = sum(one.casefold() == letter.casefold() for one in characters)
        return f"The letter “{letter}” is in {name} {counted(times, 'time')}."
    count = {
        "word": count_words(text),
        "letter": sum(one[0].isalpha() for one in characters),
        "character": len(characters),
    }[unit]
    spaces = ", counting spaces" * (unit == "character" and " " in text)
    return f"{name} has {counted(count, unit)}{spaces}."
