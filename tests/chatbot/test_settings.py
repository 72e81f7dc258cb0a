import os
import subprocess
import sys

import pytest

from chatbot import GriceError, load_settings
from chatbot.settings import save_setting


@pytest.fixture
def file(settings):
    settings.home.mkdir()
    return settings.file


def test_the_adapter_none_turns_off_one_that_is_set(file):
    file.write_text('adapter = "runs/mine"\n')
    assert (load_settings().adapter, load_settings(adapter="none").adapter) == ("runs/mine", "")


def test_flags_outrank_the_environment_which_outranks_the_file(file, monkeypatch):
    file.write_text("max_tokens = 1\ncontext = 1000\nthreads = 1\ntemperature = 1\n")
    monkeypatch.setenv("GRICE_CONTEXT", "2000")
    monkeypatch.setenv("GRICE_THREADS", "2")
    settings = load_settings(threads=3, context=None, temperature=0)
    assert (settings.max_tokens, settings.context, settings.threads, settings.temperature) == (1, 2000, 3, 0)


@pytest.mark.parametrize(
    ("key", "spelt", "value"),
    [
        ("plain", " Yes ", True),
        ("read_ahead", "OFF", False),
        ("context", "+8_192", 8192),
        ("temperature", ".5", 0.5),
        ("temperature", "1e-1", 0.1),
        ("backend", "Llama.CPP", "llama.cpp"),
        ("model", " Owner/Model ", "Owner/Model"),
        ("adapter", "caf\udce9", "caf\udce9"),  # a path that is not UTF-8
        ("model", "caf\udce9", "caf\udce9"),
    ],
)
def test_a_variable_as_people_spell_it(monkeypatch, key, spelt, value):
    monkeypatch.setenv(f"GRICE_{key.upper()}", spelt)
    assert getattr(load_settings(), key) == value


def test_pydantic_is_not_imported_until_there_is_a_value_to_read(settings):
    code = "import sys, tui.cli, tui.app; tui.cli.load_settings(); sys.exit('pydantic' in sys.modules)"
    bare = {name: value for name, value in os.environ.items() if not name.startswith("GRICE_")}
    subprocess.run([sys.executable, "-c", code], env=bare | {"GRICE_HOME": str(settings.home)}, check=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it(file, encoding):
    file.write_bytes(
        'Max-Tokens = "7"\r\nweights = "Fast"\r\n[Personas]\r\nChef = "Café, s’il vous plaît"\r\n'.encode(encoding)
    )
    settings = load_settings()
    assert (settings.max_tokens, settings.weights) == (7, "fast")
    assert settings.find_persona("chef").prompt == "Café, s’il vous plaît"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("model = ", "not valid TOML"),
        ('model = "C:\\Users\\me"', "Windows paths in single quotes"),
        ("temprature = 1", "Did you mean temperature"),
        ("temperature = nan", "from 0 to 2"),
        ("max_tokens = true", "whole number"),
        ("max_tokens = 0", "a whole number from 1\\."),
        ("context = 2.5", "a whole number from 256 to 16,777,216"),
        ("weights = 'light'", "one of balanced, fast, precise, full"),
        ("model = ' '", "a name"),
        ("adapter = ['a']", "text"),
        ("home = '/'", "unknown setting"),
        ("read_ahead = 7", "true or false"),
        ("personas = 3", "table"),
        ("[endpoints.a]\nmodel = 'x'", "no url"),
        ("[endpoints.a]\nurl = 'localhost'", "http://"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(file, settings, text, complaint):
    file.write_text(text)
    with pytest.raises(GriceError, match=complaint) as raised:
        load_settings()
    assert str(file) in str(raised.value)
    assert file.read_text() == text


def test_a_key_put_where_its_variable_belongs_is_not_repeated(file):
    file.write_text("[endpoints.a]\nurl = 'http://127.0.0.1'\napi_key_env = 'sk-secret'")
    with pytest.raises(GriceError, match="environment variable") as raised:
        load_settings()
    assert "sk-secret" not in str(raised.value)


def test_saving_one_value_keeps_the_rest(file, settings):
    file.write_text('# mine\ncontext = 999\n\n[personas]\na = "b"\n')
    save_setting(settings, "theme", "nord")
    assert (load_settings().theme, load_settings().context, load_settings().personas["a"]) == ("nord", 999, "b")
    assert file.read_text().startswith("# mine\n")


def test_saving_never_overwrites_a_damaged_file(file, settings):
    file.write_text("oops")
    with pytest.raises(GriceError):
        save_setting(settings, "theme", "nord")
    assert file.read_text() == "oops"


def test_a_persona_replaces_the_built_in_one_in_any_case_and_a_flag_outranks_an_endpoint(file):
    file.write_text("[personas]\nTutor = 'Mine.'\n[endpoints.a]\nurl = 'http://127.0.0.1'\ncontext = 300")
    assert load_settings().find_persona("tutor").prompt == "Mine."
    assert (load_settings().endpoints["a"].context, load_settings(context=900).endpoints["a"].context) == (300, 900)
