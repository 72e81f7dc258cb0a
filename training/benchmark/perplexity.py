"""What rounding the weights costs, measured in the engine that runs them."""

import math
import statistics
from collections.abc import Iterator
from contextlib import closing

from chatbot import GriceError, Settings
from chatbot.backends.llamacpp import LlamaCppBackend
from chatbot.progress import Progress, Reporter
from training.benchmark.baselines import Float32, gguf_file
from training.benchmark.measure import Measure

PASSAGE_TOKENS = 512


def measure_perplexity(settings: Settings, text: str, report: Reporter) -> Iterator[Measure]:
    report(Progress("Perplexity in float32"))
    full = Float32(settings, report)
    tokens = full.tokenizer(text).input_ids
    if len(tokens) < 2:
        raise GriceError("The text is too short to have a perplexity. Give a few paragraphs.")
    passages = [tokens[start : start + PASSAGE_TOKENS] for start in range(0, len(tokens) - 1, PASSAGE_TOKENS)]
    exact = [score for passage in passages for score in full.log_probabilities(passage)]
    del full
    scores: list[float] = []
    path = gguf_file(settings, report)
    with closing(LlamaCppBackend(settings.model, path, 2 * PASSAGE_TOKENS, settings.threads)) as backend:
        for passage in passages:
            for place in range(1, len(passage)):
                report(Progress("Perplexity in llama.cpp", len(scores), len(exact)))
                scores.append(backend.log_probability(passage[:place], passage[place]))
    name, most = f"perplexity, {settings.weights} weights", None if settings.weights == "fast" else 1.05
    yield Measure(name, "", _perplexity(scores), "transformers float32", _perplexity(exact), len(exact), most=most)


def _perplexity(log_probabilities: list[float]) -> float:
    return math.exp(-statistics.fmean(log_probabilities))
