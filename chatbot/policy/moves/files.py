"""Answer from attached files: read the passages that matter, cite them, and admit when they do not say."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from chatbot.backends.annotator import LayerError
from chatbot.files.spreadsheets import TABLES, header_above
from chatbot.messages import PLAIN, Basis, Grounds, Move, MoveName
from chatbot.policy.drafts import answered, draft
from chatbot.policy.moves.length import lengths_of
from chatbot.policy.moves.quoting import is_lookup, quote_answer, quote_sentence, source_word
from chatbot.policy.phrases import listed, live_source, mentions, prompt, reply
from chatbot.policy.reading import SURE, TurnReading
from chatbot.policy.rules.counts import Brief
from chatbot.policy.steps import Answer, Generate, Plan, Say, call, made
from chatbot.retrieval.citations import cite, sources_of
from chatbot.retrieval.passages import Passage, corpus_of, in_order, within
from chatbot.tools.checking import Checked
from chatbot.tools.search import Found
from pragmatics import Intent, Role
from pragmatics.grounding.claims import ADMISSION, claims_in
from pragmatics.text.sentences import count_words
from pragmatics.text.vocabulary import FILLER, content_words

# Cosines: for a later turn to be about the files, and for a sentence to be quoted.
RELATED, CLOSE = 0.3, 0.45
FRAGMENT_WORDS = 2
RERANKED = 6
LEAST_MARGIN = -4.0  # of the reader's, set on the validation split of squad2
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
    query = turn.text if len(keywords) > 1 else f"{asked_before(turn)} {turn.text}".strip()
    found: Found = yield call("search_files", query=query, keywords=keywords)
    # What no model could know, asked straight after an answer from the files, is being asked of them.
    follows_on = any(message.made(MoveName.FILES) for message in turn.history[-1:])
    carries_on = follows_on and turn.needs("live", "private") and not live_source(ask)
    if not (named or carries_on or (found.hits and found.hits[0].cosine >= RELATED and (found.known or follows_on))):
        return None
    is_short = turn.wants(Intent.FACT, sure=0) or turn.depth("brief") >= 0.5
    if not is_short and found.known < 0.5 and (whole := _whole(turn)):
        return None if whole == turn.as_usual else whole
    names = ", ".join(file.name for file in files)
    if not (passages := _to_read(turn, found)):
        return _silent(made(MoveName.FILES, "No passage has any of the question's words."), "silent")
    if not _reads_all(turn) and is_lookup(turn, found.hits):
        moves = made(MoveName.FILES, f"A question about {names}: the reader searched {found.total:,} passages.")
        with suppress(LayerError):  # the reader could not be fetched, so the model reads
            ranked = yield call("rerank", question=query, passages=found.hits[:RERANKED])
            answer = yield from quote_answer(turn, ranked, LEAST_MARGIN, PLAIN, moves)
            return answer or _closest(turn, ranked, moves)
    read = "all of it" if _reads_all(turn) else f"{len(passages)} of {found.total:,} passages"
    moves = made(MoveName.FILES, f"A question about {names}: the model read {read}.")
    return (yield from read_passages(turn, passages, found.hits, moves))


def asked_before(turn: TurnReading) -> str:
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
        whole = (Passage(at, 0, file.text, name=file.name) for at, file in enumerate(turn.files) if not file.pages)
        paged = (one for one in corpus_of(turn.files).passages if one.place)
        return in_order(one for one in (*whole, *paged) if one.text.strip())
    passages = found.hits if _reads_all(turn) else within(found.hits, turn.room)
    chosen = {(one.source, one.start): one for one in passages}
    for one in passages:
        if (file := turn.files[one.source]).name.lower().endswith(TABLES):
            start, header = header_above(file.text, one.start)
            line = file.text.count("\n", 0, start) + 1
            chosen.setdefault((one.source, start), replace(one, start=start, text=header, line=line))
    return in_order(chosen.values())


def read_passages(
    turn: TurnReading, passages: Sequence[Passage], hits: Sequence[Passage], moves: tuple[Move, ...]
) -> Plan[Answer]:
    """Have the model answer from the passages. Its first sentence decides whether they answer at all."""
    step = Generate(
        prompt("files", passages="\n".join(passage.text for passage in passages), question=turn.text),
        hidden_prefill="" if turn.wants(Intent.WRITE) else prompt("files_prefill"),
        hint=prompt("files_hint"),
        passages=tuple(passages),
        moves=moves,
        grounds=Grounds(Basis.SOURCE, sources=sources_of(one for one in passages if one.origin)),
    )
    if lengths_of(turn) or turn.wants(Intent.WRITE, Intent.ADVISE) or OF_THE_WHOLE.search(turn.text):
        return step
    first = yield from draft(replace(step, rules=(Brief(),)))
    if "\n" in first or not (first.endswith((".", "!", '"')) or _is_fragment(first)):
        return step  # it leads on, or says nothing of the files
    # "At 9" and "It opens at 9" may be true of something other than what was asked, so entailment proves nothing.
    is_elliptical = not ADMISSION.search(first) and (PRONOUN.match(first) or _is_fragment(first))
    if not (is_elliptical or ADMISSION.search(first)):
        checked: Checked = yield call("check", claim=first, passages=list(passages))
        if checked.is_supported:
            return answered(step, first) if turn.depth("brief") >= 1 - SURE else replace(step, prefill=first)
        if checked.is_contradicted:
            return replace(quote_sentence("own_words", checked.nearest, moves), question=step.question)
    return replace(_closest(turn, hits, moves, bool(is_elliptical)), question=step.question)


def _closest(turn: TurnReading, hits: Sequence[Passage], moves: tuple[Move, ...], answers: bool = False) -> Say:
    """The sentence that is most about the question, if one is."""
    sentences = [sentence for hit in hits[:2] for sentence in hit.sentences()]
    cosines = turn.similarity(turn.text, [sentence.text for sentence in sentences])
    if max(cosines, default=0) < (RELATED if answers else CLOSE):
        return _silent(moves, "sources_silent" if hits and hits[0].origin else "silent")
    wording, basis = ("own_words", Basis.SOURCE) if answers else ("nearly_silent", Basis.NONE)
    return quote_sentence(wording, sentences[cosines.index(max(cosines))], moves, basis)


def _silent(moves: tuple[Move, ...], wording: str) -> Say:
    return Say(reply(wording), moves, grounds=Grounds(Basis.NONE))


def _is_fragment(answer: str) -> bool:
    return 0 < count_words(answer) <= FRAGMENT_WORDS and not answer.endswith(":")


def cite_sources(passages: Sequence[Passage], answer: str) -> Plan[Say]:
    """The footnote of an answer from the files."""
    checks: dict[str, Checked] = {}
    try:
        for claim in claims_in(answer):
            checks[claim] = yield call("check", claim=claim, passages=list(passages))
    except LayerError as error:
        return Say("", made(MoveName.OFF, f"The answer was not checked. {error}"))
    sources = [checked.nearest for checked in checks.values() if checked.is_supported]
    notes = [f"Source: {cite(sources)}" if sources else f"Read: {cite(passages)}"]
    unsupported = [claim for claim in checks if not checks[claim].is_supported]
    notes += [f"Not supported by the {source_word(passages)}: “{claim}”" for claim in unsupported]
    confidence = min((checked.chance for checked in checks.values()), default=None)
    basis = Basis.MODEL if unsupported and not sources else Basis.SOURCE
    return Say("", footnote="\n\n".join(notes), grounds=Grounds(basis, confidence, sources=sources_of(sources)))
