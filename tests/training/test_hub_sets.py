"""A folder of splits stands in for a set on the Hub, which `datasets` reads in the same way."""

import gzip
import json

import datasets
import pytest

from chatbot.errors import GriceError
from training.data.hub_sets import read_hub_split

LIMIT = 10_000


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    (tmp_path / "set").mkdir()
    (tmp_path / "set/test.jsonl").write_text(lines(2))
    return tmp_path / "set"


def lines(count):
    return (json.dumps({"text": "word " * 20}) + "\n") * count


def test_a_split_within_the_limit_is_read_whole(folder):
    (folder / "train.jsonl").write_text(lines(50))
    assert read_hub_split(str(folder), None, "train", LIMIT) == ("train", [{"text": "word " * 20}] * 50)
    assert read_hub_split(str(folder), None, "validation|dev", LIMIT) is None


def test_a_large_split_is_refused_unread_and_does_not_bar_a_small_one(folder, tmp_path, monkeypatch):
    (folder / "train.jsonl").write_text(lines(500))
    assert len(read_hub_split(str(folder), None, "test", LIMIT)[1]) == 2
    assert not list(tmp_path.rglob("*.arrow"))
    monkeypatch.setattr(datasets, "load_dataset", None)
    with pytest.raises(GriceError, match=r"train split .* over the limit"):
        read_hub_split(str(folder), None, "train", LIMIT)


def test_the_limit_is_on_what_a_split_holds_uncompressed(folder, tmp_path):
    (folder / "test.jsonl").unlink()
    (folder / "train.jsonl.gz").write_bytes(gzip.compress(lines(500).encode()))
    with pytest.raises(GriceError, match="over the limit"):
        read_hub_split(str(folder), None, "train", LIMIT)
    assert not list(tmp_path.rglob("*.arrow"))
