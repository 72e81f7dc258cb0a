"""Answer from attached files: read the passages that matter, cite them, and admit when they do not say."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from chatbot.files.spreadsheets import SUFFIXES, header_above
from chatbot.messages import MoveName
from chatbot.policy.moves.length import lengths_of
from chatbot.policy.phrases import listed, live_source, mentions, prompt, reply
from chatbot.policy.plan import ReplyPlan, made
from chatbot.policy.rules.counts import Brief
from chatbot.policy.situation import SURE, Situation
from chatbot.policy.support import ADMISSION, cite, footnote, sentences_of, source_of
from chatbot.retrieval.passages import Hit, Passage, shelf, within
from pragmatics import Intent, Role
from pragmatics.text.vocabulary import content_words, share_in, stem

# Cosines: for a later turn to be about the files, and for a sentence to be quoted.
RELATED, CLOSE = 0.3, 0.45
# Characters. A CPU reads about a hundred a second, and other engines are limited only by the context.
SLOW_ROOM, SLOW_ENGINES = 900, ("llama.cpp", "transformers on cpu")
CHARACTERS_A_TOKEN = 1.2  # of the context, which leaves most of it for the chat and the reply
LOOKS_UP = re.compile(r"(?i)(?:what|who|when|where|which|why|how)")
OF_THE_WHOLE = re.compile(
    r"(?i)\b(?:all|every|list|overall|main|key|gist|about\W*$|bugs?|errors?|typos?|mistakes?|wrong|review|tone"
    r"|how many (?:lines|rows|times|words))"
)


def answer_from_files(situation: Situation) -> ReplyPlan | None:
    files, ask = situation.files, " ".join(situation.asks)
    if not files or not ask or situation.wants(Intent.SOCIAL):
        return None
    general = listed("files") | listed("filler") | {word for file in files for word in content_words(file.name)}
    wanted = {stem(word) for word in content_words(ask) if word not in general}
    named = bool(situation.question.attachments or mentions("files", ask) or any(file.name in ask for file in files))
    reworks = situation.wants(Intent.SUMMARIZE, Intent.TRANSLATE, Intent.SHORTEN, sure=0)
    if reworks or not wanted or situation.wants(Intent.WRITE) or OF_THE_WHOLE.search(ask):
        pointed = named or re.search(r"(?i)\b(?:it|this|whole)\b", ask)
        needs_all = not wanted or (reworks and not LOOKS_UP.match(ask))
        if pointed and ((whole := _whole(situation)) or needs_all):
            return None if whole in (None, situation.as_usual) else whole
    found = shelf(tuple(file.text for file in files))
    query = situation.text if len(wanted) > 1 else f"{_asked_before(situation)} {situation.text}".strip()
    hits = found.search(situation.reader, query, wanted)
    known = share_in(wanted, found.index.known(wanted))
    # What no model could know, asked straight after an answer from the files, is being asked of them.
    follows_on = _follows_on(situation)
    carries_on = follows_on and situation.needs("live", "private") and not live_source(ask)
    if not (named or carries_on or (hits and hits[0].cosine >= RELATED and (known or follows_on))):
        return None
    is_lookup = situation.wants(Intent.FACT, sure=0) or situation.depth("brief") >= 0.5
    if not is_lookup and known < 0.5 and (whole := _whole(situation)):
        return None if whole == situation.as_usual else whole
    room = _room(situation)
    passages = found.passages if sum(len(file.text) for file in files) <= room else within(hits, room)
    return _answer(situation, _with_headers(situation, passages), hits, len(found.passages))


def _room(situation: Situation) -> int:
    backend = situation.speaker.backend
    room = int(backend.context_size * CHARACTERS_A_TOKEN)
    return min(room, SLOW_ROOM) if backend.engine in SLOW_ENGINES else room


def _asked_before(situation: Situation) -> str:
    pointing = re.search(r"(?i)^\W*(?:and|what about|how about)\b|\b(?:it|that|they|he|she)\b", situation.text)
    asked = (message.content for message in reversed(situation.history) if message.role is Role.USER)
    return next(asked, "")[-200:] if pointing else ""


def _follows_on(situation: Situation) -> bool:
    return any(message.made(MoveName.FILES) for message in situation.history[-1:])


def _whole(situation: Situation) -> ReplyPlan | None:
    """The turn with every file that the model has not seen whole, if that fits."""
    seen = [file for message in situation.history for file in message.attachments]
    question = replace(situation.question, attachments=tuple(file for file in situation.files if file not in seen))
    whole = replace(situation, question=question)
    return whole.as_usual if whole.fits else None


def _with_headers(situation: Situation, passages: Sequence[Passage]) -> list[Passage]:
    """A table's rows mean little without its first."""
    headers = set()
    for one in passages:
        file = situation.files[one.source]
        if file.name.lower().endswith((".csv", ".tsv", *SUFFIXES)):
            start, header = header_above(file.text, one.start)
            if not any(other.source == one.source and other.start == start for other in passages):
                headers.add(Passage(one.source, start, header))
    return sorted([*headers, *passages], key=lambda passage: (passage.source, passage.start))


def _answer(situation: Situation, passages: list[Passage], hits: Sequence[Hit], total: int) -> ReplyPlan:
    """The first sentence is checked before it is shown, and the rest once it is written."""
    files, reader = situation.files, situation.reader
    read = f"{len(passages)} of {total:,} passages" if len(passages) < total else "all of it"
    moves = made(MoveName.FILES, f"A question about {', '.join(file.name for file in files)}: the model read {read}.")
    if not passages:
        return ReplyPlan(
            None, reply("silent"), moves=made(MoveName.FILES, "No passage has any of the question's words.")
        )
    plan = ReplyPlan(
        prompt("files", passages="\n".join(passage.text for passage in passages), question=situation.text),
        cue=prompt("files_cue"),
        hint=prompt("files_hint"),
        footnote=partial(footnote, reader, files, passages),
        moves=moves,
    )
    if lengths_of(situation) or situation.wants(Intent.WRITE, Intent.ADVISE):
        return replace(plan, cue="") if situation.wants(Intent.WRITE) else plan
    first = situation.speaker.probe(situation.history, replace(plan, rules=(Brief(),)))
    if not first:  # which says nothing of the files
        return plan
    leads_on = "\n" in first or not first.endswith((".", "!", '"'))
    if not ADMISSION.search(first) and (leads_on or source_of(reader, first, passages)):
        is_enough = situation.depth("brief") >= 1 - SURE and first.endswith((".", "!", '"'))
        return plan.answered(first) if is_enough else replace(plan, opening=first)
    sentences = sentences_of([hit.passage for hit in hits[:2]])
    cosines = reader.cosines(situation.text, [sentence.text for sentence in sentences])
    if max(cosines, default=0) < CLOSE:
        return ReplyPlan(None, reply("silent"), moves=moves)
    closest = sentences[cosines.index(max(cosines))]
    text = reply("nearly_silent", sentence=" ".join(closest.text.split()))
    return replace(plan.answered(text), footnote=lambda answer: f"Source: {cite(files, [closest])}")
