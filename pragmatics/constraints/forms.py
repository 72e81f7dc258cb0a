"""Forms that a turn states for its reply: JSON, a list, a letter case, or its first or last words."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pragmatics.text.sentences import MARKER

QUOTED = r"""[:\s]*(?:["“](?P<double>[^"”\n]{1,120})["”]|['‘](?P<single>[^\n]{1,120}?)['’](?!\w))"""
WHOLE = r"(?: (?:your|the) (?:whole |entire )?(?:reply|response|answer)| it)?"
PHRASE = r"(?: (?:the|this|these) (?:exact )?(?:words?|phrase|sentence|line|question))?(?: exactly)?"
JSON = re.compile(
    r"(?i)\b(?:(?:as|in|only|just|(?:reply|respond|answer) with|return|output|me) (?:an? |valid |raw )*json\b"
    r"(?! file| parser| schema)|json (?:only|format)\b)"
)
# This one reads the whole turn, so each line is tried from its first such word alone.
JSON_ALONE = re.compile(r"(?im)^(?>.*?\bjson\b).*\b(?:nothing else|only)\b|^(?>.*?\b(?:only|just)\b).*\bjson\b")
BULLETS = re.compile(
    r"(?i)\b(?:as|in|using|use) (?:an? )?(?:bullet(?:ed)? ?(?:points?|list)|bullets)\b"
    r"|^bullet(?: points|s)\b(?! are| in)"
)
NUMBERED = re.compile(r"(?i)\b(?:as|in|using|use|me) an? numbered list\b")
LOWER = re.compile(
    r"(?i)\b(?:(?:all|in|only|entirely|using) (?:in )?lower[ -]?case|lower[ -]?case (?:letters )?only"
    r"|no capital letters|(?:not|n't) use (?:any )?capital letters)\b"
)
UPPER = re.compile(r"(?i)\b(?:(?:all|in|only) (?:in )?(?:all )?(?:caps|upper[ -]?case|capital letters)|in capitals)\b")
NO_COMMAS = re.compile(
    r"(?i)\b(?:no|without|avoid|refrain from|(?:not|n't|never) (?:\w+ ){0,2}use)(?: using)?(?: any)? commas?\b"
)
IN_QUOTES = re.compile(rf"(?i)\b(?:wrap|put|enclose){WHOLE} (?:in|with|inside) (?:double )?(?:quotes|quotation marks)")
BEGINS = re.compile(rf"(?i)\b(?:start|begin|open)(?:ing|ning)?{WHOLE} with{PHRASE}{QUOTED}")
ENDS = re.compile(rf"(?i)\b(?:end|finish|close)(?:ing)?{WHOLE} with{PHRASE}{QUOTED}")
# The form is then the subject, or is for only some of the words.
NOT_THE_REPLY = re.compile(
    r"(?i)\b(?:how (?:to|do|can|should)|why|is it|should i|what(?: is|'s|s) json|words? (?:in|with|that|to)"
    r"|how (?:\w+ ){1,3}(?:is|are) \w+ (?:in|as) json)\b"
)
QUESTION = re.compile(r"(?i)\s*(?:what|which|who|when|where|are|is|do(?! not|n.t)|does|can(?! you))\b")
OF_A_PART = re.compile(r"(?i)\b(?:stop \w+ing|name|title|headings?|subject line) $")
PICKS_OUT = re.compile(r"(?i)\b(?:that|which|who|\w+[^\Ws]s) $")  # "countries that begin with…"
FORMS = {
    "json": JSON,
    "begins": BEGINS,
    "quotes": IN_QUOTES,
    "bullets": BULLETS,
    "numbered": NUMBERED,
    "lower": LOWER,
    "upper": UPPER,
    "no commas": NO_COMMAS,
    "ends": ENDS,
}


@dataclass(frozen=True)
class StatedForm:
    """`words` are those with which the reply is to begin or end."""

    phrase: str
    words: str = ""


def stated_forms(sentences: Sequence[str]) -> dict[str, StatedForm]:
    """By their names in `FORMS`."""
    return {
        name: StatedForm(found[0], next(filter(None, found.groupdict().values()), ""))
        for name, pattern in FORMS.items()
        for sentence in sentences
        if (found := pattern.search(sentence)) and _is_of_the_reply(found)
    }


def _is_of_the_reply(found: re.Match[str]) -> bool:
    before, clause = found.string[: found.start()], re.split(r"[,:;]", found.string[: found.end()])[-1]
    refused = re.search(r"(?i)(?:\bnot|n't|\bno|without) (?:\w+ )?$", before)
    topic = (QUESTION.match(clause) and found.re not in (BULLETS, NUMBERED)) or NOT_THE_REPLY.search(clause)
    return not (topic or refused or (PICKS_OUT if found.re in (BEGINS, ENDS) else OF_A_PART).search(before))


def keeps_form(name: str, form: StatedForm, reply: str) -> bool:
    reply = reply.strip()
    bare, words = reply.strip('"“”').casefold(), form.words.strip().casefold()
    match name:
        case "json":
            return _is_json(re.sub(r"(?i)^```(?:json)?|```$", "", reply))
        case "begins":
            return bare.startswith(words)
        case "ends":
            return bare.rstrip(".").endswith(words.rstrip("."))
        case "quotes":
            return bool(re.fullmatch(r'(?s)["“].+["”]', reply))
        case "bullets" | "numbered":
            items = filter(None, map(MARKER.match, reply.split("\n")))
            return any(bool(item["number"]) is (name == "numbered") for item in items)
    return {"lower": reply.islower(), "upper": reply.isupper(), "no commas": "," not in reply}[name]


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
