"""The figures of each step, as JSON Lines and for TensorBoard."""

import itertools
import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from training.runner.stage import Log

HISTORY_FILE, TENSORBOARD_FOLDER = "history.jsonl", "tensorboard"


def read_history(out: Path, steps: int) -> list[Log]:
    """The steps after the last checkpoint are left out, since they will be taken again."""
    if not steps:
        return []
    with (out / HISTORY_FILE).open(encoding="utf-8") as file:
        return list(map(json.loads, itertools.islice(file, steps)))


class HistoryWriter:
    """It goes on from the steps that are `kept`, and drops any later ones.

    SummaryWriter is not used, since it writes from a thread, which meets a full disk with a traceback.
    """

    def __init__(self, out: Path, kept: Sequence[Log], plotted: Iterable[str]) -> None:
        self._lines, self._plotted = out / HISTORY_FILE, list(dict.fromkeys(plotted))
        self._events = out / TENSORBOARD_FOLDER / f"events.out.tfevents.{time.time():.6f}"
        with self._lines.open("ab") as file:
            file.truncate(sum(len(_line(log)) for log in kept))
        self._events.parent.mkdir(exist_ok=True)
        self._post(file_version="brain.Event:2")
        self._post(step=len(kept) + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, log: Log) -> None:
        with self._lines.open("ab") as file:
            file.write(_line(log))
        values = [Summary.Value(tag=f"train/{name}", simple_value=log[name]) for name in self._plotted]
        self._post(step=log["step"], summary=Summary(value=values))

    def _post(self, **fields: object) -> None:
        with self._events.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())


def _line(log: Log) -> bytes:
    return json.dumps(log).encode() + b"\n"
