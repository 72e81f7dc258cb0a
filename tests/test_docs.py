"""The manual says what the code does."""

import re
from pathlib import Path
from types import SimpleNamespace

from chatbot import Attachment, Message, Settings, load_settings
from chatbot.backends.engines import Engines
from chatbot.policy.loop import Options, respond
from chatbot.settings import ENDPOINT_SETTINGS, SETTINGS
from pragmatics import Role
from pragmatics.text.sentences import segment
from tests.support.command import records
from tests.support.reference import reference
from tests.support.scripted import ask
from tui.commands.registry import COMMANDS

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


def test_every_setting_and_command_is_described():
    settings, usage = ((DOCS / page).read_text("utf-8") for page in ("settings.md", "usage.md"))
    assert [key for key in SETTINGS | ENDPOINT_SETTINGS if f"| `{key}` |" not in settings] == []
    assert [name for name in COMMANDS if f"`/{name}" not in usage] == []


def test_the_command_reference_is_current():
    assert (DOCS / "commands.md").read_text("utf-8") == reference(), "Run: make docs"


def test_every_link_leads_somewhere_and_every_page_is_listed():
    readme = DOCS.parent / "README.md"
    for page in [readme, *DOCS.glob("*.md")]:
        assert page == readme or f"(docs/{page.name})" in readme.read_text("utf-8")
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / (file or page.name)
            assert target.exists(), f"{page.name}: {file}"
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, f"{page.name}: {file}#{anchor}"


def test_the_example_settings_load(settings):
    settings.home.mkdir()
    usual = load_settings()
    for example in blocks("settings.md", "toml"):
        settings.file.write_text(example)
        assert load_settings() != usual


def test_the_analyzer_example_runs(capsys):
    exec(blocks("pragmatics.md", "python")[0], {})
    assert capsys.readouterr().out == "question fact\nWrong arithmetic: 14 × 12 is 168. 14 × 12 = 158\n"


def test_the_library_example_runs(endpoint, capsys):
    exec(blocks("library.md", "python")[0], {})
    assert capsys.readouterr().out == "Re: Name a fruit."


def test_the_examples_of_adding_things_work(conversation, monkeypatch, tmp_path):
    added = {}
    for example in blocks("architecture.md", "python"):
        exec(example, added)
    assert [fault.span.text for fault in added["shouting"](SimpleNamespace(sentences=segment("Go. NOW!")))] == ["NOW!"]
    monkeypatch.setattr("chatbot.policy.planner.LEADS", (added["answer_ping"],))
    assert ask(conversation, added["Echo"](), "Ping", Settings()).content == "Pong."
    assert ask(conversation, added["Echo"](), "Ping").content == "Ping"
    monkeypatch.setattr("chatbot.policy.planner.LEADS", (added["tell_lines"],))
    question = Message(Role.USER, "How many lines?", attachments=(Attachment("a", "1\n2\n"),))
    events = respond([question], Options(Settings()), Engines(Settings(), backend=added["Echo"]()), [added["tool"]])
    assert ("2 lines." in list(events), added["tool"].schema["required"]) == (True, ["name"])
    monkeypatch.setattr("training.evaluation.tasks.acts.run", added["run"])
    (tmp_path / "rows.csv").write_text("text,label\nWhy?,question\nwhy,question\n")
    assert records("eval", "acts", "--data", tmp_path / "rows.csv")[0]["metrics"] == {"accuracy": 0.5}
