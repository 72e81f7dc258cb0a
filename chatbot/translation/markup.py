"""Take Markdown's emphasis and links off a sentence, and put them on its translation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from chatbot.prose import WORD
from chatbot.translation.masks import VERBATIM

MARKED = re.compile(
    r"(?P<ticks>`++).{1,500}?(?P=ticks)|https?://\S+"  # in which nothing is markup
    r"|(?<![\w\]])(?P<open>!?\[)(?P<label>[^\[\]]{1,300})(?P<close>\](?:\((?:[^()]|\([^()]*\)){0,500}\)|\[[^\[\]]{0,50}\]))"
    r"|(?<![\w*])(?P<mark>\*{1,3}|_{1,3}|~~)(?P<stressed>[^\s*_](?:.{0,300}?[^\s*_])?)(?P=mark)(?![\w*])"
)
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
    for found in MARKED.finditer(sentence):
        if text := found["label"] or found["stressed"]:
            inner = runs_of(text)
            core = inner[0] if len(inner) == 1 else Run(text)
            before, after = found["open"] or found["mark"], found["close"] or found["mark"]
            runs += [Run(sentence[place : found.start()]), Run(core.text, before + core.before, core.after + after)]
            place = found.end()
    return [run for run in (*runs, Run(sentence[place:])) if run.text]


def bare(runs: Sequence[Run]) -> str:
    return "".join(run.text for run in runs)


def marked_up(translation: str, runs: Sequence[Run], phrases: Mapping[str, str]) -> tuple[str, bool]:
    """The translation with its marks, and whether they surely stand on the right words.

    `phrases` has each marked run's own translation. A mark goes on the words most like that, near where it stood.
    """
    whole = [found.span() for found in re.finditer(VERBATIM, translation)]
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
    """Of about as many words as the phrase, with the punctuation at their end and without."""
    words, size = list(WORD.finditer(text)), len(WORD.findall(phrase))
    spans = []
    for first, word in enumerate(words):
        for last in words[first + max(0, size - 2) : first + size + 1]:
            spans += [(word.start(), last.start() + len(end)) for end in (last[0].rstrip(".,;:!?"), last[0]) if end]
    return spans
