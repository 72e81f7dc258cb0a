"""Models that summarize or translate, measured alone, without the checks and repairs that Grice adds."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from chatbot import GriceError, load_settings
from chatbot.backends.seq2seq import Rewriter, Search
from chatbot.summarization.abstractive import own_search
from chatbot.translation.interpreter import BEAMS
from training.baselines.engines import RunEngines
from training.baselines.rewriting import RecurrentModel
from training.baselines.selecting import SentenceSelector, sentences_of
from training.data.examples import Rewrite, supervised_of
from training.data.words import pieces_of, words_of
from training.evaluation.chat_models import measure_chat_models
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean, Ratio
from training.metrics.overlap import rouge, translation_figures

LEAD = 3


def measure_bare(names: Sequence[str], trial: Trial) -> Iterator[Outcome]:
    """On the same examples: those that fit every model's window."""
    with RunEngines(load_settings(), trial.report) as engines:
        if not any(map(engines.is_seq2seq, names)):
            yield from measure_chat_models(names, trial)
            return
        for name in names:
            if not engines.is_seq2seq(name):
                raise GriceError(f"{name} is not a model for summaries or translation, as the others are.")
        models = [engines.selector(name) or engines.seq2seq(name) for name in names]
        writers = [model for model in models if isinstance(model, Rewriter)]
        examples = _examples(trial, writers)
        for writer in writers:
            prefix, _ = _way(writer, examples[0])
            examples = [one for one in examples if len(writer.tokens(prefix + one.source)) <= writer.window]
            if not examples:
                raise GriceError(f"No example of {trial.data} fits a window of {writer.window:,} tokens. Cut them.")
        for model in models:
            began = time.perf_counter()
            if isinstance(model, Rewriter):
                prefix, search = _way(model, examples[0])
                written = model.generate([prefix + one.source for one in examples], search, "Writing", trial.report)
                outputs = [best for (best,) in written]
            else:
                assert isinstance(model, SentenceSelector)
                outputs = model.summaries([one.source for one in examples], trial.report)
            seconds = time.perf_counter() - began
            records = [{"source": one.source, "output": text} for one, text in zip(examples, outputs, strict=True)]
            yield Outcome(records, _figures(examples, outputs, model), seconds=seconds)


def _examples(trial: Trial, writers: Sequence[Rewriter]) -> list[Rewrite]:
    """Unless the languages are given, they are those of a model that knows only one pair."""
    own = (re.fullmatch(r"translation_(\w+)_to_(\w+)", " ".join(model.tasks)) for model in writers)
    source, target = next((pair.groups() for pair in own if pair), ("", ""))
    examples = []
    for row in trial.sample(trial.rows()):
        if not isinstance(example := supervised_of(row, trial.source or source, trial.target or target), Rewrite):
            raise row.fault("it is neither a summary nor a translation")
        examples.append(example)
    return examples


def _way(model: Rewriter, example: Rewrite) -> tuple[str, Search]:
    return (model.task(example.task).get("prefix", ""), Search(BEAMS)) if example.languages else own_search(model)


def repeated_trigrams(text: str) -> tuple[int, int]:
    """How many runs of three words have come before, and how many there are."""
    words = words_of(text)
    counts = Counter(zip(words, words[1:], words[2:], strict=False))
    return counts.total() - len(counts), counts.total()


def _figures(examples: Sequence[Rewrite], outputs: Sequence[str], model: object) -> list[Figure]:
    references = [one.target for one in examples]
    if examples[0].languages:
        return translation_figures(outputs, references, {"the source": [one.source for one in examples]})[::-1]
    leads = ["\n".join(sentences_of(one.source)[:LEAD]) for one in examples]
    figures = []
    for kind in ("rouge1", "rouge2", "rougeL"):
        ours, theirs = (list(map(partial(rouge, kind), side, references)) for side in (outputs, leads))
        figures.append(Figure(kind, Mean(), ours, ours, {f"Lead-{LEAD}": theirs}))
    repeats, trigrams = zip(*map(repeated_trigrams, outputs), strict=True)
    figures.append(Figure("repeats", Ratio(), repeats, trigrams))
    if isinstance(model, RecurrentModel):
        # Of the words that a reference takes from its source, and that the model cannot write, those that it gave.
        own = set(model.vocabulary.entries[: model.shape.written])
        needed = [set(pieces_of(one.source)) & set(pieces_of(one.target)) - own for one in examples]
        copied = [len(words & set(pieces_of(text))) for words, text in zip(needed, outputs, strict=True)]
        figures.append(Figure("copied", Ratio(), copied, list(map(len, needed))))
    return figures
