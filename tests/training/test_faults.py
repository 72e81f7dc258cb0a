"""A full disk or a kill loses nothing that was saved, and the next start is clean."""

import errno
from unittest.mock import Mock

import pyarrow.parquet
import pytest
from safetensors import SafetensorError
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from chatbot.errors import GriceError
from tests.support.command import failure, records
from training.baselines import model
from training.data import rows as reading
from training.runner import checkpoints, history
from training.runner.folder import working_in

RUST_FULL = SafetensorError("Error while serializing: I/O error: No space left on device (os error 28)")
FULL = OSError(errno.ENOSPC, "No space left on device")


def kept(out):
    return {name: (out / name).read_bytes() for name in ("model.safetensors", "config.json", "metrics.json")}


def test_a_full_disk_leaves_the_saved_run_whole(rows, tmp_path, monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # these two are most of the time of so short a run
    monkeypatch.setattr("training.reports.results.plot_curves", lambda *_: None)
    data = rows(*({"text": f"word{number % 2} {number}", "label": number % 2} for number in range(20)))
    out = tmp_path / "run"
    command = ("train", "classifier", "--arch", "softmax", "--data", data, "--out", out, "--resume", "--max-steps")
    records(*command, 2)
    before = kept(out)
    for owner, name, error in (
        (history.RecordWriter, "write", FULL),
        (checkpoints, "save_file", RUST_FULL),
        (model, "asdict", FULL),  # after the weights, and before their configuration
    ):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, Mock(side_effect=error))
            assert "disk is full" in failure(*command, 4)
        assert kept(out) == before
        assert not list(out.rglob("*.partial"))
    assert records(*command, 5)[0]["steps"] == 5
    losses = EventAccumulator(str(out / "tensorboard")).Reload().Scalars("train/loss")
    assert [one.step for one in losses] == [1, 2, 3, 4, 5]
    (out / "checkpoint" / "state.safetensors").unlink()
    assert "no checkpoint" in failure(*command, 6)


def test_what_a_kill_left_half_written_is_cleared(tmp_path):
    with working_in(out := tmp_path / "run", {"seed": 0}):
        for name in ("checkpoint/.tmpA1b2C3", "checkpoint/state.safetensors.x.partial", "x.partial/config.json"):
            (out / name).parent.mkdir(exist_ok=True)
            (out / name).touch()
    with working_in(out, {"seed": 0}):
        assert {file.name for file in out.rglob("*")} == {"plan.json", ".lock", "checkpoint"}
    with pytest.raises(GriceError, match="other data or options"), working_in(out, {"seed": 1}):
        pass


def test_a_file_over_the_limit_is_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "big.jsonl").open("wb") as file:
        file.truncate(reading.DATA_LIMIT + 1)
    with monkeypatch.context() as unread:
        unread.delattr("chatbot.transcripts.reading.contents")
        with pytest.raises(GriceError, match="limit of 500 MB"):
            reading.read_rows(tmp_path / "big.jsonl", ["text"])
    pyarrow.parquet.write_table(pyarrow.table({"text": ["word " * 1000]}), tmp_path / "big.parquet")
    assert len(reading.read_rows(tmp_path / "big.parquet", ["text"])) == 1
    monkeypatch.setattr(reading, "DATA_LIMIT", 4000)
    with pytest.raises(GriceError, match="over the limit"):
        reading.read_rows(tmp_path / "big.parquet", ["text"])
