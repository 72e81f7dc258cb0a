"""Start llama.cpp's embedded server: in this process, or in a helper that ends with it.

xllamacpp holds the interpreter's lock for the seconds that loading takes. A script does not mind, but
the app would freeze, so the app uses the helper. Either way the port is on loopback, behind a random key.
"""

import json
import os
import platform
import secrets
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from chatbot.errors import GriceError
from chatbot.settings import default_threads

# Prompt processing can be stopped only between batches. The tiled kernels gain little from a larger one.
CPU_BATCH = 64
# How long OpenMP's threads spin at a barrier before they sleep. With libgomp's 300,000, a thread that waits for one
# which another process has displaced keeps the core that would let it run.
SPIN_COUNT = 1000
# When the last few tokens have occurred before, what followed them then is checked in one batch.
# With the last token the guesses make 4, as the CPU kernels like; more makes a miss too dear.
MATCHED, GUESSED = 3, 3


class Lora(NamedTuple):
    """An adapter's GGUF file, and the chat template that it was trained with, if it has one."""

    path: str
    template: str


def _binding() -> Any:
    os.environ.setdefault("GOMP_SPINCOUNT", str(SPIN_COUNT))  # read once, when libgomp loads
    import xllamacpp

    return xllamacpp


def has_gpu() -> bool:
    return any("GPU" in device["type"].name for device in _binding().get_device_info())


def plain_parameters(path: str, context: int, threads: int, key: str) -> Any:
    """llama.cpp's own defaults, but silent, and closed to other programs."""
    parameters = _binding().CommonParams()
    parameters.model.path = path
    parameters.n_ctx = context
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = threads or default_threads()
    parameters.verbosity = -1
    parameters.api_keys = [key]
    parameters.ui = parameters.endpoint_slots = False
    return parameters


def _serve(path: str, context: int, threads: int, key: str, lora: Lora | None, k_quants: bool) -> Any:
    xllamacpp, parameters = _binding(), plain_parameters(path, context, threads, key)
    if lora:
        file, parameters.chat_template = lora
        parameters.lora_adapters = [xllamacpp.CommonAdapterLoraInfo(file)]
    parameters.warmup = False
    parameters.cache_ram_mib = 0  # by default it keeps up to 8 GB of earlier prompts
    parameters.enable_reasoning = 0
    parameters.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    parameters.speculative.ngram_simple.size_n, parameters.speculative.ngram_simple.size_m = MATCHED, GUESSED
    if not has_gpu():
        parameters.fit_params = False
        # On a CPU, flash attention slows replies more and more as a chat grows.
        parameters.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        parameters.n_batch = parameters.n_ubatch = CPU_BATCH
        # On x86, K-quants that are not repacked get the tiled kernels, which read a prompt faster. Q4_0 has none.
        parameters.no_extra_bufts = k_quants and platform.machine().lower() in ("x86_64", "amd64")
    return xllamacpp.Server(parameters)


class Engine:
    def __init__(
        self, path: Path, context: int, threads: int, in_helper: bool, lora: Lora | None, k_quants: bool
    ) -> None:
        self.key = secrets.token_hex(24)
        options: dict[str, Any] = {
            "path": str(path),
            "context": context,
            "threads": threads,
            "key": self.key,
            "lora": lora,
            "k_quants": k_quants,
        }
        self._server: Any = None
        self._helper: subprocess.Popen[str] | None = None
        self.address = self._start_helper(options) if in_helper else self._start_here(options)
        if not self.address:
            self.close()
            raise GriceError(
                f"llama.cpp cannot load {path}: it is damaged, of an unknown kind, or too large for the memory. "
                "Delete that file and fetch it again, or try a smaller model or context."
            )

    def _start_here(self, options: dict[str, Any]) -> str:
        try:
            self._server = _serve(**options)
        except RuntimeError:
            return ""
        return str(self._server.listening_address)

    def _start_helper(self, options: dict[str, Any]) -> str:
        pipe = subprocess.PIPE
        helper = self._helper = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        )
        assert helper.stdin
        assert helper.stdout
        print(json.dumps(options), file=helper.stdin, flush=True)
        return next((line.strip() for line in helper.stdout if line.startswith("http")), "")

    @property
    def died(self) -> bool:
        return self._helper is not None and self._helper.poll() is not None

    def close(self) -> None:
        self._server = None
        if self._helper:
            with self._helper:
                self._helper.kill()


if __name__ == "__main__":
    server = _serve(**json.loads(input()))
    print(server.listening_address, flush=True)
    sys.stdin.read()  # returns when the app is gone, however it went
