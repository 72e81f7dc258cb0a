"""Audit on several cores. The encoders gain little from threads, so each core has a process of its own."""

import functools
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import psutil

from chatbot.audit.conversations import Audited, Skipped, audit_row
from chatbot.errors import GriceError
from chatbot.transcripts.transcript import BadRow, Transcript
from pragmatics import Analyzer

WORKER_BYTES = 3 << 29
ROWS_A_WORKER = 10  # with fewer, its start takes longer than it saves
AHEAD = 8  # rows a worker, that may be done while a slow one holds up the output


def workers_for(rows: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, rows // ROWS_A_WORKER, int(psutil.virtual_memory().available) // WORKER_BYTES - 1))


def audit_in_parallel(rows: Iterable[Transcript | BadRow], workers: int) -> Generator[Audited | Skipped, None, None]:
    """In the order of the rows. Closing it ends the workers at once."""
    others = set(multiprocessing.active_children())
    waiting: deque[Future[Audited | Skipped]] = deque()
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start) as pool:
        try:
            for number, row in enumerate(rows, 1):
                waiting.append(pool.submit(_audit, number, row))
                while waiting and (waiting[0].done() or len(waiting) > AHEAD * workers):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenProcessPool as error:
            raise GriceError("The analysis stopped, perhaps for lack of memory.") from error
        finally:
            for worker in set(multiprocessing.active_children()) - others if waiting else ():
                worker.kill()


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OMP_NUM_THREADS"] = "1"
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


_analyzer = functools.cache(Analyzer)


def _audit(number: int, row: Transcript | BadRow) -> Audited | Skipped:
    return audit_row(number, row, _analyzer())
