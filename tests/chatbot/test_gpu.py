"""Falling back from a GPU to the CPU. The card is a fake."""

from contextlib import closing
from dataclasses import replace

import ctranslate2
import pytest
import torch

from chatbot import open_backend
from chatbot.backends.engines import Engines
from chatbot.backends.gpu import WORKING_BYTES, memory_needed
from chatbot.backends.pytorch import load_pretrained
from chatbot.backends.seq2seq import Search
from tests.support.command import run
from tests.support.cuda import fake_card
from tests.support.models import make_model, make_seq2seq

SMALL, LARGE = 10**8, 10**10
FULL = torch.OutOfMemoryError("CUDA out of memory.\nAdvice follows.")
TOO_OLD = RuntimeError("CUDA error: no kernel image is available for execution on the device")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {family: make_model(tmp_path_factory.mktemp(family), family) for family in ("qwen3", "mistral")}


def warnings_of(steps):
    return [step.warning for step in steps if step.warning]


def test_the_memory_needed_is_the_weights_and_a_full_cache(folders):
    model, _ = load_pretrained(folders["qwen3"], "cpu", torch.bfloat16)
    layers = model(torch.zeros((1, 100), dtype=torch.long), use_cache=True).cache.layers
    held = [*model.parameters(), *(layer.keys for layer in layers), *(layer.values for layer in layers)]
    assert memory_needed(folders["qwen3"], 100) == sum(tensor.nbytes for tensor in held) + WORKING_BYTES


@pytest.mark.parametrize(
    ("family", "backend", "free", "failure", "engine", "reason"),
    [
        ("qwen3", "auto", LARGE, None, "transformers on cuda", None),
        ("qwen3", "auto", SMALL, None, "llama.cpp", "0.5 GB, and 0.1 GB is free"),
        ("qwen3", "auto", LARGE, FULL, "llama.cpp", "(CUDA out of memory)"),
        ("qwen3", "auto", LARGE, TOO_OLD, "llama.cpp", "no kernel image"),
        ("qwen3", "transformers", SMALL, None, "transformers on cpu", "is free"),
        ("qwen3", "llama.cpp", SMALL, None, "llama.cpp", None),
        ("mistral", "auto", SMALL, None, "transformers on cpu", "is free"),
        ("mistral", "auto", LARGE, FULL, "transformers on cpu", "out of memory"),
    ],
)
def test_the_cpu_stands_in_for_a_card_that_cannot_run_the_model(
    folders, settings, monkeypatch, family, backend, free, failure, engine, reason
):
    fake_card(monkeypatch, free, failure)
    steps = []
    with closing(open_backend(replace(settings, model=str(folders[family]), backend=backend), steps.append)) as loaded:
        assert loaded.engine == engine
    assert [reason in warning for warning in warnings_of(steps)] == ([True] if reason else [])


def test_the_command_line_says_so(folders, monkeypatch):
    fake_card(monkeypatch, SMALL)
    result = run("ask", "Hello", "--model", folders["qwen3"], "--max-tokens", "8")
    assert result.exit_code == 0
    assert result.stderr.count("so it runs on the CPU") == 1


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    return str(make_seq2seq(tmp_path_factory.mktemp("marian") / "model", "Marian"))


@pytest.mark.parametrize("at_loading", [True, False], ids=["too small", "another CUDA"])
def test_ctranslate2_moves_to_the_cpu(marian, settings, monkeypatch, at_loading):
    def write(steps):
        model = Engines(settings, steps.append).seq2seq(marian)
        return [model.generate(["the cat sat"], Search(max_length=8), "Writing", steps.append) for _ in range(2)]

    class OnCard:
        def __init__(self):
            if at_loading:
                raise RuntimeError("CUDA failed with error out of memory")

        def translate_batch(self, *batch, **options):
            raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    expected, steps, real = write([]), [], ctranslate2.Translator
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(
        ctranslate2,
        "Translator",
        lambda path, device, **options: real(path, **options) if device == "cpu" else OnCard(),
    )
    assert write(steps) == expected
    (warning,) = warnings_of(steps)
    assert ("out of memory" if at_loading else "libcublas.so.12") in warning
