import gc
import os
import sys
from dataclasses import replace

import pytest
from hypothesis import settings as hypothesis_settings

from chatbot import Conversation, Settings, Store
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_gguf, fetch_source
from chatbot.progress import unreported
from tests.support.scripted import ScriptedBackend
from tests.support.servers import FakeEndpoint

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a file, or the smoke run, go to one process, so that their fixtures are made once."""
    for item in items:
        if "small_model" in item.fixturenames:
            item.add_marker("alone")
        item.add_marker(pytest.mark.xdist_group("smoke" if "smoke" in item.fixturenames else item.module.__name__))


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GRICE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GRICE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GRICE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GRICE_PLAIN", "1")  # the layer takes seconds to load, so the tests of it turn it on


@pytest.fixture(autouse=True)
def own_threads():
    """A backend sets the threads of the whole process, and two that share a core slow each other many times over."""
    yield
    if "torch" in sys.modules and "OMP_NUM_THREADS" in os.environ:
        sys.modules["torch"].set_num_threads(int(os.environ["OMP_NUM_THREADS"]))


@pytest.fixture(autouse=True, scope="module")
def frozen_libraries():
    """Or each full collection spends half a second on the libraries' objects."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def settings():
    return Settings(temperature=0, plain=True)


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
