"""Keep what the user asks to have remembered, give it back, and forget it. Nothing is kept unasked."""

import re
from collections.abc import Sequence

from chatbot.errors import GriceError
from chatbot.messages import MEMORY, Basis, Grounds, MoveName, Source
from chatbot.policy.phrases import listed, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.reminders import STANDING
from chatbot.policy.steps import Plan, Say, call, made
from pragmatics import Intent, Role
from pragmatics.annotate.form import sentence_form
from pragmatics.results import Form
from pragmatics.text.sentences import segment
from pragmatics.text.vocabulary import FILLER, content_words, share_in, stem, stems

OPENING = r"(?i)(?:(?:hey|hi|ok|okay|oh|and|also|now|please|grice|actually|btw|by the way|i want you to)[,!]? )*"
POLITE = r"(?:(?:can|could|would|will) you (?:please )?)"
KEEP = re.compile(
    rf"{OPENING}(?P<polite>{POLITE})?(?:remember|memori[sz]e|do(?: not|n['’]?t) forget)"
    r"(?: for (?:later|next time|the future))?(?P<that> th(?:at|is)\b)?[:,]?(?P<rest>(?:\s.*)?)",
    re.DOTALL,
)
FORGET = re.compile(rf"{OPENING}(?:{POLITE}|you can )?forget\b(?: about)?(?P<rest>.*)")
LIST = re.compile(
    r"(?i)what (?:do you (?:remember|know about me)|have i asked you to remember|are (?:your|my) memories)"
    r"(?: about me)?\W*"
)
OWN = re.compile(r"(?i)\b(?:i|me|my|we|us|our)\b")
ANSWERS = 0.45  # a cosine, set on model-written pairs
MOST_LISTED = 30


def keep_memory(turn: TurnReading) -> Plan[tuple[Say | None, str]]:
    """What to say to a request to remember, and whatever else the turn asks."""
    sentences = segment(turn.text)
    found = ((at, KEEP.fullmatch(one.text.rstrip(".!? "))) for at, one in enumerate(sentences[:4]) if one.worded)
    at, asked = next(((at, asked) for at, asked in found if asked), (0, None))
    if not asked or turn.question.attachments:
        return None, ""
    asks = [one for one in sentences[at + 1 :] if one.text in turn.asks and not STANDING.match(one.text)]
    end = asks[0].start if asks else len(turn.text)
    text = re.sub(r"(?i),? (?:please|for me|for later)$", "", asked["rest"]).strip(" :")
    if text or turn.text[sentences[at].end : end].strip():
        text = turn.text[turn.text.index(text, sentences[at].start + asked.start("rest")) : end].strip(" :.!\n")
        text = re.sub(r"(?i)(?:,? (?:please|for me|for later))?[.!?]*$", "", text)
    elif asked["that"]:
        said = (one.content for one in reversed(turn.history) if one.role is Role.USER)
        text = (turn.text[: sentences[at].start] or next(said, "")).strip().rstrip(".!")
    if not _is_to_keep(turn, asked, text, sentences[at].text) or (asks and not OWN.search(text)):
        return None, ""
    if "remember" not in turn.tools:
        return Say(reply("not_kept"), made(MoveName.MEMORY, "A private chat keeps nothing.")), turn.text[end:]
    try:
        kept: Source = yield call("remember", text=text)
    except GriceError as error:
        return Say(f"I haven't kept that. {error}", made(MoveName.MEMORY, "It could not be kept.")), turn.text[end:]
    moves = made(MoveName.MEMORY, f"Kept as memory {kept.place}.")
    return Say(reply("kept", text=kept.text), moves, grounds=Grounds(sources=(kept,))), turn.text[end:]


def _is_to_keep(turn: TurnReading, asked: re.Match[str], text: str, sentence: str) -> bool:
    """Not "Remember when we…?", "Can you remember my name?" or "Remember the Titans"."""
    is_clause = sentence_form(text) is Form.DECLARATIVE
    if sentence.endswith("?") and not (asked["polite"] and (asked["that"] or is_clause)):
        return False
    if re.match(r"(?i)(?:when|what|who|how|where|why)\b", text) or text.endswith("?"):
        return False
    return bool(
        text and (asked["that"] or is_clause or ":" in sentence or STANDING.match(text) or "my " in text.lower())
    )


def forget_memory(turn: TurnReading) -> Plan[Say | None]:
    """Unless it follows a memory or names one, "forget that" only means "never mind"."""
    if not (asked := FORGET.fullmatch(turn.text)) or len(segment(turn.text)) > 1:
        return None
    terms, moves = _terms(asked["rest"]), made(MoveName.MEMORY, "The turn asks to forget something.")
    if re.search(r"(?i)\b(?:everything|all)\b", asked["rest"]) and not terms - {stem("everything"), stem("memory")}:
        return Say(reply("forget_all"), moves) if turn.memories and not turn.history else None
    if terms:
        shares = {one: share_in(terms, stems(one.text)) for one in turn.memories}
        meant = [one for one, share in shares.items() if share == max(shares.values()) > 0.5]
    elif turn.history:
        cited = {(one.origin, one.place) for one in turn.history[-1].grounds.sources}
        meant = [one for one in turn.memories if (MEMORY, one.place) in cited]
    else:
        meant = list(turn.memories[-1:]) if re.fullmatch(r"(?i) that\W*", asked["rest"]) else []
    if not meant:
        return Say(reply("no_such_memory"), moves) if re.match(r"(?i) (?:that (?:i|my)|my)\b", asked["rest"]) else None
    if len(meant) > 1:
        return Say(reply("which_memory", memories=_list(meant)), moves, grounds=Grounds(sources=tuple(meant)))
    if "forget" not in turn.tools:
        return Say(reply("not_forgotten", id=meant[0].place), moves)
    yield call("forget", ids=[meant[0].place])
    return Say(reply("forgotten" if terms or turn.history else "last_forgotten"), moves)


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
    cosines = turn.similarity(turn.asks[0], [one.text for one in turn.memories])
    is_private = turn.needs("private")
    found = [
        memory
        for memory, cosine in zip(turn.memories, cosines, strict=True)
        if cosine >= ANSWERS and share_in(terms, stems(memory.text)) >= (0.5 if is_private else 1)
        if stems(memory.text) - terms and (is_private or OWN.search(turn.text) or not OWN.search(memory.text))
    ]
    if not found or (turn.wants(Intent.ADVISE, Intent.WRITE) and not is_private):
        return None
    text = reply("remembered", text="”, and later: “".join(one.text for one in found[-3:]))
    return Say(text, moves, grounds=Grounds(Basis.SOURCE, 1.0, sources=tuple(found[-3:])))


def _terms(text: str) -> set[str]:
    return {stem(word) for word in content_words(text) if word not in FILLER | listed("recalling") | {"forget"}}


def _list(memories: Sequence[Source]) -> str:
    lines = [f"- {one.text} (memory {one.place})" for one in memories[-MOST_LISTED:]]
    return "\n".join(lines + [f"- and {len(memories) - len(lines)} older ones"] * (len(memories) > len(lines)))
