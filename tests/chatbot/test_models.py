"""Fetching, from a Hub that the test serves. These run `grice` itself, since the Hub's address is read on import."""

import json
import resource
import shutil
import time

import pytest

from chatbot import GriceError
from chatbot.conversion.writer import Conversion
from chatbot.errors import CancelledError
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_gguf
from chatbot.models.hub import choose_files
from chatbot.models.names import resolve
from chatbot.progress import unreported
from tests.support.command import finish, start
from tests.support.hub import FakeHub
from tests.support.models import make_model


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder, gguf_folder = make_model(tmp_path_factory.mktemp("tiny"), "qwen3"), tmp_path_factory.mktemp("gguf")
    for weights, tag in (("precise", "Q8_0"), ("full", "F16")):
        Conversion(folder, weights).write(gguf_folder / f"tiny-{tag}.gguf")
    return {"test/tiny": folder, "test/tiny-GGUF": gguf_folder}


@pytest.fixture
def hub(published, tmp_path, monkeypatch):
    with FakeHub(published) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
        monkeypatch.setenv("GRICE_MAX_TOKENS", "4")
        monkeypatch.setenv("GRICE_BACKEND", "llama.cpp")
        yield hub


def grice(*arguments):
    code, stdout, stderr = finish(start(*arguments, "--json"))
    assert code == 0, stderr
    return [json.loads(line) for line in stdout.splitlines()]


def failure(*arguments, **options):
    code, _, stderr = finish(start(*arguments, **options))
    assert code == 1
    return stderr.removeprefix("Converting…\n")


def size_of(folder):
    return sum(file.lstat().st_size for file in folder.rglob("*") if file.is_file())


@pytest.mark.slow
def test_fetch_then_work_offline_then_remove(hub, tmp_path):
    (fetched,) = grice("models", "fetch", "test/tiny")
    assert fetched["converted_bytes"]["balanced"] > 0 < fetched["download_bytes"]
    assert grice("models", "list")[0]["size_bytes"] == fetched["size_bytes"]
    hub.__exit__()
    for options in ([], ["--weights", "fast"], ["--backend", "transformers"]):
        assert grice("ask", "Hello", "--model", "tiny", *options)[0]["model"] == "test/tiny"
    assert grice("models", "remove", "tiny")[0]["freed_bytes"] > fetched["size_bytes"]
    assert "test/tiny" not in [model["name"] for model in grice("models")]
    assert size_of(tmp_path / "cache") + size_of(tmp_path / "hf") < 5000


@pytest.mark.slow
def test_another_programs_download_serves_with_no_network(hub, tmp_path):
    grice("models", "fetch", "test/tiny")
    grice("models", "remove", "test/tiny", "--keep-download")
    hub.__exit__()
    assert grice("models", "fetch", "test/tiny")[0]["converted_bytes"]


@pytest.mark.parametrize(("name", "file"), [("", "Q8_0"), (":f16", "F16"), ("/tiny-F16.gguf", "F16")])
def test_a_gguf_file_on_the_hub(hub, tmp_path, name, file):
    assert grice("ask", "Hello", "--model", f"test/tiny-GGUF{name}")[0]["usage"]["completion_tokens"]
    assert [path.name for path in (tmp_path / "hf").rglob("*.gguf")] == [f"tiny-{file}.gguf"]


def test_an_unknown_model_and_no_network_each_get_one_line(hub):
    (line,) = failure("ask", "Hello", "--model", "test/missing").splitlines()
    assert "Unknown model test/missing" in line
    hub.__exit__()
    (line,) = failure("ask", "Hello", "--model", "test/tiny").splitlines()
    assert "Cannot reach the Hugging Face Hub" in line
    assert "Connect to the network" in line


@pytest.mark.slow
def test_a_doubled_first_run_does_no_harm(hub, settings):
    runs = [start("ask", "Hello", "--model", "test/tiny") for _ in range(3)]
    assert [finish(run)[0] for run in runs] == [0, 0, 0]
    assert sorted(file.suffix for file in CachedModel(settings.cache, "test/tiny").folder.iterdir()) == [
        ".gguf",
        ".json",
    ]


@pytest.mark.slow
def test_a_killed_conversion_is_cleared_and_done_again(small_model, settings):
    model = CachedModel(settings.cache, str(small_model.source.resolve()))
    process = start("models", "fetch", model.name, "--backend", "llama.cpp")
    while not any(file.stat().st_size > 10**7 for file in model.folder.glob("balanced*")):
        assert process.poll() is None
        time.sleep(0.005)
    process.kill()
    finish(process)
    assert model.converted_sizes() == {}
    assert fetch_gguf(model, "balanced", unreported).read_bytes() == small_model.converted("balanced").read_bytes()
    assert sorted(file.suffix for file in model.folder.iterdir()) == [".gguf", ".json"]


def test_a_cancelled_conversion_leaves_nothing(published, settings):
    def cancel(progress):
        if progress.done:
            raise CancelledError

    model = CachedModel(settings.cache, str(published["test/tiny"]))
    with pytest.raises(CancelledError):
        fetch_gguf(model, "full", cancel)
    assert [file.name for file in model.folder.iterdir()] == ["model.json"]


def test_a_disk_that_fills_in_mid_conversion_gets_one_line(published, settings):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    (line,) = failure(
        "models", "fetch", published["test/tiny"], "--backend", "llama.cpp", preexec_fn=limit
    ).splitlines()
    assert "Free some space" in line
    assert size_of(settings.cache) < 1000


def test_a_changed_folder_is_converted_again_and_never_removed(published, settings, tmp_path):
    model = CachedModel(settings.cache, str(shutil.copytree(published["test/tiny"], tmp_path / "mine")))
    first = fetch_gguf(model, "full", unreported)
    make_model(tmp_path / "mine", "qwen3")
    assert list(model.folder.glob("*.gguf")) == [first]
    assert [fetch_gguf(model, "full", unreported)] == list(model.folder.glob("*.gguf")) != [first]
    model.remove()
    assert (tmp_path / "mine" / "config.json").exists()


def test_a_converted_file_that_was_cut_short_is_converted_again(published, settings):
    model = CachedModel(settings.cache, str(published["test/tiny"]))
    file = fetch_gguf(model, "full", unreported)
    whole = file.read_bytes()
    fetch_gguf(model, "precise", unreported)
    file.write_bytes(whole[:-100])
    assert fetch_gguf(model, "full", unreported).read_bytes() == whole
    fetch_gguf(model, "full", lambda progress: pytest.fail("converted a whole file again"))
    (model.folder / "model.json").write_text(json.dumps({"name": model.name, "source": model.name}))
    assert model.holds(file)


def test_a_download_with_two_names_goes_with_the_last_of_them(hub, tmp_path, settings):
    first, second = (CachedModel(settings.cache, f"test/tiny-GGUF{tag}") for tag in ("", ":Q8_0"))
    for model in (first, second):
        grice("models", "fetch", model.name)
    assert first.source == second.source
    assert first.remove() == 0
    assert second.source.exists()
    assert second.remove() > 0
    assert list((tmp_path / "hf").rglob("*.gguf")) == []


def test_pickled_weights_are_never_fetched():
    files = ["config.json", "pytorch_model.bin", "modeling.py", "onnx/model.safetensors"]
    assert choose_files("a/b", [*files, "model.safetensors"], None) == ["config.json", "model.safetensors"]
    with pytest.raises(GriceError, match="no safetensors"):
        choose_files("a/b", files, None)


def test_every_part_of_a_split_gguf_file_is_fetched():
    parts = [f"m-Q4_K_M-0000{number}-of-00002.gguf" for number in (1, 2)]
    assert choose_files("a/b", ["mmproj-Q4_K_M.gguf", "m-Q4_K_S.gguf", *parts], "q4_k_m") == parts


@pytest.mark.parametrize(
    "name", ["./missing", "missing.gguf", "models/missing.gguf", "two words", "~nobody/x", "http://127.0.0.1/v1"]
)
def test_a_mistyped_path_is_not_sent_to_the_hub(settings, name):
    with pytest.raises(GriceError, match=r"no model at|is an address"):
        resolve(name, settings)
