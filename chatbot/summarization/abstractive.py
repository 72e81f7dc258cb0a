"""Have a model write the summary. A text beyond its window is read in parts, and the best of their summaries kept."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import fields, replace

from chatbot.backends.engines import Engines
from chatbot.backends.seq2seq import Rewriter, Search
from chatbot.errors import GriceError
from chatbot.progress import Progress
from chatbot.summarization.extractive import conclusion, in_order, term_weights
from chatbot.summarization.selection import Candidate, Objective, choose, repeats
from chatbot.summarization.source import WORDING, Sentence, joined
from pragmatics import Role, Utterance
from pragmatics.text.prose import sentences
from pragmatics.text.sentences import count_words

ARTICLE_MODEL = "facebook/bart-large-cnn"
STEP = "Summarizing"
TOKENS_A_WORD = 1.4
# A model favours the start of what it reads, so the parts of a long text are kept well short of its window.
PART_TOKENS, PART_SUMMARY_TOKENS = 512, (25, 100)
CHAT_PART_TOKENS, SMALLEST_ROOM = 1500, 200
SENTENCE_WORDS = 18
ENDED = re.compile(r"[.!?。…][\"'”’)]*$")
PREAMBLE = re.compile(r"(?i)^(?:here(?: is|'s)[^:\n]{0,60}|summary):\s*")


def write_summary(
    engines: Engines, model: str, text: Sequence[Sentence], budget: int, query: str
) -> tuple[list[str], int]:
    """The sentences, and the number of parts in which the text was read."""
    by_chat = model == engines.settings.model or not engines.is_seq2seq(model)
    drafts = _by_chat(engines, model, text, budget, query) if by_chat else _by_seq2seq(engines, model, text, budget)
    written = [
        Sentence(" ".join(part.text.split()), number, place)
        for number, draft in enumerate(drafts)
        for place, part in enumerate(sentences(draft))
    ]
    if len(drafts) == 1:
        return [one.text for one in _first(written, budget)], 1
    # A model slights the end of what it reads, so the text's own conclusion is on offer too.
    written += [Sentence(one.text, len(drafts), place) for place, one in enumerate(conclusion(text))]
    kept = _of_each_part(written, budget, len(drafts))
    return [one.text for one in kept], len(drafts)


def _first(written: Sequence[Sentence], budget: int) -> list[Sentence]:
    kept: list[Sentence] = []
    for one in written:
        if one.words <= budget and all(one.text != other.text for other in kept):
            kept.append(one)
            budget -= one.words
    return kept


def _of_each_part(written: Sequence[Sentence], budget: int, parts: int) -> list[Sentence]:
    """The parts take turns, beginning with the first and the conclusion."""
    weights = term_weights(written, {})
    candidates = [
        Candidate(
            one, sum(weights[term] for term in one.terms) / (1 + one.place), dict.fromkeys(one.terms, 1), one.document
        )
        for one in written
    ]
    chosen = in_order(choose(candidates, Objective(weights), budget, {0: 1.2, parts: 1.1}))
    return [one for place, one in enumerate(chosen) if not any(repeats(one, other) for other in chosen[:place])]


def _parts(text: Sequence[Sentence], size: Callable[[str], int], room: int, part_room: int) -> list[str]:
    """The whole text if it fits `room`, and otherwise parts of like size."""
    whole = joined(text)
    if len(whole) < 10 * room and size(whole) <= room:
        return [whole]
    sizes = [size(one.quoted) + 1 for one in text]
    even = sum(sizes) / math.ceil(sum(sizes) / min(room, part_room))
    runs: list[list[Sentence]] = [[]]
    used = 0
    for one, tokens in zip(text, sizes, strict=True):
        if used and (used >= even or used + tokens > room):
            runs.append([])
            used = 0
        runs[-1].append(one)
        used += tokens
    return list(map(joined, runs))


def own_search(model: Rewriter) -> tuple[str, Search]:
    """The prefix and the search with which a checkpoint summarizes."""
    own = {key: value for key, value in (model.generation | model.task("summarization")).items() if value is not None}
    return own.get("prefix", ""), Search(
        **{field.name: own[field.name] for field in fields(Search) if field.name in own}
    )


def _by_seq2seq(engines: Engines, name: str, text: Sequence[Sentence], budget: int) -> list[str]:
    model = engines.seq2seq(name)
    prefix, search = own_search(model)
    parts = _parts(text, lambda part: len(model.tokens(part)), model.window - len(model.tokens(prefix)), PART_TOKENS)
    if len(parts) > 1:
        search = replace(search, min_length=PART_SUMMARY_TOKENS[0], max_length=PART_SUMMARY_TOKENS[1])
    else:  # made to go on for longer than the text has matter for, it invents
        search = replace(search, min_length=min(search.min_length, budget))
    results = model.generate([prefix + part for part in parts], search, STEP, engines.report)
    return [_whole_sentences(best, len(model.tokens(best)) < search.max_length - 2) for (best,) in results]


def _by_chat(engines: Engines, name: str, text: Sequence[Sentence], budget: int, query: str) -> list[str]:
    backend = engines.chat(name)
    most = min(round(TOKENS_A_WORD * budget) + 20, backend.context_size // 4)

    kind = WORDING["dialogue" if text[0].speaker else "text"]

    def prompt(part: str, words: int) -> list[str]:
        """After a worked example, without which a small model says only what was "discussed"."""
        asked = kind["prompt"].format(text=part, words=words) + WORDING["query"].format(query=query) * bool(query)
        example = kind["prompt"].format(text=kind["example"], words=count_words(kind["summary"]))
        return [example, kind["summary"], asked]

    def size(part: str) -> int:
        return backend.count_tokens([Utterance(Role.USER, part)]) - bare

    bare = backend.count_tokens([Utterance(Role.USER, "")])
    room = backend.context_size - 3 * bare - size(" ".join(prompt("", budget))) - most
    if room < SMALLEST_ROOM:
        raise GriceError(f"A context of {backend.context_size:,} tokens is too small to summarize in. Choose a larger.")
    parts = _parts(text, size, room, CHAT_PART_TOKENS)
    share = min(budget, max(2 * SENTENCE_WORDS, 2 * budget // len(parts)))
    drafts = []
    for done, part in enumerate(parts):
        said, ended = engines.complete(backend, prompt(part, share), most, Progress(STEP, done, len(parts)))
        borrowed = [name for name in kind["names"] if name not in part]
        own = (one.text for one in sentences(_whole_sentences(PREAMBLE.sub("", said), ended)))
        drafts.append("\n\n".join(one for one in own if not any(name in one for name in borrowed)))
    return drafts


def _whole_sentences(draft: str, ended: bool) -> str:
    found = sentences(draft)
    return draft if ended or ENDED.search(draft) or not found else draft[: found[-1].start]
