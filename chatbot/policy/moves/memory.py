"""Keep what the user asks to have remembered, give it back, and forget it. Nothing is kept unasked."""

import re
from collections.abc import Sequence

from chatbot.errors import GriceError
from chatbot.messages import Basis, Grounds, MoveName, Source
from chatbot.policy.phrases import listed, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.reminders import STANDING
from chatbot.policy.steps import Plan, Say, call, made
from pragmatics import Intent, Role
from pragmatics.annotate.form import sentence_form
from pragmatics.results import Form
from pragmatics.text.sentences import segment
from pragmatics.text.vocabulary import FILLER, content_words, stem, stems

OPENING = (
    r"(?:(?:hey|hi|ok|okay|oh|and|also|now|please|grice|actually|btw|by the way|just|from now on|going forward"
    r"|(?:in|for)(?: the)? future(?: reference)?|i(?: want| need|['’]?d like) you to)[,!]? )*"
)
POLITE = r"(?:(?:can|could|would|will) you (?:please )?)"
VERB = r"(?:(?:always )?remember|memori[sz]e|(?:do(?: not|n['’]?t)|never) forget|(?:save|add) to (?:your )?memory)"
LATER = r"(?:,? (?:please|for (?:later|next time|the future)))*"
# The request comes before what is to be kept, or after it.
KEEP = re.compile(
    rf"(?is){OPENING}(?P<polite>{POLITE})?{VERB}{LATER}(?P<that> th(?:at|is)\b)?[:,]?\s+(?P<text>.+?){LATER}"
)
KEEP_THAT = re.compile(
    rf"(?is)(?:(?P<text>.+?)[.!,;]\s+)?{OPENING}{POLITE}?{VERB} (?:that|this|it)(?: for me)?{LATER}[.!?]*"
)
GREETING = re.compile(r"(?i)(?:hi|hello|hey|thanks|thank you|ok|okay)\b[\w ]{0,12}[.!]\s+")
A_MEMORY = r"\bmemor(?:ies\b|y(?:\W*$|,? (?:of|that|about|where|number|please)\b| #?\d))"  # and not "the memory leak"
FORGET = re.compile(
    rf"(?i){OPENING}(?:{POLITE}|you can )?(?:forget(?: about)?|(?:delete|remove|erase)(?=.*{A_MEMORY})) (?P<rest>.*)"
)
NEVER_MIND = re.compile(
    r"(?i)(?:(?:my|the|that) (?:\w+ )?(?:question|message|request|prompt)"
    r"|(?:what |that )?i (?:just |ever )?(?:asked|wrote))(?: you| before| earlier|,? please)*\W*"
)
OF_THE_TASK = re.compile(r"(?i)to (?!always|never).*\b(?:the|it|its|that|this|them|these|those)\b")
NAMES_ONE = re.compile(r"(?i)(?:that|my|what|where|the (?:fact|memory)|i)\b")
LIST = re.compile(
    r"(?i)what (?:do you (?:remember|know about me)|have i asked you to remember|are (?:your|my) memories)"
    r"(?: about me)?\W*"
)
OWN = re.compile(r"(?i)\b(?:i|me|my|we|us|our)\b")
MOST_LISTED = 30
LONGEST = 2000  # characters in the turn
NAMING = {"called": "name", "named": "name"}


def keep_memory(turn: TurnReading) -> Plan[tuple[Say | None, bool]]:
    """What to say to a request to remember, and whether the turn asks for more."""
    text, rest = ("", "") if turn.question.attachments or len(turn.text) > LONGEST else _to_keep(turn)
    if not text or (rest and not OWN.search(text)):  # beside a task, what is not about the user is about the task
        return None, False
    if "remember" not in turn.tools:
        return Say(reply("not_kept"), made(MoveName.MEMORY, "A private chat keeps nothing.")), bool(rest)
    try:
        kept: Source = yield call("remember", text=text)
    except GriceError as error:
        return Say(f"I haven't kept that. {error}", made(MoveName.MEMORY, "It could not be kept.")), bool(rest)
    moves = made(MoveName.MEMORY, f"Kept as memory {kept.place}.")
    return Say(reply("kept", text=kept.text), moves, grounds=Grounds(sources=(kept,))), bool(rest)


def _to_keep(turn: TurnReading) -> tuple[str, str]:
    """And what is asked after it. Not of "Remember when we…?", "Remember my name" or "Remember the Titans"."""
    typed = turn.text[greeting.end() :] if (greeting := GREETING.match(turn.text)) else turn.text
    if after := KEEP_THAT.fullmatch(typed):
        said = (one.content for one in reversed(turn.history) if one.role is Role.USER)
        text = (after["text"] or next(said, "")).strip()
        is_told = all(sentence_form(one.text) is Form.DECLARATIVE for one in segment(text))
        return _trimmed(text) if is_told else "", ""
    starts = sorted({*(one.start for one in segment(typed)[1:]), *(comma.end() for comma in re.finditer(", ", typed))})
    asks = (at for at in starts if re.search(VERB, typed[:at], re.IGNORECASE) and _asks(typed[at:]))
    end = next(asks, len(typed))
    request = _trimmed(typed[:end])
    if not (asked := KEEP.fullmatch(request.removesuffix("?"))) or (request.endswith("?") and not asked["polite"]):
        return "", ""
    text = asked["text"]
    if turn.last_reply and OF_THE_TASK.match(text) and not OWN.search(text):  # "Don't forget to add the imports."
        return "", ""
    is_order = not request.endswith("?") and (STANDING.match(text) or text.startswith("to "))
    is_clause = sentence_form(text) is Form.DECLARATIVE and not re.match(r"(?i)(?!i )\w+ (?:we|i|you)\b", text)
    is_condition = asked["that"] and re.match(r"(?i)(?:when|whenever|if|because|since)\b", text)
    is_asked = re.match(r"(?i)(?:when|what|who|how|where|why)\b", text)
    is_set_off = ":" in request[: asked.start("text")] or re.search(r"[:=]", text)
    return (text, typed[end:]) if is_condition or is_set_off or ((is_order or is_clause) and not is_asked) else ("", "")


def _asks(text: str) -> bool:
    first = next((one.text for one in segment(text)), "")
    return sentence_form(first) in (Form.INTERROGATIVE, Form.IMPERATIVE) and not STANDING.match(first)


def _trimmed(text: str) -> str:
    """An exclamation mark after a digit may be part of a password."""
    return re.sub(r"(?:[.,]|(?<!\d)!)$", "", text.strip())


def forget_memory(turn: TurnReading) -> Plan[Say | None]:
    """Unless it follows a memory or names one, "forget that" only means "never mind"."""
    if not (asked := FORGET.fullmatch(turn.text)) or len(segment(turn.text)) > 1 or NEVER_MIND.fullmatch(asked["rest"]):
        return None
    rest, moves = asked["rest"], made(MoveName.MEMORY, "The turn asks to forget something.")
    terms = _terms(rest) - stems("memory fact please")
    if re.search(r"(?i)\b(?:everything|all)\b", rest) and terms <= stems("everything know"):
        return Say(reply("forget_all"), moves) if turn.memories else None
    if numbered := re.fullmatch(r"(?i)memory (?:number |#)?(\d+)\W*", rest):
        meant = [one for one in turn.memories if one.place == numbered[1]]
    elif terms:
        meant = [one for one in turn.memories if _is_about(one, terms) and NAMES_ONE.match(rest)]
    elif not re.match(r"(?i)th(?:at|is)\b", rest):
        return None
    elif turn.history:
        cited = turn.history[-1].grounds.sources if turn.history[-1].made(MoveName.MEMORY) else ()
        meant = [one for one in turn.memories if one in cited]
    else:
        meant = list(turn.memories[-1:])
    if not meant:
        is_of_memory = re.search(rf"(?i)^(?:that (?:i|my)|my)\b|(?<!from )(?<!in ){A_MEMORY}", rest)
        return Say(reply("no_such_memory"), moves) if is_of_memory else None
    if len(meant) > 1:
        return Say(reply("which_memory", memories=_list(meant)), moves, grounds=Grounds(sources=tuple(meant)))
    if "forget" not in turn.tools:
        return Say(reply("not_forgotten", id=meant[0].place), moves)
    yield call("forget", ids=[meant[0].place])
    return Say(reply("forgotten" if terms or turn.history else "last_forgotten"), moves)


def _is_about(memory: Source, terms: set[str]) -> bool:
    """It has all the words, and is not about someone else: "my wife's birthday" is not "my birthday"."""
    owners = _terms(" ".join(re.findall(r"(\w+)['’]s\b", memory.text)))
    return owners <= terms <= _terms(memory.text)


def answer_from_memory(turn: TurnReading) -> Say | None:
    moves = made(MoveName.MEMORY, "You asked for this to be remembered.")
    if LIST.fullmatch(turn.text) and (turn.memories or not turn.history):
        text = reply("memories", memories=_list(turn.memories)) if turn.memories else reply("no_memories")
        return Say(
            text,
            moves,
            grounds=Grounds(Basis.SOURCE, sources=turn.memories[-MOST_LISTED:]) if turn.memories else Grounds(),
        )
    if not turn.memories or turn.has_paste or len(turn.asks) != 1 or not (terms := _terms(turn.asks[0])):
        return None
    if sentence_form(turn.asks[0]) is not Form.INTERROGATIVE and not turn.wants(Intent.FACT):
        return None
    is_own = bool(OWN.search(turn.text))
    found = [one for one in turn.memories if _is_about(one, terms) and _terms(one.text) - terms]
    found = [one for one in found if is_own or not OWN.search(one.text)]
    if not found or (turn.wants(Intent.ADVISE, Intent.WRITE) and not turn.needs("private")):
        return None
    text = reply("remembered", text="”, and later: “".join(one.text for one in found[-3:]))
    return Say(text, moves, grounds=Grounds(Basis.SOURCE, 1.0, sources=tuple(found[-3:])))


def _terms(text: str) -> set[str]:
    words = content_words(re.sub(r"['’]s\b", "", text))
    return {stem(NAMING.get(word, word)) for word in words if word not in FILLER | listed("recalling")}


def _list(memories: Sequence[Source]) -> str:
    lines = [f"- {one.text} (memory {one.place})" for one in memories[-MOST_LISTED:]]
    return "\n".join(lines + [f"- and {len(memories) - len(lines)} older ones"] * (len(memories) > len(lines)))
