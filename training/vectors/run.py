"""One run of word vectors, from texts to a folder."""

import pkgutil
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from chatbot.progress import Reporter
from training.data.corpus import read_texts
from training.reports.provenance import versions
from training.runner.folder import check_folder, digest, read_metrics, working_in, write_metrics
from training.vectors.formats import VECTORS_FILE, write_vectors
from training.vectors.plan import VectorPlan
from training.vectors.sentences import Sentences
from training.vectors.table import WordVectors


def train_vectors(
    plan: VectorPlan, data: str, field: str | None, out: Path, resume: bool, report: Reporter
) -> dict[str, Any]:
    """Returns what it writes to metrics.json. There is no checkpoint: a run that was stopped starts again."""
    texts = read_texts(data, field)
    recorded = {"stage": "vectors"} | asdict(plan) | {"data": digest(*texts)}
    check_folder(out, recorded, resume)
    if finished := read_metrics(out):
        return finished
    sentences = Sentences.of(texts, plan.min_count, report)
    name = "word2vec" if plan.method in ("skipgram", "cbow") else plan.method
    learn = pkgutil.resolve_name(f"training.vectors.{name}:{name}")
    with working_in(out, recorded):
        began = time.monotonic()
        table = WordVectors(sentences.words, learn(sentences, plan, report))
        metrics = {
            "stage": "vectors",
            "method": plan.method,
            "data": data,
            "tokens": int(sentences.counts.sum()),
            "words": len(table.words),
            "dimensions": table.vectors.shape[1],
            "parameters": table.vectors.size,
            "seconds": round(time.monotonic() - began, 1),
            "seed": plan.seed,
            "versions": versions("gensim", "scikit-learn"),
        }
        write_vectors(table, out / VECTORS_FILE)
        write_metrics(out, metrics)
    return metrics
