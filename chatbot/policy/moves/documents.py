"""Hand a request for a summary or a translation to the models that are made for it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chatbot.files.documents import readable
from chatbot.messages import Attachment, Grounds, MoveName
from chatbot.policy.moves.form import forms_of
from chatbot.policy.moves.length import lengths_of
from chatbot.policy.phrases import listed, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.requests import (
    LANGUAGE,
    LAST_REPLY,
    SUMMARY,
    THIS_CHAT,
    TRANSLATIONS,
    Request,
    material,
    points_at_text,
    readings,
)
from chatbot.policy.steps import Plan, Say, call, made
from chatbot.store.erasing import REMOVED
from chatbot.summarization.methods import Method
from chatbot.summarization.summarizer import SHORTEST_ARTICLE, NoRoomError, Wanted
from chatbot.translation.languages import NAMES
from chatbot.translation.routes import NoRouteError, chat_pairs
from pragmatics import Intent
from pragmatics.text.prose import sentences
from pragmatics.text.sentences import count_words
from pragmatics.text.vocabulary import FILLER, content_words

FOCUS = re.compile(r"(?i)\b(?:focus(?:s?ing|ed)? on|regarding|says? about|said about) (.+)")
SOURCE_FILE = re.compile(r"(?i)\.(?:py|js|ts|c|h|cpp|rs|go|java|rb|sh|sql|css|json|ya?ml|toml|xml|log|diff|patch)$")


def summarize_text(turn: TurnReading) -> Plan[Say | None]:
    """A summary in a stated form, such as three bullets, is left to the chat model if that can read the text."""
    request = next((one for one in readings(turn.text) if _asks_for_summary(turn, one)), None)
    if request is None or not (documents := material(turn, request)):
        return None
    asked = replace(turn, question=replace(turn.question, content=request.words, attachments=()))
    lengths, focus = lengths_of(asked), FOCUS.search(request.words)
    rest = FOCUS.sub("", request.words)
    for phrase in [*(length.phrase for length in lengths), *(file.name for file in turn.files)]:
        rest = rest.replace(phrase, "")
    shaped = bool(forms_of(asked) or any(length.unit != "word" for length in lengths))
    more = [] if shaped else _other_words(rest)
    is_given = request.pasted or turn.question.attachments
    if ((shaped or more) and (turn.fits or not is_given)) or _is_code(turn, documents):
        return None
    limits = [int(length.most) for length in lengths if length.unit == "word" and length.most < 10**6]
    wanted = Wanted(words=min(limits, default=None), query=focus[1] if focus else " ".join(more))
    if documents[0].name == LAST_REPLY:  # at once, and with no download
        wanted = replace(wanted, method=Method.EXTRACTIVE)
    elif not focus and sum(count_words(document.text) for document in documents) < SHORTEST_ARTICLE:
        wanted = replace(wanted, model=turn.settings.model)
    try:
        text, notes = yield call("summarize", documents=list(documents), wanted=wanted)
    except NoRoomError:
        return None
    notes += ["The text is too long for the chat model, so the form that you asked for was not kept."] * shaped
    notes += [f"Only what bears on “{wanted.query}” was summarized."] * bool(more)
    return _done(turn, text, notes, MoveName.SUMMARIZE, documents)


def _other_words(request: str) -> list[str]:
    usual = FILLER | listed("texts") | listed("replies") | listed("summarizing")
    return [word for word in content_words(request) if word not in usual]


def _asks_for_summary(turn: TurnReading, request: Request) -> bool:
    if request.pasted and re.fullmatch(r"(?i)summary\W*", request.words):  # a heading, as in a bug report
        return False
    is_whole = request.words == turn.text and not re.search(
        r"(?i)\bnot\b|n['’]t|\bhow\b|\bthank|\ba gist", request.words
    )
    return bool(SUMMARY.match(request.words)) or (is_whole and turn.wants(Intent.SUMMARIZE))


def translate_text(turn: TurnReading) -> Plan[Say | None]:
    if not (found := _translation_asked(turn)):
        return None
    request, asked = found
    if not (documents := material(turn, request)) or _is_code(turn, documents):
        return None
    if documents[0].name == LAST_REPLY and REMOVED in turn.last_reply:
        return Say(reply("withheld"), made(MoveName.TRANSLATE, "The reply to translate is not whole."))
    source = NAMES.get((asked.groupdict().get("source") or "").casefold())
    names = [name.casefold() for name in re.findall(rf"(?i)\b(?:{LANGUAGE})(?!\w)", asked["targets"])]
    if not all(name in NAMES for name in names):  # a regex takes the Turkish İ for an i, and casefold does not
        return None
    targets = [NAMES[name] for name in names]
    try:
        text, notes = yield call("translate", documents=list(documents), targets=targets, source=source)
    except NoRouteError as error:
        if chat_pairs(turn.settings.model) is None and turn.fits:
            return None  # a model of the user's own choosing may well know the language
        return Say(
            f"I can't translate that. {error}", made(MoveName.TRANSLATE, "No model here is known to be able to.")
        )
    return _done(turn, text, notes, MoveName.TRANSLATE, documents)


def _translation_asked(turn: TurnReading) -> tuple[Request, re.Match[str]] | None:
    for request in readings(turn.text):
        for asked in filter(None, (wording.fullmatch(request.words) for wording in TRANSLATIONS)):
            parts = asked.groupdict()
            if not (words := parts.get("object")):
                of_ability = parts.get("source") and request.words.endswith("?") and not request.pasted
                return None if of_ability else (request, asked)
            if points_at_text(words, turn):
                return request, asked
            if parts.get("literal") and not (request.pasted or turn.question.attachments):
                return Request("", words), asked
    return None


def _done(turn: TurnReading, text: str, notes: Iterable[str], move: MoveName, documents: Sequence[Attachment]) -> Say:
    """What is made from replies cites their memories and sources, so that it is withheld and erased with them."""
    why = f"Asked to {move} {', '.join(document.name for document in documents)}."
    used = {LAST_REPLY: turn.history[-1:], THIS_CHAT: turn.history}.get(documents[0].name, ())
    sources = tuple(dict.fromkeys(source for one in used for source in one.grounds.sources if source.origin))
    return Say(text, made(move, why), "\n\n".join(notes), grounds=Grounds(sources=sources))


def _is_code(turn: TurnReading, documents: Sequence[Attachment]) -> bool:
    """That is for the chat model, unless a command or a corrected label has said what is wanted."""
    if turn.question.intent:
        return False
    return any(SOURCE_FILE.search(one.name) or not sentences(readable(one).text[:20_000]) for one in documents)
