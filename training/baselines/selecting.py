"""Train the sentence selector, and use it. It learns to pick the sentences that best match a written summary."""

import statistics
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import torch

from chatbot.errors import GriceError
from chatbot.messages import Attachment
from chatbot.progress import Reporter, counting
from chatbot.summarization.source import Source
from training.baselines.catalog import Shape
from training.baselines.model import Baseline
from training.baselines.stage import BaselineStage
from training.baselines.vocabulary import Vocabulary, bigrams, commonest, lowered
from training.data.examples import SUMMARIZATION, Rewrite
from training.data.words import words_of
from training.reports.rewrites import overlap_change
from training.runner.stage import Change, Encoded, Sample
from training.runner.weights import Weights


def sentences_of(text: str) -> list[str]:
    return [one.quoted for one in Source([Attachment("", text)]).sentences] or [text]


def oracle(sentences: Sequence[str], summary: str) -> list[int]:
    """1 for each sentence that a greedy search takes, while that raises the F-score of words and pairs of words."""

    def grams(text: str) -> Counter[str]:
        return Counter([*words_of(text), *bigrams(words_of(text))])

    def f_score(found: Counter[str]) -> float:
        return 2 * (wanted & found).total() / max(1, found.total() + wanted.total())

    wanted, left, taken = grams(summary), dict(enumerate(map(grams, sentences))), Counter[str]()
    while left:
        best = max(left, key=lambda place: f_score(taken + left[place]))
        if f_score(taken + left[best]) <= f_score(taken):
            break
        taken += left.pop(best)
    return [int(place not in left) for place in range(len(sentences))]


def numbered(sentences: Sequence[str], vocabulary: Vocabulary) -> list[int]:
    return vocabulary.numbers(token for sentence in sentences for token in lowered(sentence))


class SentenceSelector(Baseline):
    @property
    def usual(self) -> int:
        """How many sentences its training summaries came to."""
        return int(self.shape.task_specific_params[SUMMARIZATION]["sentences"])

    @torch.inference_mode()
    def rank(self, sentences: Sequence[str]) -> list[int]:
        """Their places, the best first. A text beyond its window is read in parts."""
        parts: list[list[int]] = [[]]
        for row in (numbered([sentence], self.vocabulary) for sentence in sentences):
            if parts[-1] and len(parts[-1]) + len(row) > self.shape.window:
                parts.append([])
            parts[-1] += row
        scores = torch.cat([self.network.scores(torch.tensor([part]))[0][0] for part in parts])
        return scores.argsort(descending=True, stable=True).tolist()

    def summaries(self, texts: Sequence[str], report: Reporter) -> list[str]:
        split = map(sentences_of, counting("Summarizing", texts, report))
        return ["\n".join(found[place] for place in sorted(self.rank(found)[: self.usual])) for found in split]


class Selecting(BaselineStage[SentenceSelector]):
    kind, usual_epochs = SentenceSelector, 3

    @cached_property
    def vocabulary(self) -> Vocabulary:
        examples = [one for one in self.corpus.training if isinstance(one, Rewrite)]
        if examples[0].languages:
            raise GriceError("summarunner picks sentences, so it cannot translate. Choose another --arch.")
        return Vocabulary(commonest([lowered(one.source) for one in examples], self.plan.vocabulary))

    def shape(self) -> Shape:
        usual = max(1, round(statistics.mean(sum(one.record["target"]) for one in self.training)))
        sizes = len(self.vocabulary), len(self.vocabulary), self.embedding_width(), self.plan.width
        task = {SUMMARIZATION: {"sentences": usual}}
        return Shape(self.plan.arch, *sizes, window=self.max_length, task_specific_params=task)

    def encode_one(self, example: Rewrite) -> Encoded:
        sentences = sentences_of(example.source)
        source = numbered(sentences, self.vocabulary)
        return Encoded({"source": source, "target": oracle(sentences, example.target)}, (len(source),), example)

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        pairs = zip(sentences_of(encoded.example.source), encoded.record["target"], strict=True)
        return [run for text, taken in pairs for run in ((text, bool(taken)), ("\n", False))]

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        examples = [one.example for one in self.held_out]
        sources, trained = [one.source for one in examples], self.trained(result)
        before = self.untrained().summaries(sources, self.report)
        after = self.timed(lambda: trained.summaries(sources, self.report))
        split = list(zip(map(sentences_of, sources), self.held_out, strict=True))
        others = {
            f"Lead-{trained.usual}": ["\n".join(found[: trained.usual]) for found, _ in split],
            "the oracle": ["\n".join(compress(found, one.record["target"])) for found, one in split],
        }
        return [overlap_change(examples, before, after, others)], list(map(Sample, sources, before, after))
