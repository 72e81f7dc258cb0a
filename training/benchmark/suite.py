"""Run the benchmark's parts one after another, away from the user's own chats."""

import platform
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from chatbot import Settings
from chatbot.progress import Reporter
from chatbot.settings import default_threads
from training.benchmark.app import measure_chat, measure_start
from training.benchmark.layer import measure_layer
from training.benchmark.measure import SAMPLES, Measure
from training.benchmark.perplexity import measure_perplexity
from training.benchmark.prompts import measure_busy, measure_prompts
from training.benchmark.replies import measure_depth, measure_mix, measure_rewrite, measure_speed
from training.benchmark.serving import measure_serving
from training.reports.provenance import versions

FEATURES = ("AVX", "AVX2", "AVX512F", "AVX512VNNI", "AVX512BF16", "NEON", "ASIMDDP", "SVE")


def run_benchmark(
    settings: Settings, parts: Collection[str], rounds: int, text: str | None, report: Reporter
) -> Iterator[Measure]:
    with tempfile.TemporaryDirectory() as home:
        plain = Settings(settings.model, backend="llama.cpp", temperature=0, home=Path(home), cache=settings.cache)
        settings = replace(plain, weights=settings.weights, context=settings.context, threads=settings.threads)
        timed = {
            "start": measure_start,
            "prompt": measure_prompts,
            "speed": measure_speed,
            "mix": measure_mix,
            "busy": measure_busy,
            "depth": measure_depth,
            "rewrite": measure_rewrite,
            "chat": measure_chat,
            "layer": measure_layer,
            "serve": measure_serving,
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
        "cpu": cpu_features(),
        "versions": versions("xllamacpp", "textual"),
    }


def cpu_features() -> list[str]:
    """Those that bear on the speed of matrix products."""
    from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

    return [name for name in FEATURES if __cpu_features__.get(name)]
