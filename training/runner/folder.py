"""A run's folder. It records its plan first and its metrics last, so one that has metrics is finished."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from chatbot.errors import GriceError, is_disk_full
from chatbot.files.atomic import SCRATCH_SUFFIX, replacing

PLAN_FILE, METRICS_FILE, LOCK_FILE = "plan.json", "metrics.json", ".lock"
CHECKPOINT_FILE = "checkpoint/state.safetensors"
FORMAT = 1
SCRATCH = ("*" + SCRATCH_SUFFIX, ".tmp??????")  # Grice's, and that of safetensors
MARKS = ("adapter_config.json", "config.json", "classifier.json")  # a folder that has one is taken for a model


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
    recorded, wanted = json.loads((out / PLAN_FILE).read_bytes()), json.loads(json.dumps(_stamped(plan)))
    if changed := [name for name in recorded if recorded[name] != wanted.get(name)]:
        raise OtherRunError(
            f"The run in {out} had other data or options ({', '.join(changed)}). "
            "Give the same ones, choose another --out, or delete that folder."
        )


@contextmanager
def working_in(out: Path, plan: Mapping[str, Any]) -> Iterator[None]:
    """Keep other processes out of the folder, and clear what one that was killed left behind."""
    with _telling_of_a_full_disk(out), _locked(out):
        check_folder(out, plan, resume=True)  # another run may have come and gone while this one loaded
        for folder in (out, (out / CHECKPOINT_FILE).parent):
            _clear_scratch(folder)
        _write(out / PLAN_FILE, _stamped(plan))
        try:
            yield
        except GriceError:
            if {file.name for file in out.iterdir()} <= {PLAN_FILE, LOCK_FILE}:  # nothing was learnt
                (out / PLAN_FILE).unlink()
            raise


@contextmanager
def saving_model(out: Path) -> Iterator[Path]:
    """Yield a scratch folder, whose files move into `out` once all are written. Until then an earlier model stands."""
    with tempfile.TemporaryDirectory(SCRATCH_SUFFIX, dir=out) as name:
        yield (scratch := Path(name))
        (out / METRICS_FILE).unlink(missing_ok=True)
        for file in sorted(filter(Path.is_file, scratch.rglob("*")), key=lambda file: (file.name in MARKS, file)):
            target = out / file.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    out.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(out / LOCK_FILE, timeout=0).acquire()
    except Timeout as error:
        raise GriceError(f"Another Grice is training in {out}. Wait for it, or choose another --out.") from error
    with held:
        yield


@contextmanager
def _telling_of_a_full_disk(out: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise
        raise GriceError(f"The disk is full. Free some space, and add --resume to go on in {out}.") from error


def _clear_scratch(folder: Path) -> None:
    for scratch in [one for pattern in SCRATCH for one in folder.glob(pattern)]:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        else:
            scratch.unlink()


def _stamped(plan: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, **plan}


def read_metrics(out: Path) -> dict[str, Any] | None:
    return dict(json.loads((out / METRICS_FILE).read_bytes())) if (out / METRICS_FILE).is_file() else None


def write_metrics(out: Path, metrics: Mapping[str, Any]) -> None:
    _write(out / METRICS_FILE, metrics)


def _write(file: Path, record: Mapping[str, Any]) -> None:
    with replacing(file) as scratch:
        scratch.write_text(json.dumps(record, indent=2) + "\n", "utf-8")
