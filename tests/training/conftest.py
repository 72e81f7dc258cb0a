import json

import pytest

from tests.support.command import records


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """The folder of the smoke recipe, run once."""
    out = tmp_path_factory.mktemp("smoke")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRICE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("GRICE_CACHE", str(tmp_path_factory.mktemp("cache")))
        records("train", "all", "--recipe", "smoke", "--out", out)
    return out


@pytest.fixture
def rows(tmp_path):
    """Saves its arguments as JSON Lines."""

    def save(*records, name="rows.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return save
