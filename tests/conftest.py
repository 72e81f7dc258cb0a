import functools
import gc
import os
from dataclasses import replace

import pytest
from hypothesis import settings as hypothesis_settings

from chatbot import Conversation, Settings, Store
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_gguf, fetch_source
from chatbot.progress import unreported
from pragmatics.models.shipped import Models
from tests.support.scripted import ScriptedBackend
from tests.support.servers import FakeEndpoint

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

SLOW_FIXTURES = ("small_model", "smoke")

hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow fixture, or else a file, go to one process. The longest groups start first."""

    def group(item):
        return next((name for name in SLOW_FIXTURES if name in item.fixturenames), item.module.__name__)

    items.sort(key=lambda item: (group(item) not in SLOW_FIXTURES, item.path.parent.name != "tests"))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GRICE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GRICE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GRICE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("chatbot.settings.STRONG_CORES", 10**6)  # the default model must not depend on the machine
    monkeypatch.setenv("GRICE_THREADS", "1")  # threads that share a core with another test slow it many times over
    monkeypatch.setenv("GRICE_PLAIN", "1")  # the layer takes seconds to load, so the tests of it turn it on


@pytest.fixture(autouse=True, scope="session")
def shared_layer():
    """Every analyzer in this process uses the same models, which take seconds to load."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pragmatics.models.shipped.Models", functools.cache(Models))
        yield


@pytest.fixture(autouse=True, scope="module")
def frozen_libraries():
    """Or each full collection spends half a second on the libraries' objects."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def settings():
    return Settings(temperature=0, plain=True, threads=1)


@pytest.fixture
def store(settings):
    with Store(settings.database) as store:
        yield store


@pytest.fixture
def conversation(store):
    return Conversation(store)


@pytest.fixture
def backend():
    return ScriptedBackend()


@pytest.fixture
def endpoint(settings):
    """A scripted OpenAI-compatible server, set up as the default model."""
    with FakeEndpoint() as server:
        settings.home.mkdir(exist_ok=True)
        settings.file.write_text(f'model = "fake"\n[endpoints.fake]\nurl = "{server.url}/v1"\n')
        yield server


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    """A real chat model, downloaded and converted once."""
    model = CachedModel(tmp_path_factory.mktemp("models"), SMALL_MODEL)
    fetch_source(model, unreported)
    fetch_gguf(model, "balanced", unreported)
    return model


@pytest.fixture
def small_settings(settings, small_model, monkeypatch):
    monkeypatch.setenv("GRICE_CACHE", str(small_model.cache))
    monkeypatch.setenv("GRICE_MODEL", SMALL_MODEL)
    monkeypatch.setenv("GRICE_BACKEND", "llama.cpp")
    return replace(settings, model=SMALL_MODEL, cache=small_model.cache, backend="llama.cpp", max_tokens=24)
