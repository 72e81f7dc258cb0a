"""An analyzer in a helper process, for the app.

There its seconds of importing do not freeze the screen, and they get only the cycles that the chat model leaves.
"""

import dataclasses
import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from datetime import datetime
from types import UnionType
from typing import Any, get_args, get_origin

from chatbot.errors import GriceError, explain
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import Reporter
from pragmatics import Role, Turn, Utterance
from pragmatics.analyzer import Judge
from pragmatics.results import turn_record

# Read once at the start, so that the models are loaded before the first real turn.
WARM_UP = [Utterance(Role.USER, "Is it late?"), Utterance(Role.ASSISTANT, "It is dark.")]
CORES_PER_THREAD = 4


class RemoteAnalyzer:
    def __init__(self, report: Reporter) -> None:
        fetch_encoders(report)
        pipe = subprocess.PIPE
        self._helper = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        )
        self._in_use = threading.Lock()

    def _call(self, **request: object) -> dict[str, Any]:
        assert self._helper.stdin
        assert self._helper.stdout
        with self._in_use:
            with suppress(BrokenPipeError):
                print(json.dumps(request, default=str), file=self._helper.stdin, flush=True)
            line = self._helper.stdout.readline()
        if not line:
            raise GriceError("The pragmatics layer stopped, perhaps for lack of memory.")
        return dict(json.loads(line))

    def analyze_last(self, messages: Sequence[Utterance]) -> Turn:
        answer = self._call(messages=[vars(message) for message in messages])
        if "error" in answer:
            return Turn(messages[-1].role, messages[-1].content, note=f"cannot tell: {answer['error']}")
        turn: Turn = _rebuilt(Turn, answer)
        return turn

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        return self._chances("infer", pairs)

    def support(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        return self._chances("support", pairs)

    def _chances(self, method: str, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        answer = self._call(method=method, pairs=pairs)
        if "error" in answer:
            raise GriceError(answer["error"])
        return list(answer["chances"])

    def close(self) -> None:
        self._helper.kill()
        self._helper.wait()


def _rebuilt(kind: Any, value: Any) -> Any:
    """A value of this type, from its JSON."""
    if value is None:
        return None
    if get_origin(kind) is UnionType:
        return _rebuilt(get_args(kind)[0], value)
    if get_origin(kind) is tuple:
        return tuple(_rebuilt(get_args(kind)[0], item) for item in value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return kind(**{field.name: _rebuilt(field.type, value[field.name]) for field in dataclasses.fields(kind)})
    return datetime.fromisoformat(value) if kind is datetime else kind(value)


def _answer(judge: Judge, messages: Sequence[Utterance], method: str = "", pairs: Sequence[Any] = ()) -> dict[str, Any]:
    try:
        with redirect_stdout(sys.stderr):
            return {"chances": getattr(judge, method)(pairs)} if method else turn_record(judge.analyze_last(messages))
    except Exception as error:
        return {"error": str(error) if isinstance(error, ValueError) else explain(error)}


def _warm_up(judge: Judge) -> None:
    """At the lowest priority. On Linux that is this thread's alone, so a busy machine does not starve the labels."""
    if hasattr(os, "nice"):
        os.nice(19)
    for said in (WARM_UP[:1], WARM_UP):
        _answer(judge, said)


def _serve() -> None:
    # Threads wait for each other at every step, so one that shares its core with the chat model stalls them all.
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // CORES_PER_THREAD)))
    judge = Judge()
    warming = threading.Thread(target=_warm_up, args=(judge,))
    warming.start()
    warming.join()
    for line in sys.stdin:  # ends when the app is gone, however it went
        request = json.loads(line)
        messages = [_rebuilt(Utterance, one) for one in request.pop("messages", ())]
        print(json.dumps(_answer(judge, messages, **request)), flush=True)


if __name__ == "__main__":
    _serve()
