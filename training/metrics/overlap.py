"""ROUGE, BLEU, chrF and METEOR, from 0 to 100, for text in any script."""

import statistics
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import combinations
from typing import Any

import numpy as np
import regex
from nltk.stem.porter import PorterStemmer
from nltk.translate.meteor_score import meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from chatbot.errors import GriceError
from pragmatics.text.language import english_share
from pragmatics.text.prose import sentences
from pragmatics.text.sentences import UNSPACED
from training.data.wordnet import find_wordnet
from training.metrics.figures import Figure
from training.metrics.measures import Mean, Measure, Values

ROUGES = ("rouge1", "rouge2", "rougeL", "rougeLsum", "rougeW", "rougeS")
RUN_POWER = 1.2  # ROUGE-W values a run of k words at k to this power
TOKEN = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.V1)
_composed = partial(unicodedata.normalize, "NFC")
_stem = lru_cache(None)(PorterStemmer().stem)


class AnyScript:
    """rouge-score's own tokenizer drops all but a to z and digits. On those, this one agrees with it."""

    def tokenize(self, text: str) -> list[str]:
        words = TOKEN.findall(_composed(text).lower())
        return [_stem(word) if len(word) > 3 and word.isascii() else word for word in words]


def _f(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def rouge_w(output: Sequence[str], reference: Sequence[str], power: float = RUN_POWER) -> float:
    """The weighted longest common subsequence of Lin (2004), section 4."""
    above = [(0.0, 0)] * (len(output) + 1)  # the score so far, and the length of the run that ends here
    for word in reference:
        row = [(0.0, 0)]
        for place, other in enumerate(output):
            score, run = above[place]
            matched = (score + (run + 1) ** power - run**power, run + 1)
            row.append(matched if word == other else (max(above[place + 1][0], row[-1][0]), 0))
        above = row
    common = above[-1][0] ** (1 / power)
    return _f(common / len(output), common / len(reference)) if common else 0.0


def rouge_s(output: Sequence[str], reference: Sequence[str]) -> float:
    """Pairs of words in order, with any gap: Lin (2004), section 5."""
    ours, theirs = Counter(combinations(output, 2)), Counter(combinations(reference, 2))
    common = (ours & theirs).total()
    return _f(common / ours.total(), common / theirs.total()) if common else 0.0


@cache
def rouge(kind: str, output: str, reference: str) -> float:
    tokenizer = AnyScript()
    if kind in ("rougeW", "rougeS"):
        return 100 * (rouge_w if kind == "rougeW" else rouge_s)(
            tokenizer.tokenize(output), tokenizer.tokenize(reference)
        )
    lines = ("\n".join(" ".join(one.text.split()) for one in sentences(text)) or text for text in (reference, output))
    texts = lines if kind == "rougeLsum" else (reference, output)
    return float(100 * RougeScorer([kind], tokenizer=tokenizer).score(*texts)[kind].fmeasure)


def mean_rouge(kind: str, output: str, references: Sequence[str]) -> float:
    return statistics.mean(rouge(kind, output, reference) for reference in references)


def meteor(output: str, references: Sequence[str]) -> float:
    """Words match as they stand, by Porter stem, or as synonyms in WordNet. The best of the references counts."""
    ours, *theirs = (TOKEN.findall(_composed(text)) for text in (output, *references))
    return float(100 * meteor_score(theirs, ours, wordnet=find_wordnet()))


def meteor_figures(
    outputs: Sequence[str], references: Sequence[Sequence[str]], baselines: Mapping[str, Sequence[str]]
) -> list[Figure]:
    """None without WordNet, or for another language than English, which its stems and synonyms are for."""
    if (english_share(" ".join(one[0] for one in references)[:4000]) or 0) < 0.5:
        return []
    try:
        find_wordnet()
    except GriceError:
        return []
    ours, *others = (list(map(meteor, side, references)) for side in (outputs, *baselines.values()))
    return [Figure("meteor", Mean(), ours, ours, dict(zip(baselines, others, strict=True)))]


class CorpusMeasure(Measure):
    """sacrebleu's score of all rows together. Its counts are kept by row, or a bootstrap would take minutes."""

    dtype = "string"

    def __init__(self, scorer: Any) -> None:
        super().__init__()
        self._scorer = scorer
        self._counts = cache(
            lambda output, given: scorer._extract_corpus_statistics([_composed(output)], [[_composed(given)]])[0]
        )

    def measure(self, predictions: Values, references: Values) -> float:
        totals = np.sum(list(map(self._counts, predictions.tolist(), references.tolist())), axis=0)
        return float(self._scorer._compute_score_from_stats(totals.tolist()).score)


class Bleu(CorpusMeasure):
    """Precision in runs of up to four words, with a penalty for brevity."""

    key = "bleu"

    def __init__(self, *, unspaced: bool = False) -> None:
        super().__init__(BLEU(tokenize="char" if unspaced else "13a"))


class Chrf(CorpusMeasure):
    """The F-score of runs of up to six characters."""

    key = "chrf"

    def __init__(self) -> None:
        super().__init__(CHRF())


def translation_figures(
    outputs: Sequence[str], references: Sequence[str], baselines: dict[str, list[str]]
) -> list[Figure]:
    text = "".join(references)
    unspaced = len(regex.findall(f"[{UNSPACED}]", text)) > len(text) / 2
    return [Figure(one.key, one, outputs, references, baselines) for one in (Chrf(), Bleu(unspaced=unspaced))]
