"""Which model is the default, and the weights that stand in for its first minutes."""

import subprocess
from types import SimpleNamespace

import pytest

from chatbot import load_settings
from chatbot.conversion import importance
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_gguf
from chatbot.models.interim import INTERIM, fetch_soonest
from chatbot.models.names import resolve
from chatbot.progress import unreported
from chatbot.settings import DEFAULT_MODEL, STRONG_MODEL
from tests.support.models import make_model

BOTH = [DEFAULT_MODEL, STRONG_MODEL]


@pytest.mark.parametrize(
    ("gigabytes", "cores", "fetched", "default"),
    [
        (32, 8, [], STRONG_MODEL),
        (8, 8, [], DEFAULT_MODEL),
        (32, 2, [], DEFAULT_MODEL),
        (32, 8, [DEFAULT_MODEL], DEFAULT_MODEL),
        (8, 2, [STRONG_MODEL], STRONG_MODEL),
        (32, 8, BOTH, STRONG_MODEL),
        (8, 2, BOTH, DEFAULT_MODEL),
    ],
)
def test_the_default_is_the_model_at_hand_or_else_suits_the_machine(
    settings, monkeypatch, gigabytes, cores, fetched, default
):
    monkeypatch.setattr("chatbot.settings.STRONG_CORES", 6)
    monkeypatch.setattr("chatbot.settings.default_threads", lambda: cores)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=gigabytes * 10**9))
    for name in fetched:
        file = CachedModel(settings.cache, name).converted("balanced")
        file.parent.mkdir(parents=True)
        file.touch()
    assert load_settings().model == default
    assert load_settings(model="other/model").model == "other/model"


def test_quick_and_strong_name_the_two(settings):
    assert [resolve(name, settings).name for name in ("quick", "Strong")] == BOTH


def test_interim_weights_serve_until_the_background_has_made_the_chosen_ones(settings, tmp_path, monkeypatch):
    model, started, popen = CachedModel(settings.cache, "some/model"), [], subprocess.Popen
    model.folder.mkdir(parents=True)
    model.record(make_model(tmp_path / "source", "llama3", width=256))
    monkeypatch.setattr(importance, "importance_file", lambda name: tmp_path)
    monkeypatch.setattr(importance, "shipped_importance", lambda name: {})
    monkeypatch.setattr(subprocess, "Popen", lambda *given, **named: started.append(popen(*given, **named)))
    assert fetch_soonest(model, "balanced", unreported) == model.converted(INTERIM)
    assert [process.wait() for process in started] == [0]
    assert model.converted_sizes().keys() == {"balanced", INTERIM}
    assert fetch_soonest(model, "balanced", unreported) == fetch_gguf(model, "balanced", unreported)
    assert (model.converted_sizes().keys(), len(started)) == ({"balanced"}, 1)
