"""grice ask's --system, --schema and --code."""

import json

import pytest

from tests.support.command import failure, run

SCHEMA = {
    "type": "object",
    "properties": {"colour": {"$ref": "#/$defs/colour"}, "legs": {"type": "integer", "minimum": 0, "maximum": 9}},
    "required": ["colour", "legs"],
    "additionalProperties": False,
    "not": {"required": ["wings"]},  # which no grammar holds
    "$defs": {"colour": {"enum": ["red", "grey"], "pattern": "^(?!b)"}},
}


@pytest.fixture
def schema(tmp_path):
    (file := tmp_path / "schema.json").write_text(json.dumps(SCHEMA), "utf-16")
    return file


def test_the_system_prompt_is_sent_and_stays_with_the_chat(endpoint):
    run("ask", "--system", "Be a pirate.", "Hello")
    run("ask", "-c", "More")
    assert [one["messages"][0] for one in endpoint.requests] == [{"role": "system", "content": "Be a pirate."}] * 2


@pytest.mark.parametrize("engine", ["llama.cpp", "transformers"])
def test_a_real_model_is_held_to_the_schema(small_settings, schema, engine):
    result = run("ask", "--schema", schema, "--backend", engine, "--temperature", 0, "Describe an elephant.")
    assert json.loads(result.stdout).keys() == {"colour", "legs"}
    schema.write_text('{"type": "integer", "enum": ["1"]}')
    assert "cannot be held to this schema" in failure("ask", "--schema", schema, "--backend", engine, "A number")


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([['{"colour": "red", "legs": 99}']] * 2, "greater than the maximum"),
        ([["NaN"]] * 2, "not JSON"),
        ([["{"] * 2000], "token limit"),
    ],
)
def test_what_does_not_fit_the_schema_is_never_printed(endpoint, schema, replies, cause):
    endpoint.replies = replies
    result = run("ask", "--schema", schema, "Describe it.")
    assert (result.exit_code, result.stdout, cause in result.stderr) == (1, "", True)
    assert endpoint.requests[0]["response_format"]["json_schema"]["schema"] == SCHEMA


def test_an_endpoint_that_takes_no_schema_is_asked_without(endpoint, schema):
    endpoint.replies = [(400, {"error": "response_format is unknown"}), ['{"colour": "red", "legs": 4}']]
    assert json.loads(run("ask", "--schema", schema, "Describe it.").stdout) == {"colour": "red", "legs": 4}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "not a JSON Schema"),
        ('{"type": "text"}', "not a valid"),
        ('{"$ref": "a.json"}', "refers to"),
    ],
)
def test_a_wrong_schema_is_named(tmp_path, text, cause):
    (tmp_path / "s.json").write_text(text)
    assert cause in failure("ask", "--schema", tmp_path / "s.json", "Hello")


@pytest.mark.parametrize(
    "reply", ["Here:\n```sh\nls\n\tpwd\n```\nor\n```\nno\n```", "1. Run\n\n   ~~~\n   ls\n   \tpwd\n   ~~~"]
)
def test_code_is_the_first_block_alone(endpoint, reply):
    endpoint.replies = [[reply]]
    assert run("ask", "--code", "List it").stdout == "ls\n\tpwd\n"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (["Just words."], "no code block"),
        (["```sh\nrm -r /tmp"], "was cut"),
        (["```sh\nrm -r /tmp", *"x" * 2000], "was cut"),
    ],
)
def test_with_no_whole_block_code_fails(endpoint, reply, cause):
    endpoint.replies = [reply]
    assert cause in failure("ask", "--code", "Clean up")
