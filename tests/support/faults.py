"""Run `grice` in a process that is killed, or whose disk fills. Each is forked with the libraries already imported."""

import gc
import multiprocessing
import os
import resource
import sys
import time
from dataclasses import dataclass

from tui.cli import grice

SLOW_TO_IMPORT = [
    "training.stages.sft",
    "training.runner.loop",
    "training.reports.results",
    "trl.trainer.sft_trainer",
    "transformers.models.qwen3.modeling_qwen3",
    "chatbot.conversion.writer",
    "chatbot.backends.endpoint",
    "chatbot.backends.seq2seq",
    "matplotlib.pyplot",
]
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__, *SLOW_TO_IMPORT])


@dataclass(frozen=True)
class Ending:
    status: int
    stdout: str
    stderr: str
    seconds: float


def _main(arguments, environment, room, stdout, stderr):
    gc.freeze()
    os.environ.update(environment)
    os.dup2(stdout.fileno(), sys.stdout.fileno())
    os.dup2(stderr.fileno(), sys.stderr.fileno())
    if room:
        sys.dont_write_bytecode = True  # it would be left cut short
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    grice(arguments)


def suffer(*arguments, killed_after=120, room=None):
    """`room` is the size past which no file can grow. What it prints must fit a pipe's buffer."""
    environment = {name: value for name, value in os.environ.items() if name.startswith("GRICE_")}
    readers, writers = zip(FORKS.Pipe(duplex=False), FORKS.Pipe(duplex=False), strict=True)
    process = FORKS.Process(target=_main, args=(list(map(str, arguments)), environment, room, *writers))
    process.start()
    began = time.monotonic()
    for writer in writers:
        writer.close()
    process.join(killed_after)
    process.kill()
    process.join()
    printed = []
    for reader in readers:
        with reader, open(reader.fileno(), closefd=False) as pipe:
            printed.append(pipe.read())
    return Ending(process.exitcode, *printed, time.monotonic() - began)
