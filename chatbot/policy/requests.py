"""Read a request for a summary or a translation: what is wanted, and of which text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from chatbot.messages import Attachment
from chatbot.policy.phrases import listed
from chatbot.policy.reading import TurnReading
from chatbot.translation.languages import NAMES
from pragmatics.text.vocabulary import content_words

LAST_REPLY, THIS_CHAT = "the last reply", "this chat"
LONGEST = 200  # characters in a request
LANGUAGE = "|".join(re.escape(name) for name in NAMES if len(name) > 2 or not name.isascii())
POLITE = r"(?i)(?:(?:please|pls|now|and|ok|okay|thanks|just|(?:can|could|would|will) (?:you|u|i)|i need|i'd like)\W+)*+"
CLOSING = r"(?:\W+(?:please|pls|for me|too|thanks))*\W*"
INTO = rf"(?P<targets>(?:{LANGUAGE})(?:(?:,|,? and) (?:{LANGUAGE}))*)"
FROM = rf"(?: from (?P<source>{LANGUAGE}))?"
TRANSLATIONS = [
    re.compile(POLITE + wording + CLOSING)
    for wording in (
        rf"(?P<literal>translate)(?: (?P<object>.+?))??{FROM} (?:in|into|to) {INTO}",
        rf"(?P<literal>translate){FROM} (?:in|into|to) {INTO} (?P<object>.+?)",
        rf"(?P<literal>how (?:do|would) (?:you|i) say) (?P<object>.+?) in {INTO}",
        rf"(?P<literal>what does) (?P<object>.+?) mean in {INTO}",
        rf"(?:(?:put|say|write|rewrite|repeat|give me|have|get|what is|what's) )?(?P<object>.+?) (?:in|into) {INTO}",
        rf"(?:in|auf|en) {INTO}",
        rf"(?:(?:give me|have|get) )?(?:an? |the )?{INTO} (?:translation|version)(?: of (?P<object>.+?))?",
    )
]
SUMMARY = re.compile(
    rf"{POLITE}(?:(?:briefly )?(?:summari[sz]e|recap|sum (?:\w+ ){{0,2}}up)\b"
    r"|(?:(?:give me|write|make|have|get|what(?:'s| is)(?= the)) )?(?:an? |the )?(?:(?:short|brief|quick) )?"
    r"(?:summary|gist|tl;? ?dr)(?= of | in | please|\W*$))"
)
POINTER = re.compile(r"(?i)(?:all (?:of )?)?(?:it|this|that|these|everything|the above)(?: all| again)?")
OWNED = re.compile(r"(?i)(?:the|this|that|these|my|your|our) ")
QUOTED = re.compile(r"""["“]([^"”]+)["”]|(?<!\w)['‘](.+)['’](?!\w)""")
OF_THE_CHAT = re.compile(r"(?i)\b(?:(?:this|the|our|whole) (?:chat|conversation)|so far)\b")


@dataclass(frozen=True)
class Request:
    """`pasted` is the text that came with it."""

    words: str
    pasted: str = ""


def readings(text: str) -> list[Request]:
    """The ways to take a turn as a request and a text after it, before it, or in quotation marks."""
    found = []
    for gap in (r":\s+|\n\s*", r"(?<=[.?!]) +"):
        head, *rest = re.split(gap, text, maxsplit=1)
        if rest and len(head) <= LONGEST:
            quoted = QUOTED.fullmatch(rest[0])
            is_text = ":" in gap or len(rest[0].split()) > 3  # and not "Thanks!"
            found += [Request(head, quoted[1] or quoted[2] if quoted else rest[0])] * is_text
    before, _, last = text.rpartition("\n")
    found += [Request(last, before)] if before.strip() and len(last) <= LONGEST else []
    if len(text) <= 10 * LONGEST and (quoted := QUOTED.search(text)):
        found.insert(1, Request(text.replace(quoted[0], "this"), quoted[1] or quoted[2]))
    return found + [Request(text)] * (len(text) <= LONGEST and "\n" not in text)


def points_at_text(words: str, turn: TurnReading) -> bool:
    """As "it", "the letter" and "notes.md" do."""
    if POINTER.fullmatch(words) or any(file.name in words for file in turn.files):
        return True
    return bool(OWNED.match(words)) and set(content_words(words)) <= listed("texts") | listed("replies")


def material(turn: TurnReading, request: Request) -> Sequence[Attachment]:
    named = [file for file in turn.files if file.name in request.words]
    if turn.question.attachments:
        return turn.question.attachments
    if request.pasted:
        return [Attachment("the text", request.pasted)]
    if turn.history and OF_THE_CHAT.search(request.words):
        said = (f"{one.role.capitalize()}: {' '.join(one.content.split())}" for one in turn.history if one.content)
        return [Attachment(THIS_CHAT, "\n".join(said))]
    if named or (turn.files and listed("texts") & set(content_words(request.words))):
        return named or turn.files[-1:]
    return [Attachment(LAST_REPLY, turn.last_reply)] if turn.last_reply.strip() else []
