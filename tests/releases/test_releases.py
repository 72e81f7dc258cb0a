"""What each release stored still opens whole, and what it promised to programs still holds."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

from chatbot import Conversation, Store, load_settings
from tests.releases.record import since_0_2, uses
from tests.releases.surface import surface
from tests.support.command import records

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def expected(request, tmp_path, monkeypatch):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return json.loads((tmp_path / "expected.json").read_text())


def within(old, new):
    """A later release may add fields."""
    if isinstance(old, dict):
        return all(name in new and within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def test_this_version_is_recorded():
    assert version("grice") in [folder.name for folder in RELEASES]


def test_chats_open_whole(expected):
    assert within(expected["chats"], records("chats", "export", "--all"))
    (found,) = records("chats", "search", "東京")
    with Store(load_settings().database) as store:
        conversation = Conversation.open(store, found["id"])
        assert (conversation.chat.title, conversation.draft.text) == ("Bread", "And yeast")


def test_exported_chats_import_whole(expected, monkeypatch, tmp_path):
    monkeypatch.setenv("GRICE_HOME", str(tmp_path / "new"))
    records("chats", "import", stdin="\n".join(map(json.dumps, expected["chats"])))
    assert within(expected["chats"], records("chats", "export", "--all"))


@pytest.mark.usefixtures("expected")
def test_settings_load():
    settings = load_settings()
    assert (settings.theme, settings.temperature) == ("grice-light", 0.7)
    assert settings.find_persona().prompt == "You are a chef."
    assert settings.endpoints["office"].api_key_env == "OFFICE_KEY"


def test_runs_answer_as_they_did_though_they_have_moved(expected, tmp_path):
    assert uses(tmp_path / "runs") == expected["uses"]
    if later := expected.get("since_0_2"):
        assert all(later.values())
        assert within(later, since_0_2(tmp_path / "runs"))


@pytest.mark.usefixtures("expected")
def test_a_run_goes_on_from_its_checkpoint():
    history = Path("runs/chat/sft/history.jsonl")
    before = history.read_text()
    *_, sft = records("train", "all", "--recipe", "recipe.toml", "--out", "runs/chat", "--set", "sft.max_steps=6")
    assert sft["steps"] == 6
    assert history.read_text().startswith(before)


@pytest.mark.usefixtures("expected")
def test_no_public_name_flag_or_field_has_gone(tmp_path):
    assert set((tmp_path / "surface.txt").read_text().splitlines()) - surface(tmp_path / "runs") == set()
