"""Logs, help-desk tables and data sets, and what importing them again does."""

import json
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot import Conversation, GriceError
from chatbot.transcripts.importing import import_transcripts
from chatbot.transcripts.transcript import BadRow
from tests.support.documents import ods, xlsx
from tests.support.scripted import ask
from tests.support.transcripts import contents, lines, read, said, table, zipped

ASKED = [{"role": "user", "content": "Ripe?"}]
REPLY = {"role": "assistant", "content": "Not yet."}
REQUEST = {"model": "m", "messages": ASKED}
CHAT = {"id": "c", "model": "m", "choices": [{"index": 0, "message": REPLY | {"reasoning_content": "Green."}}]}
DELTAS = [{"role": "assistant", "content": None}, {"reasoning": "Green."}, {"content": "Not "}, {"content": "yet."}, {}]
CHUNKS = [{"id": "c", "object": "chat.completion.chunk", "choices": [{"index": 0, "delta": one}]} for one in DELTAS]
BLOCKS = [{"type": "thinking", "thinking": "Green."}, {"type": "text", "text": "Not yet."}]
MESSAGE = {"type": "message", "role": "assistant", "content": BLOCKS, "stop_reason": "end_turn"}
EVENTS = [
    {"type": "message_start", "message": MESSAGE | {"content": []}},
    {"type": "content_block_start", "content_block": {"type": "thinking", "thinking": ""}},
    {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "Green."}},
    {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Not yet."}},
    {"type": "message_stop"},
]
OUTPUT = [
    {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Green."}]},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Not yet."}]},
]
BATCH_IN = {"custom_id": "a", "url": "/v1/chat/completions", "body": REQUEST}
BATCH_OUT = {"id": "b", "custom_id": "a", "response": {"status_code": 200, "body": CHAT}}
LOGS = [
    lines(REQUEST | CHAT),
    lines({"request": REQUEST, "response": CHAT}),
    lines({"request": {"body": json.dumps(REQUEST)}, "response": {"status": 200, "body": json.dumps(CHAT)}}),
    table(["request", "response"], [json.dumps(REQUEST), json.dumps(CHAT)]),
    lines(REQUEST, CHAT),
    lines(REQUEST, *CHUNKS),
    lines({"request": REQUEST, "chunks": CHUNKS}),
    lines({"request": REQUEST, "response": "".join(f"data: {json.dumps(one)}\n\n" for one in CHUNKS) + "data: [DONE]"}),
    lines({"prompt": "Ripe?", "model": "m", "choices": [{"text": "<think>Green.</think>\nNot yet."}]}),
    lines({"request": REQUEST, "response": MESSAGE}),
    lines(REQUEST | MESSAGE),
    lines({"request": REQUEST, "events": EVENTS}),
    lines({"custom_id": "a", "result": {"message": MESSAGE}}, {"custom_id": "a", "params": REQUEST}),
    lines({"request": {"model": "m", "input": "Ripe?"}, "response": {"object": "response", "output": OUTPUT}}),
    lines({"input": [{"role": "user", "content": [{"type": "input_text", "text": "Ripe?"}]}], "output": OUTPUT}),
    lines({"question": "Ripe?", "response": CHAT}),
    zipped({"input.jsonl": lines(BATCH_IN), "output.jsonl": lines(BATCH_OUT)}),
]


@pytest.mark.parametrize("log", LOGS, ids=range(len(LOGS)))
def test_a_log_gives_the_question_and_the_reply_with_its_thinking_apart(log):
    (row,) = read(log)
    assert (said(row), row.messages[1].reasoning) == ([("user", "Ripe?"), ("assistant", "Not yet.")], "Green.")


def test_a_logs_system_prompt_tools_and_failures():
    call = {"role": "assistant", "content": [{"type": "tool_use", "name": "look", "input": {}}]}
    result = {"role": "user", "content": [{"type": "tool_result", "content": "green"}]}
    request = {"system": [{"type": "text", "text": "Terse"}], "messages": [*ASKED, call, result]}
    failed = {"request": REQUEST, "response": {"error": {"message": "Overloaded"}}}
    whole, unanswered, lone = read(lines({"request": request, "response": MESSAGE}, failed, BATCH_OUT))
    assert (said(whole), whole.skipped) == ([("system", "Terse"), ("user", "Ripe?"), ("assistant", "Not yet.")], 2)
    assert said(unanswered) == [("user", "Ripe?")]
    assert "no request" in lone.reason


def in_each_format(*rows):
    header, *body = rows
    objects = [dict(zip(header, row, strict=True)) for row in body]
    return [table(*rows), objects, lines(*objects), {"data": objects}, xlsx(Log=rows), ods(Log=rows)]


@pytest.mark.parametrize(
    "rows",
    [
        [("user", "text", "response"), ("u_1", "Ripe?", "Not yet.")],
        [("user", "comment", "reply", "bot"), ("Ada Lind", "Ripe?", "Not yet.", "Helper")],
        [("user", "assistant"), ("Ripe?", "Not yet.")],
        [("Customer", "Agent", "Customer message", "Agent reply"), ("Ada", "Bo", "Ripe?", "Not yet.")],
        [("user", "text"), ("u_1", "Ripe?"), ("u_2", "Not yet.")],
        [
            ("Ticket #", "Author", "Author type", "Body"),
            (7, "Ada", "end-user", "Ripe?"),
            (7, "Bo", "admin", "Not yet."),
        ],
        [("direction", "message", "summary"), ("inbound", "Ripe?", "Pears"), ("outbound", "Not yet.", "Pears")],
        [("is_bot", "text", "time"), ("false", "Ripe?", "9.5"), ("true", "Not yet.", "1.5")],
        [
            ("role", "text", "Date", "Time"),
            ("bot", "Not yet.", "13/1/24", "0:01"),
            ("user", "Ripe?", "12/1/24", "23:59"),
        ],
        [("role", "text", "time"), ("user", "Ripe?", "23:59"), ("bot", "Not yet.", "0:01")],
        [("id", "transcript"), (1, "Customer: Ripe?\nAgent: Not yet.")],
        [("id", "messages"), (1, json.dumps([*ASKED, REPLY]))],
    ],
)
def test_a_shape_is_read_alike_in_every_format(rows):
    for data in in_each_format(*rows):
        assert list(map(said, read(data))) == [[("user", "Ripe?"), ("assistant", "Not yet.")]]


@pytest.mark.parametrize(
    "rows",
    [
        [("user", "gripe", "response"), ("u_1", "It is not ripe.", "Wait.")],
        [("user", "gripe", "response"), ("Ada", "It is not ripe.", "Wait.")],
        [("user", "stars", "response"), ("ada@example.org", "4", "Wait.")],
        [("ref", "gripe", "fix"), ("1", "It is not ripe", "Wait")],
    ],
)
def test_an_unknown_shape_names_its_fields_and_no_id_is_a_message(rows):
    for data in in_each_format(*rows):
        try:
            (row,) = read(data)
            reason = row.reason
        except GriceError as error:
            reason = str(error)
        assert ", ".join(rows[0]) in reason
        assert "prompt and response" in reason


SPELLINGS = [
    "%Y-%m-%dT%H:%M:%SZ",
    "%d/%m/%Y %H:%M",
    "%m/%d/%y %I:%M %p",
    "%d.%m.%Y %H:%M:%S",
    "%b %d, %Y at %I:%M%p",
    "%a, %d %b %Y %H:%M:%S +0100",
    "%Y/%m/%d %H:%M",
    "%Y%m%d%H%M%S",
    lambda time: time.timestamp(),
    lambda time: int(time.timestamp() * 1000),
    lambda time: (time - datetime(1899, 12, 30)) / timedelta(days=1),
]


@settings(max_examples=60, deadline=None)
@given(st.permutations(range(8)), st.sampled_from(SPELLINGS))
def test_tickets_come_out_in_order_however_their_rows_are_sorted(order, spelling):
    def row(number):
        time = datetime(2024, 1, 30, 11) + timedelta(hours=17 * number)
        written = spelling(time) if callable(spelling) else time.strftime(spelling)
        return [f"T{number % 2}", "2024-01-01", written, ("Customer", "Agent")[number // 2 % 2], f"m{number}"]

    data = table(["Ticket ID", "Created", "Sent at (UTC)", "From", "Body"], *map(row, order))
    assert sorted(contents(data)) == [["m0", "m2", "m4", "m6"], ["m1", "m3", "m5", "m7"]]


@pytest.mark.parametrize("order", ["dcba", "cdab"])
def test_rows_of_one_minute_in_a_table_that_has_the_newest_first(order):
    rows = ([f"2024-05-01 10:0{name in 'cd':d}", ("user", "bot")[name in "bd"], name] for name in order)
    assert contents(table(["timestamp", "role", "text"], *rows)) == [list("abcd")]


def test_day_or_month_first_is_refused_only_where_it_changes_the_order():
    header = ["chat_id", "date", "role", "text"]
    rows = [
        [1, "2/3/24", "user", "a"],
        [1, "3/2/24", "bot", "b"],
        [2, "2/5/24", "bot", "d"],
        [2, "1/5/24", "user", "c"],
    ]
    bad, sound = read(table(header, *rows))
    assert ("day or the month first" in bad.reason, [one.content for one in sound.messages]) == (True, ["c", "d"])
    assert contents(table(header, *rows, [3, "13/5/24", "user", "e"])) == [["b", "a"], ["c", "d"], ["e"]]
    assert "file's order" in read(table(header, [1, "yesterday", "user", "a"]))[0].notice


def test_a_workbooks_sheets_are_all_read_and_named():
    first, second = ([("prompt", "response"), (name, "Yes.")] for name in ("Ripe?", "Sweet?"))
    rows = read(xlsx(About=[("Made in May",)], May=first, June=second))
    assert [(row.place, row.messages[0].content) for row in rows] == [
        ("May, line 2", "Ripe?"),
        ("June, line 2", "Sweet?"),
    ]
    assert "About" in rows[0].notice


@pytest.mark.parametrize(
    "history",
    [
        [["a", "b"]],
        '[["a", "b"]]',
        [{"user": "a", "bot": "b"}],
        [{"role": "user", "content": "a"}, REPLY | {"content": "b"}],
    ],
)
def test_history_comes_first_and_context_is_asked_about(history):
    (row,) = read([{"system": "Be brief.", "instruction": "c", "context": "Facts", "output": "d", "history": history}])
    assert ([one.content for one in row.messages], row.evidence) == (
        ["Be brief.", "a", "b", "c\n\nFacts", "d"],
        "Facts",
    )


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("Customer: Hi\nAgent: Wait.\nSupervisor: Approved", ["Hi", "Wait.", "Approved"]),
        ("Customer: Hi\nAgent: Wait.\nAgent 2: It is sent.\nSoon.", ["Hi", "Wait.", "It is sent.\nSoon."]),
        ("User: Hi\nAssistant: Hello.\nBo: Can I join?", ["Hi", "Hello.", "Can I join?"]),
        ("Ada: Hi\nBo: Hello\nCy: Good day.\nAda: Bye", ["Hi", "Hello", "Good day.", "Bye"]),
        ("Customer: Hi\nSerial: 12-B\nAgent: Hello.", ["Hi\nSerial: 12-B", "Hello."]),
        ("User: A play\nAssistant: Here:\nManager: Sit.", ["A play", "Here:\nManager: Sit."]),
        ("User: A play\nAssistant: Yes.\nAl: Sit.\nBo: No.", ["A play", "Yes.\nAl: Sit.\nBo: No."]),
    ],
)
def test_a_third_speaker_is_told_from_a_label(text, turns):
    assert contents(text) == [turns]


def log(texts, chat_id=None):
    rows = ([("user", "assistant")[place % 2], text, chat_id] for place, text in enumerate(texts))
    return table(["role", "content", "conversation_id"], *rows)


def outcomes(store, data):
    return [result.outcome for result in import_transcripts(store, read(data))]


def shown(store):
    return sorted([one.content for one in Conversation.open(store, chat.chat.id).messages] for chat in store.recent())


@pytest.mark.parametrize("chat_id", ["c7", None])
def test_a_log_that_grows_stays_one_chat_and_one_that_differs_is_another(store, chat_id):
    found = [outcomes(store, log(texts, chat_id)) for texts in ("ab", "abab", "ababcd", "abab", "abxy", "abxyz")]
    assert found == [["added"], ["extended"], ["extended"], ["known"], ["added"], ["extended"]]
    assert shown(store) == [list("ababcd"), list("abxyz")]


@pytest.mark.parametrize(("chat_id", "stored_as"), [("c7", "4a4eb6534760"), (None, "f9ef625186d5")])
def test_a_chat_has_the_id_that_the_first_release_gave_it(store, chat_id, stored_as):
    assert import_transcripts(store, read(log("ab", chat_id)))[0].chat.id == stored_as


def test_a_chat_that_was_carried_on_here_gains_the_logs_messages_as_a_branch(store, backend):
    (result,) = import_transcripts(store, read(log("ab", "c7")))
    ask(Conversation.open(store, result.chat.id), backend, "mine")
    assert (outcomes(store, log("abcd", "c7")), shown(store)) == (["extended"], [list("abcd")])
    assert "mine" in [message.content for message in store.messages(result.chat.id)]


def test_chats_in_one_file_that_start_alike_stay_apart(store):
    short, long = ({"messages": [*ASKED, REPLY] * times} for times in (1, 2))
    assert outcomes(store, lines(short, long)) == ["added", "added"]


def test_a_reply_in_an_older_thread_takes_its_place(store):
    def day(*posts):
        return [{"ts": f"170000000{n}.000001", "user": f"U{n % 2}", "text": f"m{n}"} | more for n, more in posts]

    first = [(0, {}), (1, {})]
    outcomes(store, zipped({"a/2023-11-14.json": day(*first)}))
    grown = zipped({"a/2023-11-14.json": day(*first, (3, {"thread_ts": "1700000000.000001"}))})
    assert (outcomes(store, grown), outcomes(store, grown)) == (["extended"], ["known"])
    assert shown(store) == [["m0", "m3", "m1"]]


def test_a_reply_that_was_stored_with_chatgpts_marks_is_the_same_reply(store):
    (row,) = read(log("ab", "c7"))
    marked = replace(row.messages[1], content="b \ue200cite\ue202turn0search0\ue201")
    import_transcripts(store, [replace(row, messages=[row.messages[0], marked])])
    assert outcomes(store, log("abcd", "c7")) == ["extended"]


KEYS = """messages request response choices message delta output content type text history context chat_messages uuid
guild channel author ts user date timestamp ticket_id prompt mapping chats list from id tool_calls data name"""
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1e300, "", "user", "message", "a b", "[]", "1/2/24", "1700000000.000001"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
    max_leaves=6,
)
BASES = [{}, REQUEST, REQUEST | CHAT, ASKED[0], {"prompt": "a", "response": "b"}, {"request": REQUEST}]
ROWS = st.builds(
    dict.__or__, st.sampled_from(BASES), st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=3)
)


@settings(max_examples=150, deadline=None)
@given(st.lists(ROWS, min_size=2, max_size=3))
def test_any_rows_give_chats_or_reasons(records):
    assert all(row.place and (not isinstance(row, BadRow) or row.reason) for row in read(records))


TWEET = ["tweet_id", "inbound", "created_at", "text", "in_response_to_tweet_id"]
IN_ORDER = {
    "latencies": table(["role", "content", "time"], ["user", "Ripe?", ""], ["bot", "Not yet.", "0.4s"]),
    "updated": table(
        ["role", "text", "updated_at"], ["bot", "Not yet.", "2024-05-02"], ["user", "Ripe?", "2024-05-01"]
    ),
    "zones": table(
        ["role", "text", "sent"], ["bot", "Not yet.", "2024-05-01 09:05 PDT"], ["user", "Ripe?", "2024-05-01 16:00 UTC"]
    ),
    "a shared turn": table(["turn", "role", "text"], [1, "assistant", "Not yet."], [1, "user", "Ripe?"]),
    "a long name": table(["question", "agent", "resolution"], ["Ripe?", "Ana de la Cruz", "Not yet."])
    + "Ripe?,Al,Not at all yet.\n",
    "threads": table(
        TWEET,
        [5, "False", "2024-05-02", "Not yet.", 4],
        [4, "True", "2024-05-01", "Ripe?", ""],
        [7, "True", "2024-05-01", "Hi", ""],
    ),
    "interleaved calls": lines(
        {"trace_id": 1, "request": REQUEST},
        {"trace_id": 2, "request": {"messages": [{"role": "user", "content": "Hi"}]}},
        {"trace_id": 1, "response": CHAT},
    ),
    "a reply beside a request": lines({"request": REQUEST, "reply": "Not yet."}),
    "a thought part": lines(
        {
            "request": REQUEST,
            "response": {
                "candidates": [
                    {
                        "finishReason": "STOP",
                        "content": {"parts": [{"text": "Hm", "thought": True}, {"text": "Not yet."}]},
                    }
                ]
            },
        }
    ),
    "Zoom": "WEBVTT\n\n00:01.000 --> 00:02.000\nAl Roy: Ripe?\n\n00:03.000 --> 00:04.000\nDi (she/her): Not yet.\n",
    "a nickname": '13/04/2024, 09:15 - Al: Ripe?\n13/04/2024, 09:16 - D "D" O: Not yet. <Ce message a été modifié>\n',
}


@pytest.mark.parametrize("shape", IN_ORDER)
def test_the_question_comes_with_its_reply(shape):
    assert said(read(IN_ORDER[shape])[0]) == [("user", "Ripe?"), ("assistant", "Not yet.")]


def test_customer_care_is_no_customer():
    (chat,) = read(table(["author", "body"], ["Al Roy", "Ripe?"], ["Acme Customer Care", "Not yet."]))
    assert [role for role, _ in said(chat)] == ["user", "assistant"]


def test_a_short_input_is_kept_though_its_instruction_has_those_letters():
    assert contents(lines({"instruction": "Is it under 250?", "input": "25", "output": "Yes"})) == [
        ["Is it under 250?\n\n25", "Yes"]
    ]


@pytest.mark.parametrize("name", ["whatsapp_tickets.txt", "logs/2024-05-01.json"])
def test_a_name_like_that_of_an_export_hides_no_other_file(name):
    assert len(read(zipped({name: lines({"messages": ASKED}), "other.jsonl": lines({"messages": ASKED})}))) == 2
