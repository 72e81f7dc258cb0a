"""Run the benchmark's parts one after another, away from the user's own chats."""

import platform
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from chatbot import Settings
from chatbot.backends.engine import default_threads
from chatbot.progress import Reporter
from training.benchmark.app import measure_chat, measure_start
from training.benchmark.layer import measure_layer
from training.benchmark.measure import SAMPLES, Measure
from training.benchmark.perplexity import measure_perplexity
from training.benchmark.replies import measure_depth, measure_rewrite, measure_speed
from training.reports.provenance import versions


def run_benchmark(
    settings: Settings, parts: Collection[str], rounds: int, text: str | None, report: Reporter
) -> Iterator[Measure]:
    with tempfile.TemporaryDirectory() as home:
        plain = Settings(settings.model, backend="llama.cpp", temperature=0, home=Path(home), cache=settings.cache)
        settings = replace(plain, weights=settings.weights, context=settings.context, threads=settings.threads)
        timed = {
            "start": measure_start,
            "speed": measure_speed,
            "depth": measure_depth,
            "rewrite": measure_rewrite,
            "chat": measure_chat,
            "layer": measure_layer,
        }
        for part, measure in timed.items():
            if part in parts:
                yield from measure(settings, rounds, report)
        if "perplexity" in parts:
            yield from measure_perplexity(settings, SAMPLES["perplexity"] if text is None else text, report)


def conditions(settings: Settings) -> dict[str, object]:
    return {
        "model": settings.model,
        "threads": settings.threads or default_threads(),
        "machine": platform.platform(),
        "versions": versions("xllamacpp", "textual"),
    }
