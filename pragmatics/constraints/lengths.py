"""Lengths and counts that a turn states, and whether a reply keeps to them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pragmatics.text.sentences import LONGEST, MARKER, count_words, segment
from pragmatics.text.vocabulary import NUMBERS

ITEMS = (
    "bullet points?|bullets?|points|items|steps|reasons|examples|tips|ideas|ways|options|suggestions|facts|things|names"
)
NOT = r"(?:(?:do )?not|never|cannot|(?:do|does|should|must|ca)n['’]?t)(?: \w+){0,3}?"
COUNT = rf"\d\d?,\d{{3}}|(?<!\d[.,])\d{{1,5}}|{'|'.join(NUMBERS)}"
BOUNDS = {
    "most": rf"(?:no|{NOT}) (?:(?:more|longer) than|over|beyond|exceed(?:ing)?)"
    "|under|within|at most|(?:less|fewer) than|up to|max(?:imum)?(?: of)?",
    "least": rf"(?:no|{NOT}) (?:(?:less|fewer|shorter) than|under)|at least|more than|over|min(?:imum)?(?: of)?",
    "about": "about|around|roughly|approximately",
    "exactly": "exactly",
}
STATED = re.compile(
    rf"\b(?P<lead>in|into|to|as|with|using|use|just|only|an?|write|give(?: me)?|list|me|want|need|suggest|top)?\s?"
    rf"(?:(?:{'|'.join(f'(?P<{name}>{phrases})' for name, phrases in BOUNDS.items())})\s)?"
    rf"\b(?P<low>{COUNT})"
    rf"(?:\s?(?:-|–|to|or)\s?(?P<high>{COUNT}))?[ -](?:(?:short|brief|simple|quick|good|main|key|full) )?"
    rf"(?:(?P<unit>word|sentence|paragraph|line)s?|(?:{ITEMS}))\b"
    r"(?P<after>,? (?:or (?:less|fewer)|max(?:imum)?|at most|tops|only|please))?",
    re.IGNORECASE | re.ASCII,
)
LISTING = re.compile(
    rf"(?ai)\b(?:list|name|suggest|recommend|brainstorm|^top)(?: me| of)?(?: the)?(?: top)? (?P<listed>{COUNT}) [a-z]"
    rf"|\b(?:give me|i need|i want|come up with) (?P<wanted>{COUNT}) (?:[a-z-]+ )?(?:questions|titles|{ITEMS})\b"
)
# What comes before a length that is the subject of the turn: "how do I write a…", "my essay is…".
NOT_THE_REPLY = re.compile(
    r"(?i)\bhow (?:to|(?:do|can|should|would) (?:i|you|we))\b|\b(?:my|our|this|the) (?:\w+ ){1,2}(?:is|was|has) ?$"
)
WHICH_WORDS = re.compile(r"s? (?:that|which|for|to|with|meaning|starting)\b")
WORDS_SLACK = 0.25  # nobody who asks for 200 words wants them counted


@dataclass(frozen=True)
class StatedLength:
    unit: str  # word, sentence, paragraph, line or item
    least: float
    most: float
    phrase: str

    def count(self, reply: str) -> int | None:
        """None where a reply has no such units to count, as when items run on in prose."""
        parts = segment(reply)
        if self.unit == "word":
            return sum(count_words(part.text) for part in parts)
        if self.unit == "item":
            return _count_items(reply, "bullet" in self.phrase.lower())
        # A line that only announces the text is not a part of it.
        lead_in = len(parts) > 1 and parts[0].text.endswith(":")
        body = reply[parts[0].end :] if lead_in else reply
        if self.unit == "sentence":
            return sum(part.worded for part in parts[lead_in:])
        return sum(map(bool, map(str.strip, re.split(r"\n\s*\n" if self.unit == "paragraph" else "\n", body))))


def _count_items(reply: str, must_be_a_list: bool) -> int | None:
    indents = [len(line) - len(line.lstrip()) for line in reply.split("\n") if MARKER.match(line)]
    if indents or must_be_a_list:
        return indents.count(min(indents, default=0))
    parts = segment(reply)
    listed = re.split(r",(?: and| or)? | and |; ", parts[0].text.rpartition(":")[2]) if len(parts) == 1 else []
    return len(listed) if listed and all(count_words(item) <= 3 for item in listed[1:]) else None


def stated_lengths(asked: str) -> Iterator[StatedLength]:
    asked = re.sub(r"(?i)\b(?:an?|one) (word|sentence|line|paragraph) or two\b", r"1-2 \1s", asked)
    asked = re.sub(r"(?<= )< ?(?=\d+ words)", "under ", asked)
    if not re.match(r"(?i)(?:can you |could you |please )*use\b", asked):  # "use it in a sentence"
        asked = re.sub(r"(?i)\bin a (word|sentence)\b(?! doc| file| processor)", r"in one \1", asked)
    asked = re.sub(rf"(?ai)\bbetween ({COUNT}) and (?={COUNT})", r"in \1 to ", asked)
    asked = re.sub(r"(?i)\bin a couple(?: of)? (?=sentences|lines|paragraphs)", "in 2-3 ", asked)
    asked = re.sub(r"(?i)\b(?:a )?single (?=word|sentence|line|paragraph)", "one ", asked)
    counted = False
    for found in STATED.finditer(asked):
        bound = next((name for name in BOUNDS if found[name]), None)
        near, far = max(0, found.start() - LONGEST), found.end() + LONGEST  # no sentence reaches further
        clause = re.split(r"[.,;:?!(]", asked[near : found.start()])[-1]
        alone = not re.search(r"\w", clause)
        of_subject = NOT_THE_REPLY.search(clause) and (found["lead"] or "").lower() != "in" and not found["after"]
        of_each = re.match(r" (?:each|per|for each)\b", asked[found.end() : far])
        of_source = re.search(r"(?i)\b(?:this|these|my|the|have|wrote) $", asked[near : found.start("low")])
        if not (found["lead"] or bound or found["after"] or alone) or of_each or of_source or of_subject:
            continue
        unit = (found["unit"] or "item").lower()
        least, most = _number(found["low"]), _number(found["high"] or found["low"])
        if unit == "word" and WHICH_WORDS.match(asked, found.end("unit")):
            unit = "item"  # "five words that rhyme"
        if bound == "most" or re.search("less|fewer|max|most|tops", found["after"] or ""):
            least = 0
        elif bound == "least":
            most = math.inf
        elif bound == "about" or (unit == "word" and least > 10 and not (bound or found["high"])):
            least, most = math.floor(least * (1 - WORDS_SLACK)), math.ceil(most * (1 + WORDS_SLACK))
        counted |= unit == "item"
        phrase = asked[found.start(bound or "low") : found.end()].removesuffix(" please").rstrip(",")
        yield StatedLength(unit, least, most, phrase)
    listing = None if counted else LISTING.search(asked)
    if listing and (number := _number(phrase := listing["listed"] or listing["wanted"])) > 1:
        yield StatedLength("item", number, number, phrase)


def _number(text: str) -> float:
    return NUMBERS[text.casefold()] if text.casefold() in NUMBERS else int(text.replace(",", ""))
