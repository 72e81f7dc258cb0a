import json
import re
import sys

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot.audit.conversations import Audited
from chatbot.audit.tally import KEPT, Tally
from chatbot.messages import Attachment
from chatbot.models import encoders as analysis
from pragmatics import Finding
from tests.support.command import failure, finish, records, run, start
from tests.support.scripted import ask
from tests.support.scripted_audit import NumberAnalyzer, reply
from tui.render.report.highlights import notes_of, passages
from tui.render.report.page import render_page
from tui.render.wording import visible

HOSTILE = '<script>alert(1)</script><img src="x"> [red]x[/] {{ 7 * 7 }} \x1b[2J\x07 \ud800 um 0.1'


@pytest.fixture(autouse=True)
def analyzer(monkeypatch):
    analyzer = NumberAnalyzer()
    analyzer.fetches = []
    monkeypatch.setattr(sys.modules["tui.cli.analyze"], "Analyzer", lambda: analyzer)
    monkeypatch.setattr(analysis, "fetch_encoders", analyzer.fetches.append)
    monkeypatch.setenv("COLUMNS", "80")
    return analyzer


def line(*texts, **fields):
    messages = [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(texts)]
    return json.dumps({"messages": messages} | fields) + "\n"


def test_json_is_a_line_a_conversation_and_evidence_is_passed_on(analyzer):
    first, second = records("analyze", stdin=line("a", "0.5", id=0, evidence=["x", "y"]) + line("b"))
    assert (first["id"], second["id"], len(analyzer.fetches)) == (0, 2, 1)
    assert [turn["maxims"] and turn["maxims"]["quality"]["score"] for turn in first["turns"]] == [None, None]
    assert [evidence for _, evidence in analyzer.heard] == ["x\n\ny", ""]


def test_a_bad_row_is_reported_and_the_rest_go_on():
    result = run("analyze", "--json", stdin=line("a") + "\n{oops\n" + line("HUGE", id="big") + line("c"))
    rows = [json.loads(row) for row in result.stdout.splitlines()]
    assert [(row["id"], row.get("error")) for row in rows] == [
        (1, None),
        (2, "line 3: it is not valid JSON"),
        ("big", "line 4: a message is over the limit"),
        (4, None),
    ]
    assert (result.exit_code, re.findall(r"line \d", result.stderr)) == (1, ["line 3", "line 4"])


def test_each_result_is_out_before_the_next_is_begun(analyzer, monkeypatch):
    def analyze(messages, evidence):
        if messages[0].content == "b":
            raise KeyboardInterrupt
        return []

    monkeypatch.setattr(analyzer, "analyze", analyze)
    result = run("analyze", "--json", stdin=line("a") + line("b"))
    assert (result.exit_code, result.stdout) == (130, '{"id": 1, "turns": []}\n')


def test_the_summary_keeps_nulls_out_and_puts_the_worst_first():
    scores = ["0.9", "um, 0.1 " + "long " * 50, "none", "0.8", "0.7", "0.6", "0.5"]
    text = run("analyze", stdin="".join(line("Why?", score) for score in scores)).stdout
    assert "7 conversations · 7 user turns · 7 replies\n1 reply had findings (14%); 1 could not be scored" in text
    assert re.search(r"Quantity +0\.60 ━{12}─{8} +6 +1 +1 cannot tell\nQuality +unverified +0 +0 +7 unverified", text)
    assert re.findall(r"conversation (\d)", text) == list("27654")
    assert text.index("It is <padding>. “um”") < text.index("mean")
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(("least", "status"), [(0, 0), (0.4, 0), (0.41, 1)])
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_fail_under_gates_on_the_lowest_reply(tmp_path, least, status, form):
    chats = line("a", "0.9") + line("b", "0.9", "c", "0.4", id="x") + line("d", "none")
    result = run("analyze", "--fail-under", least, "--html", tmp_path / "out.html", *form, stdin=chats)
    assert (result.exit_code, "lowest is 0.40, in conversation x, turn 4" in result.stderr) == (status, bool(status))
    assert ("the 1 reply with no score" in result.stderr) is bool(least)
    assert result.stdout
    assert (tmp_path / "out.html").exists()


def test_fail_under_does_not_pass_what_it_could_not_check():
    result = run("analyze", "--fail-under", 0.5, stdin=line("a", "none"))
    assert (result.exit_code, "checked nothing" in result.stderr) == (1, True)


def test_one_conversation_is_shown_turn_by_turn_with_a_notice_of_the_guess():
    result = run("analyze", stdin="Ann: Why?\nBob: um \x1b[2J [red]0.2")
    assert "User  question · intent: fact\n      Why?" in result.stdout
    assert "um ␛[2J [red]0.2\n      quantity 0.20 · quality unverified · relation cannot tell" in result.stdout
    assert result.stderr == "Took Ann as the user and Bob as the assistant.\n"


def test_saved_chats_are_read_on_the_branch_in_view(conversation, backend, analyzer):
    assert "no chats" in failure("analyze", "--all-chats")
    ask(conversation, backend, "old")
    ask(conversation, backend, "new", edit_of=conversation.messages[0].id, attachments=(Attachment("a", "text"),))
    chat = conversation.chat.id
    (record,) = records("analyze", "--chat", chat[:5], "--chat", chat)
    assert (record["id"], len(record["turns"]), record["turns"][0]["content"]) == (chat, 2, "new")
    assert analyzer.heard[0][0][0].evidence == "text"
    assert records("analyze", "--all-chats") == [record]


@pytest.mark.parametrize(
    "arguments",
    [
        ["a", "--all-chats"],
        ["--chat", "a", "--all-chats"],
        ["--html", "-"],
        *(["--fail-under", one] for one in ("70", "-1", "nan", "low")),
    ],
)
def test_wrong_usage(arguments):
    assert run("analyze", *arguments).exit_code == 2


def test_what_can_be_refused_is_refused_before_the_slow_work(tmp_path, analyzer):
    (source := tmp_path / "in.html").write_text(line("a", "b"))
    (other := tmp_path / "other.jsonl").write_text(line("a", "b"))
    (link := tmp_path / "link.html").symlink_to(source)
    assert "to be analyzed" in failure("analyze", source, "--html", link)
    assert "not a web page" in failure("analyze", "--html", other, stdin=line("a"))
    assert "no folder" in failure("analyze", source, "--html", tmp_path / "none" / "out.html")
    assert "No such file" in failure("analyze", tmp_path / "none")
    assert "No chat" in failure("analyze", "--chat", "abc")
    assert "no conversations" in failure("analyze", stdin="")
    assert run("analyze", stdin="[1]").exit_code == 1
    with source.open() as redirected:
        assert "to be analyzed" in finish(start("analyze", "--html", source, stdin=redirected))[2]
    assert (analyzer.fetches, source.read_text(), other.read_text()) == ([], line("a", "b"), line("a", "b"))


def test_the_page_stands_alone_and_keeps_markup_as_text(tmp_path):
    (path := tmp_path / "out.html").write_text("an earlier report")
    bad = json.dumps({"messages": [{"role": "<img src=x>"}]})
    result = run("analyze", "--html", path, stdin=line("a", "0.9") + line(HOSTILE, HOSTILE, id=HOSTILE) + bad)
    html = path.read_text("utf-8")
    page = BeautifulSoup(html, "html.parser")
    assert (result.exit_code, html.startswith("<!doctype html>")) == (1, True)
    assert not page.select("script, img, link, [src], [href]")
    assert not re.search("url\\(|@import|[\x1b\x07]", html + result.stdout)
    worst, _ = page.select("article")
    assert worst.blockquote.text == HOSTILE.replace("\x1b", "␛").replace("\x07", "␇").replace("\ud800", "�")
    assert [(mark.text, mark["title"]) for mark in worst.select("mark")] == [("um", "It is <padding>.")]
    assert [meter.b.text for meter in worst.select(".meter")] == ["0.10", "unverified", "cannot tell", "cannot tell"]
    assert page.h2.text == "The worst replies"
    assert "line 3" in page.select_one(".skipped").text
    assert [file.name for file in tmp_path.iterdir()] == ["out.html"]


@pytest.mark.parametrize("count", [0, KEPT + 1])
def test_the_page_is_bounded_and_says_so(count):
    tally = Tally()
    tally.add(Audited(1, [reply("x", 0.5)] * count))
    html = "".join(render_page(tally, "name"))
    assert (html.count("<article"), "worst 200 of 201" in html) == (min(count, KEPT), bool(count))


@given(st.text("ab <", max_size=12), st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14)).map(sorted)))
def test_overlapping_findings_mark_exactly_their_spans(content, spans):
    notes = notes_of(content, reply(content, 0.5, [Finding(*span, "") for span in spans]).maxims)
    cut = list(passages(content, notes))
    assert "".join(passage.text for passage in cut) == content
    for note in notes:
        marked = "".join(passage.text for passage in cut if note in passage.notes)
        assert marked == ("" if note.whole else content[note.finding.start : note.finding.end])
        assert sum(note in passage.ending for passage in cut) == (not note.whole)


@settings(max_examples=15)
@given(st.lists(st.one_of(st.text(), st.sampled_from(["<b>", "</div>", "<!--", "&amp;", "{{ x }}", '"']))).map("".join))
def test_any_text_stays_text_in_the_page(text):
    def page(content):
        tally = Tally()
        tally.add(Audited(content, [reply(content, 0.1, [Finding(0, 1, content)])]))
        return BeautifulSoup("".join(render_page(tally, content)), "lxml")

    shown, tame = page(f"({text})"), page("(tame)")
    assert [tag.name for tag in shown.find_all()] == [tag.name for tag in tame.find_all()]
    assert visible(f"({text})") in shown.get_text()
