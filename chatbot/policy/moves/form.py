"""Meet a form that the turn states: JSON, a table, a list, a letter case, or its first or last words."""

import re
from dataclasses import replace

from chatbot.messages import MoveName
from chatbot.policy.gate import Rule
from chatbot.policy.phrases import mentions, prompt
from chatbot.policy.plan import ReplyPlan, made
from chatbot.policy.rules.style import CloseQuote, EndWith, Restyle, UntilFence
from chatbot.policy.situation import Situation

FOLLOW_UP_WORDS = 5  # "as a table, please" needs no verb
QUOTED = r"""[:\s]*(?:["“](?P<double>[^"”\n]{1,120})["”]|['‘](?P<single>[^\n]{1,120}?)['’](?!\w))"""
WHOLE = r"(?: (?:your|the) (?:whole |entire )?(?:reply|response|answer)| it)?"
PHRASE = r"(?: (?:the|this|these) (?:exact )?(?:words?|phrase|sentence|line|question))?(?: exactly)?"
JSON = re.compile(
    r"(?i)\b(?:(?:as|in|only|just|(?:reply|respond|answer) with|return|output|me) (?:an? |valid |raw )*json\b"
    r"(?! file| parser| schema)|json (?:only|format)\b)"
)
# This one reads the whole turn, so each line is tried from its first such word alone.
JSON_ALONE = re.compile(r"(?im)^(?>.*?\bjson\b).*\b(?:nothing else|only)\b|^(?>.*?\b(?:only|just)\b).*\bjson\b")
TABLE = re.compile(
    r"(?i)\b(?:(?:as|in|into|it|that) an? (?:(?:markdown|simple|small|short|neat|comparison) )?table\b(?! of contents)"
    r"|(?:make|give me|create) a (?:\w+ )?table (?:of|comp))"
)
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


def keep_form(situation: Situation, plan: ReplyPlan) -> ReplyPlan | None:
    def stated(pattern: re.Pattern[str]) -> re.Match[str] | None:
        for sentence in situation.spoken:
            if found := pattern.search(sentence):
                clause = re.split(r"[,:;]", sentence[: found.end()])[-1]
                refused = re.search(r"(?i)(?:\bnot|n't|\bno|without) (?:\w+ )?$", sentence[: found.start()])
                before = sentence[: found.start()]
                topic = (QUESTION.match(clause) and pattern not in (BULLETS, NUMBERED)) or NOT_THE_REPLY.search(clause)
                if not (topic or refused or (PICKS_OUT if pattern in (BEGINS, ENDS) else OF_A_PART).search(before)):
                    phrases.append(found[0])
                    return found
        return None

    wants_code = mentions("code", " ".join(situation.asks)) and not JSON_ALONE.search(situation.text)
    if not (situation.asks or (situation.last_reply and len(situation.text.split()) <= FOLLOW_UP_WORDS)) or wants_code:
        return None
    phrases: list[str] = []
    rules: list[Rule] = []
    if stated(JSON):
        plan = replace(plan, cue=prompt("json_cue"), hint=prompt("json_hint"), opening="", footnote=None)
        rules.append(UntilFence())
    elif begins := stated(BEGINS):
        plan = replace(plan, cue="", opening=begins["double"] or begins["single"])
    elif stated(IN_QUOTES):
        plan = replace(plan, cue="", opening='"')
        rules.append(CloseQuote())
    elif opening := next((mark for form, mark in ((TABLE, "|"), (BULLETS, "-"), (NUMBERED, "1.")) if stated(form)), ""):
        plan = replace(plan, cue="", opening=opening)
    if case := str.lower if stated(LOWER) else str.upper if stated(UPPER) else None:
        rules.append(Restyle(case))
    if "json" not in plan.cue and stated(NO_COMMAS):
        rules.append(Restyle(lambda text: text.replace(",", "")))
    if "json" not in plan.cue and (ends := stated(ENDS)):
        rules.append(EndWith(ends["double"] or ends["single"]))
    if not phrases:
        return None
    why = f"The turn said {' and '.join(f'“{phrase}”' for phrase in phrases)}."
    return replace(plan, rules=(*plan.rules, *rules), moves=plan.moves + made(MoveName.FORM, why))
