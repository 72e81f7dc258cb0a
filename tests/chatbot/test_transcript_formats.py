"""The formats that other tools and people write."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import GriceError
from chatbot.transcripts import reading
from chatbot.transcripts.transcript import BadRow
from tests.support.transcripts import contents, read, said

CAFE = [("user", "Café?"), ("assistant", "Oui.")]
ASKED = [{"role": "user", "content": "Café?"}]
FORMATS = [
    "role,content\nuser,Café?\nassistant,Oui.\n",
    "Agent: Bob;\n;\nSpeaker ; Text\nCustomer;Café?\n;\nBOT; Oui.\nSpeaker;Text\n",
    "id\tfrom\tmessage\n1\thuman\tCafé?\n2\tgpt\tOui.\n",
    "turn,role,content\n10,assistant,Oui.\n9,user,Café?\n",
    "User,Question,Answer\nann,Café?,Oui.\n",
    "User: Café?\nAssistant: Oui.",
    "Support log\nModel: x\n\nHUMAN : Café?\n\nai:\nOui.\n\n",
    "**User:** Café?\n---\n**Assistant**: Oui.\n---\n",
    "[10:02] Customer: Café?\nAgent (10:03): Oui.",
    "\x1b[32mUser: Café?\x1b[0m\n\x1b[1;34mAssistant\x1b[0m: Oui.",
    "    Q: Café?\n    A: Oui.",
    "Model: x\nDate: today\n## User\nCafé?\n## Assistant\nOui.",
    '{"conversations": [{"from": "human", "value": "Café?"}, {"from": "gpt", "value": "Oui."}]}',
    '[{"Speaker": "User", "Text": "Café?"}, {"Speaker": "Bot", "Text": "Oui."}]',
    '{"prompt": "Café?", "response": "Oui."}\n',
    json.dumps({"messages": ASKED, "response": "Oui.", "system": "gpt2"}),
    json.dumps({"messages": [*ASKED, {"role": "assistant", "content": "Oui."}], "response": "Oui."}),
]


@pytest.mark.parametrize("text", FORMATS)
def test_each_format_however_it_is_saved(text):
    windows = text.replace("\n", "\r\n")
    encodings = ("utf-16", "utf-8-sig", *["cp1252"] * ("\x1b" not in text))  # a terminal writes Unicode
    for data in (text, gzip.compress(text.encode()), *map(windows.encode, encodings)):
        assert [(said(row), row.notice) for row in read(data)] == [(CAFE, "")]


def test_rows_are_grouped_by_conversation_and_a_bad_one_costs_only_itself():
    table = """conversation id,role,content,evidence
a,user,"one
two",Paper.
b,user,three,
a,assistant,four,Paper.
,user,five,Book.
b,narrator,six,
b,tool,seven,
b,assistant,eight, nine,ten
b,assistant,eleven,
"""
    assert contents(table) == [["one\ntwo", "four", "five"], ["three", "eleven"], "line 7", "line 9"]
    first, second, bad, _ = read(table)
    assert (first.source_id, first.evidence, second.skipped) == ("a", "Paper.\n\nBook.", 1)
    assert (bad.source_id, "narrator" in bad.reason) == ("b", True)


def test_exchanges_are_conversations_unless_an_id_joins_them():
    assert contents("prompt,response\na,b\n,c\nd,\n") == [["a", "b"], "line 3", ["d", ""]]
    assert contents("chat_id,system prompt,user,assistant\n1,s,a,b\n1,s,c,d\n") == [["s", "a", "b", "c", "d"]]
    assert contents("id,question\n1,a\n2,b\n") == [["a"], ["b"]]


@pytest.mark.parametrize(
    "text",
    ["Zoë: Café?\nDr Who: Oui.", "speaker,text\nZoë,Café?\nDr Who,Oui.", "Title: x\nDate: y\nZoë: Café?\nDr Who: Oui."],
)
def test_of_two_other_names_the_first_is_the_user(text):
    assert [(said(row), row.notice) for row in read(text)] == [
        (CAFE, "Took Zoë as the user and Dr Who as the assistant.")
    ]


def test_a_known_name_keeps_its_side_and_a_third_has_turns_of_its_own():
    assert said(read("Aria: Hello\nUser: Hi")[0]) == [("assistant", "Hello"), ("user", "Hi")]
    assert said(read("User: Hi\nNote: x")[0]) == [("user", "Hi\nNote: x")]
    assert contents("Al: a\nBo: b\nCy: c\nAl: d\nBo: e\nCy: f\n---\nDi: g\nEd: h") == [list("abcdef"), ["g", "h"]]


def test_a_rule_starts_a_conversation_only_where_a_speaker_follows():
    text = "# One\nUser: a\nBot: b\n---\nThat is all.\nUser: c\nBot: d\n\n=====\nSecond try\nQ: e\nA: f\n***\nUser: g"
    assert contents(text) == [["a", "b\n---\nThat is all.", "c", "d"], ["e", "f"], ["g"]]
    assert [(row.chat.title, row.place) for row in read(text)] == [
        ("One", "line 2"),
        ("Second try", "line 11"),
        ("", "line 14"),
    ]


def test_a_fence_that_is_never_closed_hides_no_speaker():
    assert contents("User: a\nBot: ```py\nx\nUser: b\nBot: c\n```py\ny\n```") == [
        ["a", "```py\nx", "b", "c\n```py\ny\n```"]
    ]


QUOTED = [
    "Plain words.",
    "Note: x",
    "Pros: y\nCons: z",
    "Q: Why?\nA: Paris",
    "https://example.org",
    "    user: admin",
    "```yaml\nuser: admin\n---\nagent: none\n```",
    "---\nMore words.",
    "question,answer",
    '{"role": "user"}',
    "## User",
]


@given(st.lists(st.lists(st.sampled_from(QUOTED), max_size=3), min_size=2, max_size=4), st.integers(1, 3))
def test_what_a_message_quotes_stays_in_it(bodies, copies):
    texts = ["\n".join(["Look.", *body, "Done."]) for body in bodies]
    one = "\n".join(f"{('User', 'Assistant')[place % 2]}: {text}" for place, text in enumerate(texts))
    assert contents("\n---\n".join([one] * copies)) == [texts] * copies
    cells = (text.replace('"', '""') for text in [*texts, "x\nUser: a\nBot: b"])
    assert contents("role,text\n" + "\n".join(f'user,"{cell}"' for cell in cells))[0][:-1] == texts


@given(st.lists(st.sampled_from([*FORMATS, *QUOTED, "---", "```", '"', "Al: x", "System: s", ",", ""]), max_size=6))
def test_any_mixture_gives_rows_or_a_reason(parts):
    try:
        rows = read("\n".join(parts))
    except GriceError:
        return
    assert all(row.place and (row.reason if isinstance(row, BadRow) else row.messages) for row in rows)


@pytest.mark.parametrize(
    ("evidence", "text"), [("a", "a"), (["a", "", "b"], "a\n\nb"), ([{"text": "a"}], "a"), (None, ""), ({"x": 1}, None)]
)
def test_evidence_is_text_or_a_list_of_texts(evidence, text):
    (row,) = read(json.dumps({"messages": ASKED, "evidence": evidence}))
    assert "evidence" in row.reason if text is None else row.evidence == text


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (gzip.compress(b"User: hi", mtime=0)[:-5], "not a whole gzip"),
        (gzip.compress(b"User: " + b"x" * 2000, mtime=0), "over the limit"),
        ("question,bot said\na,b", "prompt and response"),
        ("Just some prose.\nNote: x", "no conversations"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(data, complaint, monkeypatch):
    monkeypatch.setattr(reading, "TRANSCRIPT_LIMIT", 1000)
    with pytest.raises(GriceError, match=complaint):
        read(data)
