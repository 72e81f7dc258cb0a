"""Take emphasis, links and tags off a sentence, and put them on its translation."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from difflib import SequenceMatcher

from chatbot.translation.verbatim import DESTINATION, NOTE, TAG, VERBATIM, keeps_verbatim
from pragmatics.text.sentences import SPACED_WORD

MARKED = re.compile(
    rf"(?<![\w\]])(?P<open>!?\[)(?P<label>(?:[^\[\]]|!\[[^\[\]]*\]){{1,600}})(?P<close>\](?:{DESTINATION}|\[[^\[\]]*\])?)"
    r"|(?<![\w*])(?P<mark>\*{1,3}|_{1,3}|~~)(?P<stressed>[^\s*_](?:.{0,300}?[^\s*_])?)(?P=mark)(?![\w*])"
    r"|(?P<tag><(?P<name>\w+)\b[^<>]*>)(?P<tagged>[^\s<](?:.{0,300}?\S)??)(?P<end></(?P=name)>)"
)
MARK = re.compile(rf"{TAG}$|[*~\[\]](?!.*[\w^]\]+$)|\]")
EDGE = re.compile(rf"(?:{TAG}|{NOTE}|<!--[^<>]*-->|\{{[\\#][^{{}}]*\}}|[*♪♫\s])+")
SHORT_LINK = re.compile(r"(?<![\]\\])\[([^\[\]]+)\](?:\[\]|(?![(\[]))")
NEARNESS = 0.8  # the weight of a place in the sentence, beside likeness
ALIKE = 0.6  # for words of a sentence to be taken for the translation of a phrase


@dataclass(frozen=True)
class Run:
    text: str
    before: str = ""
    after: str = ""


def runs_of(sentence: str) -> list[Run]:
    """Together they are the sentence. Marks that enclose the same words are one pair."""
    runs, place = [], 0
    for found in MARKED.finditer(_only_marks(sentence)):
        start, end = found.span(next(group for group in ("label", "stressed", "tagged") if found[group]))
        inner = runs_of(sentence[start:end])
        core = inner[0] if len(inner) == 1 else Run(sentence[start:end])
        before, after = sentence[found.start() : start] + core.before, core.after + sentence[end : found.end()]
        runs += [Run(sentence[place : found.start()]), Run(core.text, before, after)]
        place = found.end()
    return [run for run in (*runs, Run(sentence[place:])) if run.text]


def _only_marks(sentence: str) -> str:
    """With code, formulas and the like painted over, since nothing in them is markup."""
    return VERBATIM.sub(lambda found: found[0] if MARK.match(found[0]) else "\0" * len(found[0]), sentence)


def marked_spans(sentence: str) -> list[tuple[int, int]]:
    return [found.span() for found in MARKED.finditer(_only_marks(sentence))]


def inside_edges(sentence: str) -> tuple[int, int]:
    """Its span without the tags and notes at its ends, which a model need not see. A pair of marks is not parted."""
    edges = [found.span() for found in EDGE.finditer(sentence)]
    start = edges[0][1] if edges and edges[0][0] == 0 else 0
    end = max(start, edges[-1][0] if edges and edges[-1][1] == len(sentence) else len(sentence))
    for first, last in marked_spans(sentence):
        if (first < start) != (end < last):
            start, end = min(start, first), max(end, last)
    return start, end


def link_labels(document: str) -> set[str]:
    """Those that it defines."""
    return {_folded(found["label"]) for found in VERBATIM.finditer(document) if found["label"]}


def _folded(label: str) -> str:
    return " ".join(label.casefold().split())


def with_full_links(sentence: str, labels: Set[str]) -> str:
    """In `[guide]` and `[guide][]` the words are the label too. As `[guide][guide]`, they can be translated."""
    for found in reversed(list(SHORT_LINK.finditer(_only_marks(sentence)))):
        label = sentence[found.start(1) : found.end(1)]
        if _folded(label) in labels:
            sentence = f"{sentence[: found.start()]}[{label}][{label}]{sentence[found.end() :]}"
    return sentence


def with_short_links(translation: str, source: str) -> str:
    """A link whose words came through unchanged is written as it was."""
    for found in SHORT_LINK.finditer(source):
        if (full := f"[{found[1]}][{found[1]}]") not in source:
            translation = translation.replace(full, found[0], 1)
    return translation


def keeps_markup(source: str, translation: str) -> bool:
    before, after = runs_of(source), runs_of(translation)
    marks = [sorted((run.before, run.after) for run in runs if run.before) for runs in (before, after)]
    return marks[0] == marks[1] and keeps_verbatim(bare(before), bare(after))


def bare(runs: Sequence[Run]) -> str:
    return "".join(run.text for run in runs)


def marked_up(translation: str, runs: Sequence[Run], phrases: Mapping[str, str]) -> tuple[str, bool]:
    """The translation with its marks, and whether they surely stand on the right words.

    `phrases` has each marked run's own translation. A mark goes on the words most like that, near where it stood.
    """
    whole = [found.span() for found in VERBATIM.finditer(translation)]
    taken: list[tuple[int, int, Run]] = []
    sure, left_over = True, ""
    for place, run in enumerate(runs):
        if not run.before:
            continue
        phrase, stood = phrases[run.text], len(bare(runs[:place])) / len(bare(runs))
        choices = [
            (SequenceMatcher(None, translation[start:end].lower(), phrase.lower()).ratio(), start, end)
            for start, end in ([(0, len(translation))] if len(runs) == 1 else _spans(translation, phrase))
            if all(end <= first or last <= start for first, last, _ in taken)
            and not any(first < edge < last for first, last in whole for edge in (start, end))
        ]
        likeness, start, end = max(
            choices, key=lambda one: one[0] - NEARNESS * abs(one[1] / len(translation) - stood), default=(0, 0, 0)
        )
        sure = sure and likeness >= ALIKE
        if choices:
            taken.append((start, end, run))
        else:
            left_over += f" {run.before}{phrase}{run.after}"
    for start, end, run in sorted(taken, key=lambda one: -one[0]):
        translation = f"{translation[:start]}{run.before}{translation[start:end]}{run.after}{translation[end:]}"
    return translation + left_over, sure


def _spans(text: str, phrase: str) -> list[tuple[int, int]]:
    """The phrase itself, and all of about as many words, with the punctuation at their end and without."""
    words, size = list(SPACED_WORD.finditer(text)), len(SPACED_WORD.findall(phrase))
    spans = [found.span() for found in re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", text)]
    for first, word in enumerate(words):
        for last in words[first + max(0, size - 2) : first + size + 1]:
            spans += [(word.start(), last.start() + len(end)) for end in (last[0].rstrip(".,;:!?"), last[0]) if end]
    return spans
