"""What `grice serve` adds to a reply, and how it stands up to many clients and many requests."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import httpx2
import psutil

from chatbot import GriceError, Message, Settings
from chatbot.backends.engines import Engines
from chatbot.policy.loop import Options, respond
from chatbot.progress import Progress, Reporter
from chatbot.server.answering import LAYERED
from pragmatics import Role
from training.benchmark.measure import SAMPLES, Measure, medians
from training.benchmark.terminal import GRICE, environment

TOKENS, CLIENTS, REQUESTS = 64, 32, 1000
Ask = Callable[[str, str, int], httpx2.Response]


@contextmanager
def _served(settings: Settings) -> Iterator[tuple[Ask, psutil.Process]]:
    command = [*GRICE, "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment(settings)) as server:
        try:
            if not (line := server.stdout and server.stdout.readline()):
                raise GriceError("grice serve did not start. Run it by itself to see why.")
            ready = json.loads(line)
            headers = {"Authorization": f"Bearer {ready['key']}"}
            with httpx2.Client(base_url=ready["url"], headers=headers, trust_env=False, timeout=None) as client:

                def ask(model: str, question: str, tokens: int) -> httpx2.Response:
                    body = {"model": model, "messages": [{"role": "user", "content": question}], "max_tokens": tokens}
                    return client.post("chat/completions", json=body)

                yield ask, psutil.Process(server.pid)
        finally:
            server.terminate()


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def measure_serving(settings: Settings, rounds: int, report: Reporter) -> Iterator[Measure]:
    with _served(settings) as (ask, server):
        yield from _overhead(settings, ask, rounds, report)
        yield _first_word(settings, rounds)
        yield _crowd(ask)
        sizes = []
        for done in range(REQUESTS):
            report(Progress("Requests", done, REQUESTS))
            question = f"What is {done} times 17?" if done % 5 else f"Name a colour, number {done}."
            ask(LAYERED, question, 2).raise_for_status()
            sizes.append(server.memory_info().rss / 1e9)
        yield Measure(
            f"serve: memory after {REQUESTS:,} requests",
            "GB",
            sizes[-1],
            "after a tenth",
            sizes[REQUESTS // 10],
            1,
            most=1.02,
        )


def _overhead(settings: Settings, ask: Ask, rounds: int, report: Reporter) -> Iterator[Measure]:
    """With the layer on, the served reply is also scored, which the baseline is not."""
    with closing(Engines(settings, report)) as models:

        def direct(model: str, question: str, tokens: int) -> None:
            options = Options(replace(settings, plain=model != LAYERED, max_tokens=tokens))
            list(respond([Message(Role.USER, question)], options, models))

        direct(LAYERED, "Hello there, how does yeast work?", 1)
        for model in ("plain", LAYERED):
            questions = [f"{done}, {model}. {SAMPLES['long_question']}" for done in range(rounds)]  # none is in a cache
            times = [[_seconds(side, model, question, TOKENS) for side in (ask, direct)] for question in questions]
            served, bare = zip(*times, strict=True)
            yield medians(f"serve: a reply, {model}", "s", served, "respond itself", bare, most=1.05)


def _first_word(settings: Settings, rounds: int) -> Measure:
    def wait(question: str) -> float:
        began, command = time.perf_counter(), [*GRICE, "ask", "--private", question]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=os.environ | environment(settings)
        ) as asking:
            assert asking.stdout
            asking.stdout.read(1)
            waited = time.perf_counter() - began
            asking.stdout.read()
        return waited

    waits = [wait(f"Write a line about {done + 2} cats.") for done in range(rounds)]
    return medians("serve: grice ask's first word", "s", waits, "a second", [1], most=1)


def _crowd(ask: Ask) -> Measure:
    def is_served(number: int) -> bool:
        response = (
            ask(LAYERED, f"What is {number} + 1000?", 16)
            if number % 2
            else ask("plain", f"Say only: {number + 1000}", 16)
        )
        if response.status_code == 429:
            return bool(response.json()["error"]["message"])
        return response.is_success and str(number + 1000) in response.json()["choices"][0]["message"][
            "content"
        ].replace(",", "")

    with ThreadPoolExecutor(CLIENTS) as clients:
        served = sum(clients.map(is_served, range(CLIENTS)))
    return Measure("serve: with their own reply or a 429", "clients", served, "at once", CLIENTS, 1, least=1)
