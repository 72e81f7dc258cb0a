"""What the pragmatics layer costs, beside the time that the chat model takes to write."""

import itertools
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from chatbot import Assistant, Settings, open_backend
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import Progress, Reporter
from pragmatics import Analyzer, Role, Utterance
from training.benchmark.measure import SAMPLES, Measure, medians
from training.benchmark.replies import timed_reply

TOKENS = 60


def _seconds(analyzer: Analyzer, said: Sequence[Utterance]) -> float:
    began = time.perf_counter()
    analyzer.analyze_last(said)
    return time.perf_counter() - began


def measure_layer(settings: Settings, rounds: int, report: Reporter) -> Iterator[Measure]:
    """Each round adds a typed message and the model's own reply to a chat, as the app would."""
    fetch_encoders(report)
    analyzer = Analyzer()
    said = [
        Utterance(role, text)
        for exchange in SAMPLES["exchanges"][:3]
        for role, text in zip((Role.USER, Role.ASSISTANT), exchange, strict=True)
    ]
    analyzer.analyze(said)  # loads the models
    reading, scoring, writing = [], [], []
    with closing(open_backend(settings, report)) as backend:
        assistant = Assistant(backend, replace(settings, max_tokens=TOKENS))
        for done, typed in enumerate(itertools.islice(itertools.cycle(SAMPLES["typed"]), rounds)):
            report(Progress("Reading and scoring", done, rounds))
            said.append(Utterance(Role.USER, f"{typed} ({done + 1})"))  # a text met before would be remembered
            reading.append(_seconds(analyzer, said))
            reply, speed = timed_reply(assistant, typed)
            writing.append(TOKENS / speed)
            said.append(Utterance(Role.ASSISTANT, reply))
            scoring.append(_seconds(analyzer, said))
    against = f"writing {TOKENS} tokens"
    yield medians("reading a turn", "s", reading, against, writing, most=0.05)
    yield medians("scoring a reply", "s", scoring, against, writing, most=0.15)
