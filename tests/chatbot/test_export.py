import pytest

from chatbot import Draft
from tests.support.command import failure, records, run


@pytest.mark.parametrize("name", ["x.csv", "x.CSV", "x.pdf", "x.docx", "x.html", "x.xlsx", "x.jsonl.gz"])
@pytest.mark.parametrize("options", [(), ("--format", "markdown"), ("--json",)])
def test_the_ending_of_another_format_is_refused_with_those_that_there_are(conversation, tmp_path, name, options):
    conversation.send(Draft("Hello"))
    line = failure("chats", "export", "--all", "--output", tmp_path / name, *options)
    assert ".md for Markdown or .jsonl for JSON Lines" in line
    assert [file.name for file in tmp_path.iterdir()] == ["home"]


@pytest.mark.parametrize(
    ("name", "start"),
    [("x.MD", "#"), ("x.txt", "#"), ("x", "#"), ("x.2026-03", "#"), ("x.JSONL", "{"), ("x.json", "{")],
)
def test_any_other_name_is_written_and_imports_again(conversation, tmp_path, monkeypatch, name, start):
    conversation.send(Draft("Hello"))
    assert run("chats", "export", "--all", "--output", tmp_path / name).exit_code == 0
    assert (tmp_path / name).read_text().startswith(start)
    monkeypatch.setenv("GRICE_HOME", str(tmp_path / "new"))
    assert [chat["title"] for chat in records("chats", "import", tmp_path / name)] == ["Hello"]


def test_import_says_what_it_guessed():
    result = run(
        "chats", "import", stdin="Mira: Is the hall free?\nTomas: From six.\nMira: Thanks.\nTomas: Any time.\n"
    )
    assert result.exit_code == 0
    assert "Mira" in result.stderr
