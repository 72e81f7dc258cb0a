"""What Grice is measured against: llama.cpp as it comes, and transformers in float32."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chatbot.backends.engine import plain_parameters
from chatbot.backends.prompt import as_dicts
from chatbot.errors import GriceError
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_gguf, fetch_source
from chatbot.models.names import resolve
from chatbot.progress import Reporter
from chatbot.settings import Settings, default_threads
from pragmatics import Utterance


@dataclass(frozen=True)
class Timing:
    first_token_s: float
    tokens_per_s: float


def _model(settings: Settings) -> CachedModel:
    named = resolve(settings.model, settings)
    if named.endpoint or named.adapter or named.name.endswith(".gguf"):
        raise GriceError("The benchmark needs a model that both engines run. Give a Hub name or a folder with --model.")
    return CachedModel(settings.cache, named.name)


def gguf_file(settings: Settings, report: Reporter) -> Path:
    return fetch_gguf(_model(settings), settings.weights, report)


class BareLlama:
    """The same file, threads and context, with the prompt cache that llama.cpp has by default."""

    def __init__(self, settings: Settings, report: Reporter) -> None:
        import xllamacpp

        path = str(gguf_file(settings, report))
        self._server = xllamacpp.Server(
            plain_parameters(path, settings.context, settings.threads, secrets.token_hex(24))
        )

    def reply(self, messages: Sequence[Utterance], max_tokens: int) -> Timing:
        events: list[tuple[float, Any]] = []
        began = time.perf_counter()
        body = {"messages": as_dicts(messages), "max_tokens": max_tokens, "temperature": 0, "stream": True}
        self._server.handle_chat_completions(body, lambda event: events.append((time.perf_counter(), event)))
        first, (last, ending) = events[0][0], events[-1]
        ending = ending[-1] if isinstance(ending, list) else ending
        return Timing(first - began, (ending["timings"]["predicted_n"] - 1) / (last - first))


class Float32:
    def __init__(self, settings: Settings, report: Reporter) -> None:
        import torch

        from chatbot.backends.pytorch import load_pretrained

        torch.set_num_threads(settings.threads or default_threads())
        self._model, self.tokenizer = load_pretrained(fetch_source(_model(settings), report), "cpu", torch.float32)

    def tokens_per_s(self, messages: Sequence[Utterance], max_tokens: int) -> float:
        times: list[float] = []

        def clock(tokens: Any, scores: Any) -> Any:
            times.append(time.perf_counter())
            return scores

        prompt = self.tokenizer.apply_chat_template(as_dicts(messages), add_generation_prompt=True, return_tensors="pt")
        self._model.generate(
            **prompt, max_new_tokens=max_tokens, min_new_tokens=max_tokens, do_sample=False, logits_processor=[clock]
        )
        return (len(times) - 1) / (times[-1] - times[0])

    def log_probabilities(self, tokens: Sequence[int]) -> list[float]:
        """Of each token but the first, given those before it."""
        import torch

        with torch.inference_mode():
            scores = self._model(torch.tensor([tokens])).logits[0, :-1].log_softmax(-1)
        return list(scores[range(len(tokens) - 1), list(tokens[1:])].tolist())
