"""What is downloaded, at which revision, and whose it is, against a Hub that the test serves."""

import json
import shutil
from pathlib import Path

import huggingface_hub
import pytest
from huggingface_hub import constants

from chatbot import GriceError
from chatbot.models.cache import CachedModel
from chatbot.models.encoders import fetch_encoders
from chatbot.models.fetching import fetch_gguf, fetch_source
from chatbot.models.names import SUGGESTED
from chatbot.progress import unreported
from chatbot.settings import DEFAULT_MODEL
from chatbot.summarization.abstractive import ARTICLE_MODEL
from pragmatics.models.downloads import ENCODERS, INDEX_FILE, PINNED, SENTENCE_ENCODER, locate, shards_in
from tests.support.command import failure, records, run
from tests.support.hub import FakeHub
from tests.support.models import make_model

NAME, LATER = "test/tiny", "b" * 40
SHARDS = [f"model.safetensors-0000{number}-of-00003.safetensors" for number in (1, 2, 3)]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Its shards are named as Qwen3.5's are."""
    folder = make_model(tmp_path_factory.mktemp("tiny"), "qwen3")
    index = (folder / INDEX_FILE).read_text()
    for old, new in zip(shards_in(folder / INDEX_FILE), SHARDS, strict=True):
        (folder / old).rename(folder / new)
        index = index.replace(old, new)
    (folder / INDEX_FILE).write_text(index)
    (folder / "consolidated.safetensors").write_text("the same weights, for another library")
    (folder / "trainer_state.json").write_text("{}")
    return folder


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    """The library reads its variables on import, so its constants are set instead."""
    with FakeHub({NAME: tiny}) as hub:
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hf"))
        monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", hub.url)
        monkeypatch.setenv("GRICE_BACKEND", "llama.cpp")
        yield hub


@pytest.fixture
def model(settings):
    return CachedModel(settings.cache, NAME)


def folder_of(path, *names, text="{}"):
    for name in names:
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text)
    return path


def cached(tmp_path):
    return {file.name for file in tmp_path.glob("hf/*/snapshots/**/*") if file.is_file()}


def another_program_downloads(name, *patterns):
    return Path(huggingface_hub.snapshot_download(name, allow_patterns=list(patterns) or None))


def as_first_release(model, source):
    """All that 0.1.0 recorded of a download."""
    model.folder.mkdir(parents=True, exist_ok=True)
    (model.folder / "model.json").write_text(json.dumps({"name": model.name, "source": str(source)}))


def test_the_index_decides_which_weights_are_fetched(hub):
    (reply,) = records("ask", "Hello", "--model", NAME, "--max-tokens", "8")
    assert reply["usage"]["completion_tokens"]
    assert [file for file in hub.served if file.endswith(".safetensors")] == SHARDS
    assert "trainer_state.json" not in hub.served


@pytest.mark.parametrize("shard", ["absent.safetensors", "../outside.safetensors", "pytorch_model.bin"])
def test_an_index_may_name_only_the_repositorys_safetensors(hub, tmp_path, shard):
    folder = folder_of(tmp_path / "odd", "config.json", "pytorch_model.bin")
    hub.publish("test/odd", folder_of(folder, INDEX_FILE, text=json.dumps({"weight_map": {"w": shard}})))
    assert "lacks weights" in failure("models", "fetch", "test/odd")
    assert hub.served == [INDEX_FILE]


@pytest.mark.parametrize("file", [INDEX_FILE, "config.json", "tokenizer_config.json", *SHARDS[1:]])
def test_a_download_that_stops_at_any_file_takes_prefill(hub, model, file):
    hub.broken = {file}
    assert f"stopped at {file}" in failure("models", "fetch", NAME)
    hub.broken = set()
    assert records("models", "fetch", NAME)[0]["converted_bytes"]
    assert len(hub.served) == len(set(hub.served))
    assert {file, *SHARDS} <= set(hub.served)


@pytest.mark.parametrize("file", ["chat_template.jinja", SHARDS[-1]])
def test_part_of_a_download_is_no_model_offline(hub, file):
    another_program_downloads(NAME, *SHARDS[:2], *SHARDS[2:] * (file not in SHARDS), "*.json")
    hub.broken = {file}
    assert "stopped at" in failure("models", "fetch", NAME)
    hub.__exit__()
    assert "Cannot reach" in failure("models", "fetch", NAME)


def test_part_of_a_download_that_the_first_release_recorded_is_completed(hub, model):
    as_first_release(model, another_program_downloads(NAME, SHARDS[0], "*.json", "*.jinja"))
    hub.served.clear()
    fetch_source(model, unreported)
    assert hub.served == SHARDS[1:]


def test_a_split_gguf_file_needs_all_its_parts(hub, tmp_path, settings):
    parts = [f"Q8_0/big-Q8_0-0000{number}-of-00002.gguf" for number in (1, 2)]
    hub.publish("test/big", folder_of(folder_of(tmp_path / "big", parts[0]), parts[1], text="the rest"))
    model, hub.broken = CachedModel(settings.cache, "test/big"), {Path(parts[1]).name}
    with pytest.raises(GriceError, match="stopped at"):
        fetch_gguf(model, "balanced", unreported)
    as_first_release(model, another_program_downloads("test/big", parts[0]) / parts[0])
    hub.broken = set()
    assert len(list(fetch_gguf(model, "balanced", unreported).parent.iterdir())) == 2


def test_a_marian_model_published_as_a_pickle_comes_from_its_safetensors_revision(hub, tmp_path, settings):
    files = ["config.json", "source.spm", "pytorch_model.bin"]
    hub.publish("test/opus", folder_of(tmp_path / "main", *files))
    hub.publish("test/opus", folder_of(tmp_path / "offer", *files, "model.safetensors"), LATER, "refs/pr/4")
    assert fetch_source(CachedModel(settings.cache, "test/opus"), unreported).name == LATER
    assert cached(tmp_path) == {"config.json", "source.spm", "model.safetensors"}


def test_the_default_models_are_pinned():
    assert {*SUGGESTED, *ENCODERS, ARTICLE_MODEL} <= PINNED.keys()


@pytest.fixture
def moved_on(hub, tiny, tmp_path):
    """The default chat model and an encoder, each with a later revision than the pinned one."""
    encoder = folder_of(tmp_path / "encoder", "config.json", "tokenizer.json", "model.safetensors")
    for name, folder in ((DEFAULT_MODEL, tiny), (SENTENCE_ENCODER, encoder)):
        hub.publish(name, folder, PINNED[name])
        hub.publish(name, folder, LATER)
    return hub


def test_a_pinned_model_is_fetched_at_its_pin_and_then_works_offline(moved_on, settings):
    model = CachedModel(settings.cache, DEFAULT_MODEL)
    for name in (DEFAULT_MODEL, SENTENCE_ENCODER):
        another_program_downloads(name)
    assert fetch_source(model, unreported).name == PINNED[DEFAULT_MODEL]
    assert locate(SENTENCE_ENCODER).name == PINNED[SENTENCE_ENCODER]
    moved_on.__exit__()
    shutil.rmtree(settings.cache)
    fetch_encoders(unreported, [SENTENCE_ENCODER])
    assert fetch_source(model, unreported).name == PINNED[DEFAULT_MODEL]
    assert locate(SENTENCE_ENCODER).name == PINNED[SENTENCE_ENCODER]


def test_an_unpinned_encoder_that_grice_fetched_is_found_offline(hub):
    fetch_encoders(unreported, [NAME])
    hub.__exit__()
    assert (locate(NAME) / SHARDS[-1]).exists()


def test_another_revision_serves_offline_and_gives_way_to_the_pin_online(moved_on, settings, monkeypatch):
    model = CachedModel(settings.cache, DEFAULT_MODEL)
    as_first_release(model, another_program_downloads(DEFAULT_MODEL))
    another_program_downloads(SENTENCE_ENCODER)
    model.converted("balanced").write_bytes(b"from the later revision")
    with monkeypatch.context() as patch:
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        assert fetch_gguf(model, "balanced", unreported).read_bytes() == b"from the later revision"
        fetch_encoders(unreported, [SENTENCE_ENCODER])
        assert locate(SENTENCE_ENCODER).name == LATER
    assert fetch_gguf(model, "balanced", unreported).read_bytes().startswith(b"GGUF")
    assert model.source.name == PINNED[DEFAULT_MODEL]


def test_a_converted_model_outlasts_its_download(hub, model, settings, tmp_path, monkeypatch):
    fetch_gguf(model, "balanced", unreported)
    hub.__exit__()
    shutil.rmtree(tmp_path / "hf")
    assert records("ask", "Hello", "--model", NAME, "--max-tokens", "8")[0]["model"] == NAME
    assert model.end_tokens() == [2]


@pytest.mark.parametrize("broken", [set(), {SHARDS[-1]}], ids=["whole", "stopped"])
def test_remove_deletes_what_grice_downloaded(hub, tmp_path, broken):
    hub.broken = broken
    run("models", "fetch", NAME)
    result = run("models", "remove", "tiny")
    assert (result.exit_code, result.stderr) == (0, "")
    assert SHARDS[0] in hub.served
    assert list(tmp_path.glob("hf/*/blobs/*")) == []


@pytest.mark.parametrize("patterns", [(), ("*.safetensors",), ("config.json", "trainer_state.json")])
def test_remove_leaves_what_another_program_downloaded(hub, tmp_path, model, patterns):
    snapshot = another_program_downloads(NAME, *patterns)
    theirs = {file.name: file.read_bytes() for file in snapshot.iterdir()}
    records("models", "fetch", NAME)
    assert f"hf cache rm model/{NAME}" in run("models", "remove", NAME).stderr
    assert {file.name: file.read_bytes() for file in snapshot.iterdir()} == theirs
    assert not model.folder.exists()


def test_remove_leaves_the_data_of_another_programs_revision(hub, tiny):
    snapshot = another_program_downloads(NAME)
    hub.publish(NAME, tiny, LATER)
    records("models", "fetch", NAME)
    records("models", "remove", NAME)
    assert all((snapshot / file.name).read_bytes() == file.read_bytes() for file in tiny.iterdir())
    assert (snapshot.parents[1] / "refs" / "main").read_text() == snapshot.name


def test_remove_leaves_a_download_that_another_program_made_again(hub, tmp_path):
    records("models", "fetch", NAME)
    shutil.rmtree(tmp_path / "hf")
    another_program_downloads(NAME)
    records("models", "remove", NAME)
    assert set(SHARDS) <= cached(tmp_path)


def test_remove_leaves_a_download_of_the_first_release_and_says_how_to_delete_it(hub, model, tmp_path):
    as_first_release(model, another_program_downloads(NAME))
    hub.__exit__()
    records("models", "fetch", NAME)
    assert f"hf cache rm model/{NAME}" in run("models", "remove", NAME).stderr
    assert set(SHARDS) <= cached(tmp_path)
