"""Hand a request for a summary or a translation to the models that are made for it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chatbot.documents import readable
from chatbot.messages import Attachment, MoveName
from chatbot.policy.moves.form import keep_form
from chatbot.policy.moves.length import lengths_of
from chatbot.policy.phrases import listed, mentions
from chatbot.policy.plan import ReplyPlan, settled
from chatbot.policy.situation import Situation
from chatbot.prose import count_words
from chatbot.summarization.account import account
from chatbot.summarization.methods import Method
from chatbot.summarization.summarizer import SHORTEST_ARTICLE, NoRoomError, Wanted, summarize
from chatbot.translation.languages import NAMES
from chatbot.translation.routes import NoRouteError, chat_pairs
from chatbot.translation.translator import translate
from pragmatics import Intent
from pragmatics.maxims.vocabulary import content_words
from pragmatics.sentences import Kind, segment

LONGEST_REQUEST = 160  # characters
LANGUAGE = "|".join(re.escape(name) for name in NAMES if len(name) > 2 or not name.isascii())
INTO = re.compile(rf"(?i)\b(?:in|into|to|auf|en) ({LANGUAGE})\b")
FROM = re.compile(rf"(?i)\bfrom ({LANGUAGE})\b")
PHRASE = re.compile(r"(?i)\b(?:translate|(?P<say>how (?:do|would) (?:you|i) say)) (.+)")
POINTER = re.compile(r"(?i)(?:the|this|that|these|it|my|your|our)\b")
QUOTED = re.compile(r"""["“]([^"”]+)["”]|(?<!\w)['‘](.+)['’](?!\w)""")
SUMMARY = re.compile(r"(?i)\b(?:summar(?:y|i[sz]e)|tl;? ?dr|sum (?:\w+ ){0,2}up|recap|gist)\b")
FOCUS = re.compile(r"(?i)\b(?:focus(?:s?ing|ed)? on|regarding|says? about|said about) (.+)")
OF_THE_CHAT = re.compile(r"(?i)\b(?:(?:this|the|our|whole) (?:chat|conversation)|so far)\b")
NOT_PROSE = re.compile(r"(?i)\.(?:py|js|ts|c|h|cpp|rs|go|java|rb|sh|sql|css|json|ya?ml|toml|xml|log|diff|patch)$")


def summarize_text(situation: Situation) -> ReplyPlan | None:
    """A summary in a stated form, such as three bullets, is left to the chat model if that can read the text."""
    request, pasted = _split(situation.text, SUMMARY)
    turn = _alone(situation, request)
    if not (SUMMARY.search(request) or turn.wants(Intent.SUMMARIZE)) or INTO.search(request):
        return None
    lengths, focus = lengths_of(turn), FOCUS.search(request)
    rest = FOCUS.sub("", request)
    for length in lengths:
        rest = rest.replace(length.phrase, "")
    shaped = keep_form(turn, turn.as_usual) or any(length.unit != "word" for length in lengths)
    is_plain = not shaped and _only(rest, situation, "summarizing")
    if not is_plain and (not (pasted or situation.question.attachments) or situation.fits):
        return None
    if not (documents := _material(situation, request, pasted)):
        return None
    limits = [int(length.most) for length in lengths if length.unit == "word" and length.most < 10**6]
    wanted = Wanted(words=min(limits, default=None), query=focus[1] if focus else "")
    if documents[0].name == "the last reply":  # at once, and with no download
        wanted = replace(wanted, method=Method.EXTRACTIVE)
    elif not focus and sum(count_words(document.text) for document in documents) < SHORTEST_ARTICLE:
        wanted = replace(wanted, model=situation.speaker.settings.model)
    try:
        summary = summarize(situation.engines, documents, wanted)
    except NoRoomError:
        return None
    points = [point.text for point in summary.points]
    text = summary.text if summary.method is Method.ABSTRACTIVE or len(points) < 2 else "- " + "\n- ".join(points)
    notes = list(account(summary))
    return _done(text or notes.pop(), notes, MoveName.SUMMARIZE, documents)


def translate_text(situation: Situation) -> ReplyPlan | None:
    request, pasted = _split(situation.text, INTO)
    if not (targets := list(INTO.finditer(request))):
        return None
    target, source = targets[-1], FROM.search(request)
    rest = FROM.sub("", request[: target.start()] + request[target.end() :])
    phrase = None if pasted or situation.question.attachments else PHRASE.search(request[: target.start()])
    if re.match(r"(?i)\W*(?:is|are|was|why)\b", rest):
        return None
    if _only(rest, situation, "translating") and not (phrase and phrase["say"] and not POINTER.match(phrase[2])):
        is_bare = set(content_words(rest)) <= listed("filler")
        if not (is_bare or re.search(r"(?i)\btranslat", rest) or _alone(situation, request).wants(Intent.TRANSLATE)):
            return None
    elif phrase:
        pasted = FROM.sub("", phrase[2]).strip()
        if (POINTER.match(pasted) and not phrase["say"]) or not _only(
            request[target.end() :], situation, "translating"
        ):
            return None
    else:
        return None
    if not (documents := _material(situation, request, pasted)):
        return None
    code, given = NAMES[target[1].casefold()], source and NAMES[source[1].casefold()]
    try:
        done = [translate(situation.engines, readable(document).text, code, given) for document in documents]
    except NoRouteError as error:
        if chat_pairs(situation.speaker.settings.model) is None and situation.fits:
            return None  # a model of the user's own choosing may well know the language
        return settled(f"I can't translate that. {error}", MoveName.TRANSLATE, "No model here is known to be able to.")
    notes = dict.fromkeys(line for one in done for line in one.account())
    return _done("\n\n".join(one.text.strip() for one in done), notes, MoveName.TRANSLATE, documents)


def _done(text: str, notes: Iterable[str], move: MoveName, documents: Sequence[Attachment]) -> ReplyPlan:
    plan = settled(text, move, f"Asked to {move} {', '.join(document.name for document in documents)}.")
    footnote = "\n\n".join(notes)
    return replace(plan, footnote=(lambda said: footnote) if footnote else None)


def _split(text: str, asks: re.Pattern[str]) -> tuple[str, str]:
    """The request, and the text that comes after it, before it, or within its quotation marks."""
    head = re.match(rf"(?s)([^:\n]{{1,{LONGEST_REQUEST}}})(?::\s+|\n\s*)(\S.*)", text)
    before, _, last = text.rpartition("\n")
    if head and asks.search(head[1]):
        quoted = QUOTED.fullmatch(head[2])
        return head[1], quoted[1] or quoted[2] if quoted else head[2]
    if before.strip() and len(last) <= LONGEST_REQUEST and asks.search(last):
        return last, before
    if head:
        return head[1], head[2]
    if len(text) <= 10 * LONGEST_REQUEST and (quoted := QUOTED.search(text)):
        return text.replace(quoted[0], "this"), quoted[1] or quoted[2]
    return (text, "") if len(text) <= 2 * LONGEST_REQUEST else ("", text)


def _alone(situation: Situation, request: str) -> Situation:
    """The request without its text, which may be in any language."""
    return replace(situation, question=replace(situation.question, content=request, attachments=()))


def _only(request: str, situation: Situation, task: str) -> bool:
    """Whether it asks for the task and for nothing else."""
    names = {word for file in situation.files for word in content_words(file.name)}
    return set(content_words(request)) <= listed("filler") | listed("texts") | listed(task) | names


def _material(situation: Situation, request: str, pasted: str) -> Sequence[Attachment]:
    """None of it, if it is code."""
    named = [file for file in situation.files if file.name in request]
    if situation.question.attachments:
        found: Sequence[Attachment] = situation.question.attachments
    elif pasted:
        found = [Attachment("the text", pasted)]
    elif situation.history and OF_THE_CHAT.search(request):
        lines = (
            f"{one.role.capitalize()}: {' '.join(one.content.split())}" for one in situation.history if one.content
        )
        found = [Attachment("this chat", "\n".join(lines))]
    elif named or (situation.files and mentions("files", request)):
        found = named or situation.files[-1:]
    else:
        found = [Attachment("the last reply", situation.last_reply)] if situation.last_reply.strip() else []
    return [] if any(map(_is_code, found)) else found


def _is_code(document: Attachment) -> bool:
    sample = readable(document).text[:5000]
    code = sum(len(part.text) for part in segment(sample) if part.kind is Kind.CODE)
    return bool(NOT_PROSE.search(document.name)) or code > 0.6 * len(sample)
