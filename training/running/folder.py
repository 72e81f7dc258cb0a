"""A run's folder. It records its plan first and its metrics last, so one that has metrics is finished."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from chatbot.atomic import SCRATCH_SUFFIX, replacing
from chatbot.errors import GriceError

PLAN_FILE, METRICS_FILE, LOCK_FILE = "plan.json", "metrics.json", ".lock"


def digest(*data: object) -> str:
    return hashlib.sha256(ascii(data).encode()).hexdigest()


class OtherRunError(GriceError):
    """The folder holds a run with other data or options."""


def identity(folder: Path) -> list[object]:
    """Of a model that a run starts from. If that is itself a run, it changes when that is trained again."""
    plan = (folder / PLAN_FILE).read_bytes() if (folder / PLAN_FILE).exists() else b""
    return [folder.name, (read_metrics(folder) or {}).get("steps"), digest(plan)[:12]]


def check_folder(out: Path, plan: Mapping[str, Any], resume: bool) -> None:
    """Refuse a folder that holds anything but this same run, and that too unless resuming."""
    if not out.exists() or all(file.name == LOCK_FILE or file.suffix == SCRATCH_SUFFIX for file in out.iterdir()):
        return
    if not (out / PLAN_FILE).exists():
        raise GriceError(f"{out} is not empty, and holds no run. Choose another --out.")
    if not resume:
        raise GriceError(f"{out} is not empty. Choose another --out, or add --resume to carry on with the run there.")
    recorded, wanted = json.loads((out / PLAN_FILE).read_bytes()), json.loads(json.dumps(plan))
    if changed := [name for name in recorded if recorded[name] != wanted.get(name)]:
        raise OtherRunError(
            f"The run in {out} had other data or options ({', '.join(changed)}). "
            "Give the same ones, choose another --out, or delete that folder."
        )


@contextmanager
def working_in(out: Path, plan: Mapping[str, Any]) -> Iterator[None]:
    """Keep other processes out of the folder, and clear what one that was killed left behind."""
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / LOCK_FILE, timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise GriceError(f"Another Grice is training in {out}. Wait for it, or choose another --out.") from error
    try:
        for scratch in [*out.glob("*" + SCRATCH_SUFFIX), *out.glob("checkpoint/*" + SCRATCH_SUFFIX)]:
            scratch.unlink()
        _write(out / PLAN_FILE, plan)
        yield
    except GriceError:
        if {file.name for file in out.iterdir()} <= {PLAN_FILE, LOCK_FILE}:  # nothing was learnt, so it may try again
            (out / PLAN_FILE).unlink()
        raise
    finally:
        lock.release()


def read_metrics(out: Path) -> dict[str, Any] | None:
    return dict(json.loads((out / METRICS_FILE).read_bytes())) if (out / METRICS_FILE).is_file() else None


def write_metrics(out: Path, metrics: Mapping[str, Any]) -> None:
    _write(out / METRICS_FILE, metrics)


def _write(file: Path, record: Mapping[str, Any]) -> None:
    with replacing(file) as scratch:
        scratch.write_text(json.dumps(record, indent=2) + "\n", "utf-8")
