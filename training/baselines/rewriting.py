"""Train a recurrent network to translate or summarize, and use it as BART or Marian is used."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from chatbot.backends.seq2seq import Search
from chatbot.errors import GriceError
from chatbot.progress import Reporter, counting
from pragmatics.text.sentences import segment
from training.baselines.beam import beam_search
from training.baselines.catalog import ATTENDING, BY_SENTENCE, Shape
from training.baselines.model import Baseline
from training.baselines.stage import BaselineStage
from training.baselines.vocabulary import END, SPECIAL, START, Vocabulary, commonest
from training.data.examples import Rewrite
from training.data.words import pieces_of, text_of
from training.reports.plots import plotting
from training.reports.rewrites import SHORTEST, overlap_change
from training.runner.stage import Change, Encoded, Sample
from training.runner.weights import Weights

ATTENTION_FILE = "attention.png"
LONGEST = 3  # times the source. An output that long is going round in circles.
MOST_PLOTTED = 150  # tokens of a source


def closed(text: str) -> list[str]:
    return [*pieces_of(text), SPECIAL[END]]


def source_of(text: str, arch: str) -> list[str]:
    """For the hierarchical network, each sentence is closed."""
    parts = [part.text for part in segment(text)] if arch == BY_SENTENCE else []
    return [token for part in parts or [text] for token in closed(part)]


class RecurrentModel(Baseline):
    """It keeps what it was `asked`, and whether it had to be `cut` short, so that a command can then say so."""

    def __init__(self, shape: Shape, vocabulary: Vocabulary) -> None:
        super().__init__(shape, vocabulary)
        self.window, self.tasks = shape.window, shape.task_specific_params
        self.generation: dict[str, Any] = {}
        self.asked: list[str] = []
        self.cut = False

    def task(self, name: str) -> dict[str, Any]:
        if name not in self.tasks:
            raise GriceError(f"That model knows only {next(iter(self.tasks)).replace('_', ' ')}. Give another.")
        return dict(self.tasks[name])

    def tokens(self, text: str) -> list[str]:
        return source_of(text, self.shape.arch)

    def knows(self, text: str) -> bool:
        """A stand-in for an unknown word would be just as unknown."""
        return True

    def generate(self, texts: Sequence[str], search: Search, label: str, report: Reporter) -> list[list[str]]:
        if any(len(self.tokens(text)) > self.window for text in texts):
            raise GriceError(f"A text is too long for the model's {self.window:,} tokens. Break it up.")
        self.asked += texts
        # Only its best is offered, so that no post-editing hides what the network itself would say.
        search = replace(search, best=1)
        return [list(map(text_of, self._write(self.tokens(text), search))) for text in counting(label, texts, report)]

    @property
    def search(self) -> Search:
        """For summaries, with the lengths of those that it learnt from."""
        return Search(**next(iter(self.tasks.values())))

    def _write(self, source: Sequence[str], search: Search) -> list[list[str]]:
        spelt = [*self.vocabulary.entries, *self.vocabulary.unknown(source)]
        search = replace(search, max_length=min(search.max_length, LONGEST * (len(source) + search.min_length)))
        found = beam_search(self.network, torch.tensor(self.vocabulary.extended(source, source)), search)
        self.cut |= len(found[0].words) == search.max_length
        return [[spelt[number] for number in one.words] for one in found]

    @torch.inference_mode()
    def plot_attention(self, text: str, file: Path) -> None:
        """A row for each word written, darker where it looked."""
        source = self.tokens(text)
        written = self._write(source, self.search)[0]
        state = self.network.start(torch.tensor([self.vocabulary.extended(source, source)]))
        self.network.read(state, torch.tensor([[START, *self.vocabulary.extended(written, source)]]))
        shown, title = source[:MOST_PLOTTED], f"the first {MOST_PLOTTED} tokens" * (len(source) > MOST_PLOTTED)
        with plotting(file, (2 + 0.2 * len(shown), 1.7 + 0.2 * len(written))) as plot:
            axes = plot.subplots()
            axes.imshow(state["attention"][0, :, :MOST_PLOTTED].numpy(), cmap="Blues", vmin=0, vmax=1, aspect="auto")
            axes.set_xticks(range(len(shown)), map(str.strip, shown), rotation=90)
            axes.set_yticks(range(len(written) + 1), [*map(str.strip, written), SPECIAL[END]])
            axes.set_title(title)


class Rewriting(BaselineStage[RecurrentModel]):
    kind, usual_epochs = RecurrentModel, 10

    @cached_property
    def examples(self) -> list[Rewrite]:
        return [one for one in self.corpus.training if isinstance(one, Rewrite)]

    def words(self, texts: Sequence[str]) -> list[str]:
        return commonest(list(map(pieces_of, texts)), self.plan.vocabulary)

    @cached_property
    def _written(self) -> Vocabulary:
        return Vocabulary(self.words([one.target for one in self.examples]))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary([*self._written.entries, *self.words([one.source for one in self.examples])])

    def shape(self) -> Shape:
        lengths = [one.lengths[1] for one in self.training]
        search = {"min_length": max(1, int(np.quantile(lengths, SHORTEST)) - 1), "max_length": max(lengths) + 1}
        sizes = len(self.vocabulary), len(self.vocabulary), self.embedding_width(self.plan.width), self.plan.width
        task = {self.examples[0].task: {} if self.examples[0].languages else search}
        return Shape(self.plan.arch, *sizes, len(self._written), self.max_length, task_specific_params=task)

    def encode_one(self, example: Rewrite) -> Encoded:
        source, target = source_of(example.source, self.plan.arch), closed(example.target)
        record = {
            "source": self.vocabulary.extended(source, source),
            "target": self.vocabulary.extended(target, source),
        }
        return Encoded(record, (len(source), len(target)), example)

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        source, target = (
            " ".join(self.vocabulary.entries[number].strip() for number in self.vocabulary.numbers(closed(text)))
            for text in (encoded.example.source, encoded.example.target)
        )
        return [(source + "\n", False), (target, True)]

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        examples = [one.example for one in self.held_out]
        sources = [one.source for one in examples]

        def outputs(model: RecurrentModel, search: Search) -> list[str]:
            return [best for (best,) in model.generate(sources, search, "Measuring", self.report)]

        untrained, trained = self.untrained(), self.trained(result)
        before = outputs(untrained, replace(untrained.search, num_beams=1))
        after = self.timed(lambda: outputs(trained, trained.search))
        if self.plan.arch in ATTENDING:
            trained.plot_attention(sources[0], result.folder / ATTENTION_FILE)
        return [overlap_change(examples, before, after)], list(map(Sample, sources, before, after))
