"""Train the parser, and score it."""

import itertools
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from chatbot.errors import GriceError
from chatbot.progress import Reporter, counting
from training.baselines.vocabulary import commonest
from training.data.batches import batches, steps_in_epoch
from training.metrics.figures import Figure, report_figures
from training.metrics.measures import Ratio
from training.parsing.network import RecursiveParser, features
from training.parsing.treebank import Parse, oracle, read_parses
from training.reports.provenance import versions
from training.runner.folder import check_folder, digest, read_metrics, saving_model, working_in, write_metrics

BATCH, RATE, VOCABULARY, MOST_HELD_OUT = 32, 4e-3, 30_000, 1000


def attachment_scores(found: Sequence[Parse], right: Sequence[Parse]) -> list[Figure]:
    """The share of words, punctuation too, that have the right head (UAS), and the right relation as well (LAS)."""

    def matching(ours: Any, theirs: Any) -> int:
        return 100 * sum(one == other for one, other in zip(ours, theirs, strict=True))

    sizes, pairs = [len(one.words) for one in right], list(zip(found, right, strict=True))
    trivial = {"the next word is the head": [matching([*range(2, len(one.words) + 1), 0], one.heads) for one in right]}
    labelled = [matching(*(zip(one.heads, one.relations, strict=True) for one in pair)) for pair in pairs]
    unlabelled = [matching(ours.heads, theirs.heads) for ours, theirs in pairs]
    return [Figure("uas", Ratio(), unlabelled, sizes, trivial), Figure("las", Ratio(), labelled, sizes)]


def train_parser(data: str, out: Path, epochs: int, seed: int, resume: bool, report: Reporter) -> dict[str, Any]:
    """Returns what it writes to metrics.json. There is no checkpoint: a run that was stopped starts again."""
    parses, held = read_parses(data, "train"), read_parses(data, "validation")
    if not held or held == parses:
        parses, held = [one for place, one in enumerate(parses) if place % 10], parses[::10]
    usable = [(one.words, steps) for one in parses if (steps := oracle(one)) and steps[1:]]
    if not usable:
        raise GriceError(f"{data} has too few trees to train on. Give CoNLL-U, or rows of tokens, heads and deprels.")
    recorded = {"stage": "parser", "epochs": epochs, "seed": seed, "data": digest(*parses)}
    check_folder(out, recorded, resume)
    if finished := read_metrics(out):
        return finished
    torch.manual_seed(seed)
    entries = commonest([[one for word in words for one in features(word)] for words, _ in usable], VOCABULARY)
    parser = RecursiveParser(entries, sorted({step for _, steps in usable for step in steps}))
    examples = [(words, list(map(parser.transitions.index, steps))) for words, steps in usable]
    total, began = epochs * steps_in_epoch(len(examples), BATCH), time.monotonic()
    optimizer = torch.optim.AdamW(parser.parameters(), RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, total)
    order = list(itertools.islice(batches([len(words) for words, _ in examples], BATCH, seed), total))
    with working_in(out, recorded):
        for batch in counting("Training", order, report):
            parser.loss([examples[place] for place in batch]).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        seconds, held = round(time.monotonic() - began, 1), held[:MOST_HELD_OUT]
        figures = attachment_scores([parser.parse(one.words) for one in counting("Measuring", held, report)], held)
        metrics = {"stage": "parser", "data": data, "n_train": len(usable), "left_out": len(parses) - len(usable)}
        metrics |= {**report_figures(figures, seed), "seconds": seconds, "seed": seed, "versions": versions()}
        with saving_model(out) as scratch:
            parser.save(scratch)
        write_metrics(out, metrics)
    return metrics
