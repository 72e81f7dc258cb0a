"""A model's reasoning is kept apart from its answer, and a reply with no answer is a failure."""

import json
import time
from dataclasses import replace
from itertools import pairwise
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Assistant, Conversation, Draft, Settings, Thought, Wrote, load_settings, open_backend
from chatbot.backends.endpoint import deltas
from chatbot.backends.engines import Engines
from chatbot.backends.prompt import PromptEncoder
from chatbot.backends.protocol import Reasoning, Request
from chatbot.backends.thinking import EmptyReplyError, ends_thinking, generate
from chatbot.progress import Progress
from pragmatics import Role, Utterance
from tests.support.command import failure, records, run
from tests.support.scripted import ScriptedBackend, ask, write

QUESTION = [Utterance(Role.USER, "What of <think>?")]


def split(pieces):
    backend, reasoning, answer = ScriptedBackend(), "", ""
    backend.replies = [pieces]
    for chunk in generate(backend, Request(QUESTION, 999), Event()):
        if isinstance(chunk, Reasoning):
            reasoning, answer = reasoning + chunk.text, answer[: len(answer) - chunk.retracts]
        elif isinstance(chunk, str):
            answer += chunk
    return reasoning.strip(), answer


@pytest.mark.parametrize(
    ("text", "reasoning", "answer"),
    [
        ("<think>\nIs 3 < 4?\n</think>\n\nYes.", "Is 3 < 4?", "Yes."),
        ("\n<think>Hm.</think> Yes.", "Hm.", "Yes."),
        ("[THINK]Hm.[/THINK]Yes.", "Hm.", "Yes."),
        ("<think>\n\n</think>\n\n    indented()", "", "    indented()"),
        ("Hm, so.\n</think>\n\nYes.", "Hm, so.", "Yes."),
        ("</think>\nYes.", "", "Yes."),
        ("<think>Hm.</think>Use <think> and\n</think>.", "Hm.", "Use <think> and\n</think>."),
        ("<think>Hm, and </thi", "Hm, and </thi", ""),
        *(
            (text, "", text)
            for text in (
                "Models write <think>a plan</think> first.",
                "<think> is a tag.",
                "It ends at </think>, then.",
                "Strip `</think>` off.",
                "```\n</think>\n```",
                "<thinker>[T] a </thing> <",
                "  [1, 2]",
            )
        ),
    ],
)
@given(cuts=st.sets(st.integers(1, 40)))
def test_tags_are_read_however_the_text_is_cut(text, reasoning, answer, cuts):
    places = [0, *sorted(cut for cut in cuts if cut < len(text)), len(text)]
    assert split([text[start:end] for start, end in pairwise(places)]) == (reasoning, answer)


def mistral(text):
    return {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]}


THINKERS = {
    "tags": ["<th", "ink>Peru ", "is west.</", "think>\n\n", "Lima."],
    "closing tag alone": ["Peru ", "is west.", "</think>", "\n\nLima."],
    "reasoning": [{"reasoning": "Peru ", "content": ""}, {"reasoning": "is west."}, "\n\nLima."],
    "both names": [{"reasoning_content": "Peru is west.", "reasoning": "Peru is west.", "content": None}, "Lima."],
    "parts": [mistral("Peru "), mistral("is west."), {"content": [{"type": "text", "text": "Lima."}]}],
}


@pytest.mark.parametrize("pieces", THINKERS.values(), ids=THINKERS)
def test_thinking_is_out_of_the_reply_and_of_later_prompts(endpoint, monkeypatch, pieces):
    monkeypatch.setattr(deltas, "LOOK_AHEAD_S", 60)
    endpoint.replies = [pieces, pieces]
    assert run("ask", "Capital of Peru?").stdout == "Lima.\n"
    (record,) = records("ask", "-c", "Sure?")
    assert (record["reply"], record["reasoning"]) == ("Lima.", "Peru is west.")
    assert "west" not in json.dumps(endpoint.requests)


def test_thinking_is_saved_before_it_is_told(store, conversation, backend, settings):
    backend.replies, told = ["<think>One two.</think> Three."], []
    for event in Assistant(backend, settings).write(conversation, conversation.send(Draft("Count.")).id):
        if isinstance(event, Thought | Wrote):
            saved = Conversation.open(store, conversation.chat.id).messages[-1]
            told.append((type(event), event.text, saved.reasoning, saved.content))
    assert told == [
        (Thought, "One", "One", ""),
        (Thought, " two.", "One two.", ""),
        (Wrote, "Three.", "One two.", "Three."),
    ]


def test_slow_thinking_with_no_opening_tag_is_taken_back_once_and_then_expected(
    endpoint, conversation, settings, monkeypatch
):
    monkeypatch.setattr(deltas, "LOOK_AHEAD_S", 0)
    shown = Event()
    endpoint.replies = [
        ["Hm.", lambda: shown.wait(30), "\n</think>\n", "One."],
        ["Hm.", lambda: time.sleep(0.05), "\n</think>\n", "Two."],
        ["Three."],
    ]
    assistant, written = Assistant(open_backend(load_settings()), settings), []
    for _ in range(3):
        for event in assistant.write(conversation, conversation.send(Draft("Next?")).id):
            if isinstance(event, Wrote):
                written.append(event.text)
                shown.set()
    assert [text for text in written if text.strip()] == ["Hm.", "One.", "Two.", "Three."]
    replies = conversation.messages[1::2]
    assert [(one.reasoning.strip(), one.content) for one in replies] == [
        ("Hm.", "One."),
        ("Hm.", "Two."),
        ("", "Three."),
    ]


def test_a_family_whose_template_opens_the_tag_is_expected_to_think(endpoint):
    endpoint.facts, endpoint.replies = {"id": "deepseek-ai/DeepSeek-R1"}, [["Hm.", " So.", " Well."]]
    assert "on thinking" in failure("ask", "--max-tokens", "2", "Why?")


def test_a_local_template_that_opens_the_tag_has_it_closed_before_a_started_reply():
    def render(messages):
        return f"{messages[-1].content}|<think>\n"

    encoder = PromptEncoder(render, lambda text, controls: list(text.encode()))
    asked = [Utterance(Role.USER, "Why?")]
    assert (encoder.open_tag(asked), encoder.open_tag(asked, "As")) == ("<think>\n", "")
    assert bytes(encoder.encode(asked, "As")) == b"Why?|<think>\n\n</think>\n\nAs"


def test_tags_in_an_imported_reply_stay_out_of_the_prompt(endpoint, tmp_path):
    turns = [("user", "Hi"), ("assistant", "<think>A greeting.</think>\nHello."), ("user", "Bye")]
    file = tmp_path / "chats.jsonl"
    file.write_text(json.dumps({"messages": [{"role": role, "content": text} for role, text in turns]}))
    run("ask", "--batch", str(file))
    assert endpoint.requests[0]["messages"][1]["content"] == "Hello."


def test_a_cut_reply_is_continued_without_its_thinking(conversation, backend, settings):
    backend.replies = [["<think>Hm.</think>", "One", " two"], ["<think>", "More.", " More."], [" two"]]
    cut = ask(conversation, backend, "Count.", replace(settings, max_tokens=2))
    assert "on thinking" in write(conversation, backend, cut, replace(settings, max_tokens=2)).error
    assert write(conversation, backend, cut).content == "One two"
    assert backend.requests[-1].prefill == "One"


def test_a_short_answer_gets_its_tokens_after_the_thinking(backend):
    backend.replies = [f"<think>{'so ' * 50}</think> One two three four.", f"<think>{'so ' * 5000}"]
    engines = Engines(Settings())
    assert engines.complete(backend, ["Count."], 3, Progress("")) == ("One two three", False)
    with pytest.raises(EmptyReplyError, match="on thinking"):
        engines.complete(backend, ["Count."], 3, Progress(""))


@pytest.mark.parametrize(
    ("pieces", "usage", "cause"),
    [
        ([], None, "may have declined"),
        (["\n", " \n"], None, "may have declined"),
        (["<think>Hm.</think>", "\n"], None, "ended after thinking"),
        ([{"reasoning": "Hm."}] * 9, None, "on thinking. Raise --max-tokens"),
        ([""] * 9, {"completion_tokens_details": {"reasoning_tokens": 5}}, "on thinking. Raise --max-tokens"),
        ([""] * 9, None, "token limit first"),
    ],
)
def test_an_empty_reply_fails_with_its_cause(endpoint, pieces, usage, cause):
    endpoint.replies, endpoint.usage = [pieces] * 2, usage
    result = run("ask", "--max-tokens", "5", "Why?")
    assert (result.exit_code, result.stdout, cause in result.stderr) == (1, "", True)
    record = json.loads(run("ask", "--json", "--max-tokens", "5", "Why?").stdout)
    assert (record["reply"], record["finish_reason"], cause in record["error"]) == ("", "error", True)


def test_an_empty_reply_fails_a_batch_whose_other_rows_are_answered(endpoint, tmp_path):
    endpoint.replies, file = [[" "], ["Yes."]], tmp_path / "chats.jsonl"
    file.write_text(f"{json.dumps({'messages': [{'role': 'user', 'content': 'Well?'}]})}\n" * 2)
    result = run("ask", "--json", "--batch", file)
    assert result.exit_code == 1
    rows = map(json.loads, result.stdout.splitlines())
    assert [(row["reply"], row["finish_reason"]) for row in rows] == [("", "error"), ("Yes.", "stop")]


def test_a_closing_tag_that_starts_a_line_ends_thinking_whatever_came_before():
    request = Request([Utterance(Role.USER, "Why?")], 10)
    assert ends_thinking("Use a ```python block.\n</think>", request)
    assert not ends_thinking("Like so:\n```\n</think>", request)
