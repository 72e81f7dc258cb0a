"""Answer from attached files: read the passages that matter, cite them, and admit when they do not say."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chatbot.backends.annotator import LayerError
from chatbot.files.spreadsheets import SUFFIXES, header_above
from chatbot.messages import MoveName
from chatbot.policy.drafts import answered, draft
from chatbot.policy.moves.length import lengths_of
from chatbot.policy.phrases import listed, live_source, mentions, prompt, reply
from chatbot.policy.reading import SURE, TurnReading
from chatbot.policy.rules.counts import Brief
from chatbot.policy.steps import Answer, Generate, Plan, Say, call, made
from chatbot.retrieval.citations import cite
from chatbot.retrieval.passages import Passage, in_order, within
from chatbot.tools.checking import Checked
from chatbot.tools.search import Found
from pragmatics import Intent, Role
from pragmatics.grounding.claims import ADMISSION, claims_in
from pragmatics.text.sentences import count_words
from pragmatics.text.vocabulary import FILLER, content_words

# Cosines: for a later turn to be about the files, and for a sentence to be quoted.
RELATED, CLOSE = 0.3, 0.45
FRAGMENT_WORDS = 2
LOOKS_UP = re.compile(r"(?i)(?:what|who|when|where|which|why|how)")
OF_THE_WHOLE = re.compile(r"(?i)\b(?:all|every|list|main|key)")
OF_THE_TEXT = re.compile(
    r"(?i)\b(?:overall|gist|about\W*$|bugs?|errors?|typos?|mistakes?|wrong|review|tone"
    r"|how many (?:lines|rows|times|words))"
)
PRONOUN = re.compile(r"(?i)(?:it|they|he|she)\b")


def answer_from_files(turn: TurnReading) -> Plan[Answer | None]:
    files, ask = turn.files, " ".join(turn.asks) if turn.files else ""
    if not ask or turn.wants(Intent.SOCIAL):
        return None
    general = listed("files") | FILLER | {word for file in files for word in content_words(file.name)}
    keywords = sorted(set(content_words(ask)) - general)
    named = bool(turn.question.attachments or mentions("files", ask) or any(file.name in ask for file in files))
    reworks = turn.wants(Intent.SUMMARIZE, Intent.TRANSLATE, Intent.SHORTEN, sure=0)
    needs_more = OF_THE_TEXT.search(ask) or (OF_THE_WHOLE.search(ask) and not _reads_all(turn))
    if reworks or not keywords or turn.wants(Intent.WRITE) or needs_more:
        pointed = named or re.search(r"(?i)\b(?:it|this|whole)\b", ask)
        needs_all = not keywords or (reworks and not LOOKS_UP.match(ask))
        if pointed and ((whole := _whole(turn)) or needs_all):
            return None if whole == turn.as_usual else whole
    query = turn.text if len(keywords) > 1 else f"{_asked_before(turn)} {turn.text}".strip()
    found: Found = yield call("search_files", query=query, keywords=keywords)
    # What no model could know, asked straight after an answer from the files, is being asked of them.
    follows_on = any(message.made(MoveName.FILES) for message in turn.history[-1:])
    carries_on = follows_on and turn.needs("live", "private") and not live_source(ask)
    if not (named or carries_on or (found.hits and found.hits[0].cosine >= RELATED and (found.known or follows_on))):
        return None
    is_lookup = turn.wants(Intent.FACT, sure=0) or turn.depth("brief") >= 0.5
    if not is_lookup and found.known < 0.5 and (whole := _whole(turn)):
        return None if whole == turn.as_usual else whole
    return (yield from _answer(turn, found))


def _asked_before(turn: TurnReading) -> str:
    pointing = re.search(r"(?i)^\W*(?:and|what about|how about)\b|\b(?:it|that|they|he|she)\b", turn.text)
    asked = (message.content for message in reversed(turn.history) if message.role is Role.USER)
    return next(asked, "")[-200:] if pointing else ""


def _whole(turn: TurnReading) -> Generate | None:
    """The turn with every file that the model has not seen whole, if that fits."""
    seen = [file for message in turn.history for file in message.attachments]
    unseen = tuple(file for file in turn.files if file not in seen)
    whole = replace(turn, question=replace(turn.question, attachments=unseen))
    return whole.as_usual if whole.fits else None


def _reads_all(turn: TurnReading) -> bool:
    return sum(len(file.text) for file in turn.files) <= turn.room


def _to_read(turn: TurnReading, found: Found) -> list[Passage]:
    """With the header of each table, without which its rows mean little."""
    if _reads_all(turn) and len(found.hits) < found.total:
        return [Passage(source, 0, file.text) for source, file in enumerate(turn.files) if file.text.strip()]
    passages = found.hits if _reads_all(turn) else within(found.hits, turn.room)
    chosen = {(one.source, one.start): one for one in passages}
    for one in passages:
        if (file := turn.files[one.source]).name.lower().endswith((".csv", ".tsv", *SUFFIXES)):
            start, header = header_above(file.text, one.start)
            chosen.setdefault((one.source, start), Passage(one.source, start, header))
    return in_order(chosen.values())


def _answer(turn: TurnReading, found: Found) -> Plan[Answer]:
    """The first sentence decides whether the files answer at all."""
    if not (passages := _to_read(turn, found)):
        return Say(reply("silent"), made(MoveName.FILES, "No passage has any of the question's words."))
    read = "all of it" if _reads_all(turn) else f"{len(passages)} of {found.total:,} passages"
    names = ", ".join(file.name for file in turn.files)
    step = Generate(
        prompt("files", passages="\n".join(passage.text for passage in passages), question=turn.text),
        hidden_prefill="" if turn.wants(Intent.WRITE) else prompt("files_prefill"),
        hint=prompt("files_hint"),
        sources=tuple(passages),
        moves=made(MoveName.FILES, f"A question about {names}: the model read {read}."),
    )
    if lengths_of(turn) or turn.wants(Intent.WRITE, Intent.ADVISE) or OF_THE_WHOLE.search(turn.text):
        return step
    first = yield from draft(replace(step, rules=(Brief(),)))
    if "\n" in first or not (first.endswith((".", "!", '"')) or _is_fragment(first)):
        return step  # it leads on, or says nothing of the files
    # "At 9" and "It opens at 9" may be true of something other than what was asked, so entailment proves nothing.
    is_elliptical = not ADMISSION.search(first) and (PRONOUN.match(first) or _is_fragment(first))
    if not (is_elliptical or ADMISSION.search(first)):
        checked: Checked = yield call("check", claim=first, passages=passages)
        if checked.is_supported:
            return answered(step, first) if turn.depth("brief") >= 1 - SURE else replace(step, prefill=first)
        if checked.is_contradicted:
            return _quoted(turn, step, "own_words", checked.nearest)
    sentences = [sentence for hit in found.hits[:2] for sentence in hit.sentences()]
    cosines = turn.similarity(turn.text, [sentence.text for sentence in sentences])
    if max(cosines, default=0) < (RELATED if is_elliptical else CLOSE):
        return Say(reply("silent"), step.moves)
    return _quoted(
        turn, step, "own_words" if is_elliptical else "nearly_silent", sentences[cosines.index(max(cosines))]
    )


def _is_fragment(answer: str) -> bool:
    return 0 < count_words(answer) <= FRAGMENT_WORDS and not answer.endswith(":")


def _quoted(turn: TurnReading, step: Generate, wording: str, sentence: Passage) -> Say:
    text = reply(wording, sentence=" ".join(sentence.text.split()))
    return Say(text, step.moves, f"Source: {cite(turn.files, [sentence])}", question=step.question)


def cite_sources(turn: TurnReading, passages: Sequence[Passage], answer: str) -> Plan[Say]:
    """The footnote of an answer from the files."""
    checks: dict[str, Checked] = {}
    try:
        for claim in claims_in(answer):
            checks[claim] = yield call("check", claim=claim, passages=list(passages))
    except LayerError as error:
        return Say("", made(MoveName.OFF, f"The answer was not checked. {error}"))
    sources = [checked.nearest for checked in checks.values() if checked.is_supported]
    notes = [f"Source: {cite(turn.files, sources)}" if sources else f"Read: {cite(turn.files, passages)}"]
    notes += [f"Not supported by the file: “{claim}”" for claim in checks if not checks[claim].is_supported]
    return Say("", footnote="\n\n".join(notes))
