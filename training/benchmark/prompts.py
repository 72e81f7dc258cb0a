"""How fast prompts are read, and how a reply fares beside other work."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from threading import Event

from chatbot import Assistant, Settings, open_backend
from chatbot.backends.protocol import Backend, Request
from chatbot.progress import Progress, Reporter
from pragmatics import Role, Utterance
from training.benchmark.baselines import BareLlama
from training.benchmark.measure import SAMPLES, Measure, medians
from training.benchmark.replies import timed_reply

PROMPT_TOKENS = (500, 2000)
BUSY_TOKENS = 32


def _prompt(backend: Backend, tokens: int, mark: int) -> list[Utterance]:
    """Of about so many tokens. The mark keeps it out of the prompt cache."""
    said = SAMPLES["perplexity"].split()
    length = tokens * len(said) // backend.count_tokens([Utterance(Role.USER, " ".join(said))])
    return [Utterance(Role.USER, f"{mark}. " + " ".join((said * (length // len(said) + 1))[:length]))]


def measure_prompts(settings: Settings, rounds: int, report: Reporter) -> Iterator[Measure]:
    with closing(open_backend(settings, report)) as backend:
        bare = BareLlama(settings, report)

        def ours(messages: list[Utterance]) -> float:
            began = time.perf_counter()
            list(backend.stream(Request(messages, 1), Event()))
            return time.perf_counter() - began

        hello = [Utterance(Role.USER, "Hello")]  # brings the weights into memory, and the template into both caches
        ours(hello)
        bare.reply(hello, 2)
        for size in PROMPT_TOKENS:
            rates, theirs = [], []
            for done in range(rounds):
                report(Progress(f"Reading {size:,} tokens", done, rounds))
                messages = _prompt(backend, size, size + done)
                new = backend.count_tokens(messages) - backend.count_tokens([Utterance(Role.USER, "")])
                rates.append(new / ours(messages))
                theirs.append(new / bare.reply(messages, 2).first_token_s)
            yield medians(f"prompt of {size:,} tokens", "tokens/s", rates, "bare llama.cpp", theirs, least=1)


@contextmanager
def _busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def measure_busy(settings: Settings, rounds: int, report: Reporter) -> Iterator[Measure]:
    settings, quiet, busy = replace(settings, max_tokens=BUSY_TOKENS), [], []
    with closing(open_backend(settings, report)) as backend:
        for done in range(rounds):
            report(Progress("Beside a busy core", done, rounds))
            quiet.append(1000 / timed_reply(Assistant(backend, settings), SAMPLES["long_question"])[1])
            with _busy_core():
                busy.append(1000 / timed_reply(Assistant(backend, settings), SAMPLES["long_question"])[1])
    yield medians("reply beside a busy process", "ms/token", busy, "a quiet machine", quiet, most=3)
