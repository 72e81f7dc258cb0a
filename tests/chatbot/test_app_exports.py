"""The exports of chat apps, and subtitles."""

from datetime import datetime

import pytest

from chatbot import GriceError
from tests.support.transcripts import contents, lines, read, said, table, zipped

GROUP = [("user", "Who has the key?"), ("assistant", "I do."), ("assistant", "There is a spare.")]


def chatgpt(*messages):
    nodes = {
        str(number): {"parent": str(number - 1), "message": {"author": {"role": role}, "content": content}}
        for number, (role, content) in enumerate(messages)
    }
    return [{"title": "Tides", "id": "x", "mapping": nodes, "current_node": str(len(messages) - 1)}]


def text(words):
    return {"content_type": "text", "parts": [words]}


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('Try \ue200entity\ue202["city","Bergen","Norway"]\ue201.', "Try Bergen."),
        ("At six \ue200cite\ue202turn0search1\ue202turn0news2\ue201. Go.", "At six. Go."),
        ("\ue203At six.\ue204 \ue200filecite\ue202turn0file0\ue201\ue206", "At six."),
        ('\ue200image_group\ue202{"query":["tide"]}\ue201\n\nAt six.', "At six."),
        ("See \ue200url\ue202the chart\ue202https://example.org\ue201", "See [the chart](https://example.org)"),
        ("At six【4:0†tides.pdf】.", "At six."),
        ("【注意】 At six. ", "【注意】 At six. "),
    ],
)
def test_chatgpts_marks_leave_what_the_app_showed(written, shown):
    assert contents(chatgpt(("user", text("When?")), ("assistant", text(written)))) == [["When?", shown]]


def test_chatgpts_thoughts_go_with_the_reply_even_from_a_zip_in_a_zip():
    thoughts = {"content_type": "thoughts", "thoughts": [{"summary": "Hm", "content": "Check the table."}]}
    recap = {"content_type": "reasoning_recap", "content": "Thought for 2s"}
    chat = chatgpt(("user", text("When?")), ("assistant", thoughts), ("assistant", recap), ("assistant", text("Six.")))
    inner = zipped({"conversations-000.json": chat, "file-1.csv": "role,content\nuser,An upload"})
    (row,) = read(zipped({"Activity/part.zip": inner, "broken.zip": "not one", "__MACOSX/._conversations.json": "x"}))
    assert [(one.content, one.reasoning) for one in row.messages] == [("When?", ""), ("Six.", "Check the table.")]


def test_claudes_export_keeps_files_thinking_artifacts_and_retries():
    blocks = [
        {"type": "thinking", "thinking": "It is short."},
        {"type": "tool_use", "name": "search", "input": {}},
        {"type": "tool_result", "content": [{"type": "text", "text": "Hits"}]},
        {"type": "text", "text": "Here."},
        {"type": "tool_use", "name": "artifacts", "input": {"language": "python", "content": "x = 1"}},
    ]
    files = [{"file_name": "a.txt", "extracted_content": "Notes"}]
    messages = [
        {"uuid": "q", "parent_message_uuid": "root", "sender": "human", "text": "Read it.", "attachments": files},
        {"uuid": "a", "parent_message_uuid": "q", "sender": "assistant", "text": "No.", "content": []},
        {
            "uuid": "b",
            "parent_message_uuid": "q",
            "sender": "assistant",
            "text": "It is short.Here.",
            "content": blocks,
        },
    ]
    chats = [{"uuid": "c", "name": "Notes", "chat_messages": messages}, {"uuid": "d", "name": "", "chat_messages": []}]
    row, empty = read(zipped({"users.json": [{"uuid": "u"}], "conversations.json": chats}))
    by_id = {one.id: one for one in row.messages}
    assert (row.chat.title, row.chat.leaf_id, row.skipped, empty.messages) == ("Notes", "b", 1, [])
    assert (by_id["b"].content, by_id["b"].reasoning) == ("Here.\n\n````python\nx = 1\n````", "It is short.")
    assert (by_id["a"].content, by_id["a"].parent_id, by_id["q"].attachments[0].text) == ("No.", "q", "Notes")


def slack(second, user, words, **more):
    return {"type": "message", "ts": f"17000000{second:02}.000100", "user": user, "text": words} | more


def test_a_slack_workspace_has_names_threads_and_no_notices():
    thread = {"thread_ts": "1700000002.000100"}
    export = {
        "users.json": [{"id": "U1", "real_name": "Ada"}, {"id": "U2", "name": "bo"}, {"id": "U3", "real_name": "Cy"}],
        "channels.json": [{"id": "C1", "name": "shed"}],
        "shed/2023-11-15.json": [slack(4, "U3", "<!here> see <https://example.org/?a=1&amp;b=2|this>", **thread)],
        "shed/2023-11-14.json": [
            slack(1, "U2", "<@U2> has joined the channel", subtype="channel_join"),
            slack(2, "U1", "<@U2>, is 1 &lt; 2 in <#C1>?", **thread),
            slack(3, "U2", "<https://example.org|example.org> &amp;lt;"),
        ],
    }
    (row,) = read(zipped(export))
    assert said(row) == [
        ("user", "@bo, is 1 < 2 in #shed?"),
        ("assistant", "@here see this (https://example.org/?a=1&b=2)"),
        ("assistant", "example.org &lt;"),
    ]
    assert (row.chat.title, row.skipped) == ("#shed", 1)
    assert row.notice == "Took Ada as the user and Cy, bo as the assistant."


def test_where_there_is_a_bot_people_are_the_user():
    bot = slack(1, None, "", subtype="bot_message", bot_id="B1", username="Helper", attachments=[{"text": "Ask me."}])
    day = [bot, slack(2, "U1", "Why?"), slack(3, "U2", "How?")]
    for data in (day, lines(*day), {"ok": True, "messages": day[::-1]}):
        assert list(map(said, read(data))) == [[("assistant", "Ask me."), ("user", "Why?"), ("user", "How?")]]


POSTS = [("cy", "Joined the server."), ("ada", GROUP[0][1]), ("bo", "I do."), ("bo", ""), ("cy", "There is a spare.")]
RULE = "=" * 62
DISCORD = [
    {
        "guild": {"name": "Shed"},
        "channel": {"id": "9", "name": "keys"},
        "messages": [
            {"id": str(n), "type": "Default" if n else "GuildMemberJoin", "author": {"name": name}, "content": words}
            for n, (name, words) in enumerate(POSTS)
        ],
    },
    table(
        ["AuthorID", "Author", "Date", "Content", "Attachments", "Reactions"],
        *([len(name), name, "2024-05-01T10:00:00.000+02:00", words, "", ""] for name, words in POSTS),
    ),
    f"{RULE}\nGuild: Shed\nChannel: keys\n{RULE}\n\n"
    + "".join(f"[5/1/2024 10:00 AM] {name} (pinned)\n{words}\n\n{{Reactions}}\n👍\n\n" for name, words in POSTS)
    + f"{RULE}\nExported 5 message(s)\n{RULE}\n",
]
TELEGRAM = {
    "name": "Shed",
    "type": "private_group",
    "messages": [
        {
            "id": 1,
            "type": "service",
            "date": "2024-05-01T10:00:00",
            "actor": "Cy",
            "action": "create_group",
            "text": "",
        },
        {"id": 2, "type": "message", "from": "Ada", "text": ["Who has the ", {"type": "bold", "text": "key"}, "?"]},
        {"id": 3, "type": "message", "from": "Bo", "text": "I do."},
        {"id": 4, "type": "message", "from": "Bo", "photo": "photos/1.jpg", "text": ""},
        {"id": 5, "type": "message", "from": None, "from_id": "user7", "text": "There is a spare."},
    ],
}
ACCOUNT = {"about": "Data", "chats": {"list": [TELEGRAM]}}


@pytest.mark.parametrize("export", [*DISCORD, TELEGRAM, ACCOUNT, zipped({"Export/result.json": ACCOUNT})], ids=range(6))
def test_each_speaker_in_a_group_has_turns_of_their_own(export):
    assert [(said(row), row.skipped) for row in read(export)] == [(GROUP, 2)]


def test_discords_own_package_has_one_side_of_each_channel():
    package = {
        "Messages/index.json": {"11": "Direct Message with Bo", "12": "keys in Shed"},
        "Messages/c11/channel.json": {"id": "11"},
        "Messages/c11/messages.json": [
            {"ID": 2, "Timestamp": "2024-05-02 10:00:00", "Contents": "Thanks <:wave:123>", "Attachments": ""},
            {"ID": 1, "Timestamp": "2024-05-01 10:00:00", "Contents": "Key?", "Attachments": ""},
        ],
        "Messages/c12/messages.csv": "ID,Timestamp,Contents,Attachments\n3,2024-05-01 10:00:00+00:00,Hello,\n",
        "Activity/events.json": "not read",
    }
    assert [(row.chat.title, said(row)) for row in read(zipped(package))] == [
        ("Direct Message with Bo", [("user", "Key?"), ("user", "Thanks :wave:")]),
        ("keys in Shed", [("user", "Hello")]),
    ]


@pytest.mark.parametrize(
    "stamp",
    [
        "25/04/2024, 21:05",
        "4/25/24, 9:05\u202fPM",
        "25.04.24, 21:05",
        "25-04-2024 21:05",
        "25/4/24, 9:05 p.\xa0m.",
        "2024-04-25 21:05",
        "25.4.2024 klo 21.05",
        "25/04/24 21.05",
        "25.04.2024, 21.05.00",
        "2024/4/25 下午9:05",
        "2024. 4. 25. 오후 9:05",
        "25. 4. 2024 21:05:00",
        "2024-04-25, 21 h 05",
        "21:05, 25/04/2024",
        "٢٥\u200f/٤\u200f/٢٠٢٤، ٩:٠٥ م",
    ],
)
def test_whatsapp_in_any_locale_on_either_phone(stamp):
    android = f"""{stamp} - Nachrichten sind verschlüsselt.
{stamp} - Cy changed the subject to "Shed: keys"
{stamp} - Ada Lind: Who has the key?
{stamp} - +47 555 01 234: <Medien ausgeschlossen>
{stamp} - +47 555 01 234: IMG-20240425-WA0001.jpg (Datei angehängt)
I do.
{stamp} - Cy 🌱: There is a spare. <This message was edited>
"""
    iphone = f"""[{stamp}] Shed: \u200eMessages are encrypted.
[{stamp}] Ada Lind: Who has the key?
\u200e[{stamp}] Bo: \u200eimage omitted
\u200e[{stamp}] Bo: I do. \u200e<attached: 00000012-PHOTO.jpg>
[{stamp}] Bo: \u200eThis message was deleted.
[{stamp}] ~\u202fCy: There is a spare. \u200e<Mensaje editado>
"""
    for data in (
        android,
        iphone,
        zipped({"_chat.txt": iphone, "list.txt": "x"}),
        zipped({"WhatsApp Chat.txt": android}),
    ):
        (row,) = read(data)
        assert (said(row), row.skipped) == (GROUP, 3)
        assert datetime.fromtimestamp(row.messages[0].created) == datetime(2024, 4, 25, 21, 5)


def test_a_whatsapp_message_keeps_all_its_lines():
    words = "List:\n\nUser: a\nAssistant: b\n[1/2/24, 10:00:00] Bo: pasted\n<b>"
    assert contents(f"1/2/24, 10:00 - Ada: {words}\n1/2/24, 10:01 - Bo: 10:30 - fine") == [[words, "10:30 - fine"]]


def subtitles(cues, opening=""):
    mark, note = (".", "NOTE Ada: not said\n\n") if opening.startswith("WEBVTT") else (",", "")
    timed = (f"{note}{n}\n00:00:0{n}{mark}000 --> 00:00:0{n}{mark}900\n{cue}\n\n" for n, cue in enumerate(cues, 1))
    return opening + "".join(timed)


@pytest.mark.parametrize("opening", ["", "WEBVTT\nKind: captions\n\n", "Our interview\nPart one\n\n"])
@pytest.mark.parametrize(
    "cues",
    [
        ["<v Ada>Is it <i>red</i></v>", "<v.loud Ada>&amp; round?</v><v Bo Lind>Here it is: yes,", "42"],
        ["[Music]", "ADA: Is it red\n& round?", "{\\an8}DR. BO: Here it is: yes,", "42"],
        ["Ada: Is it red", "Ada: & round?\nSpeaker 2:", "Here it is: yes, 42"],
        ["Is it red", "& round?", "- Here it is: yes,\n42"],
        ["- Is it red & round? - Here it is: yes,", "42"],
        [">> Is it red & round?", "&gt;&gt; Here it is: yes, 42"],
    ],
)
def test_subtitles_give_the_spoken_words_by_turn(cues, opening):
    turns = [("user", "Is it red & round?"), ("assistant", "Here it is: yes, 42")]
    assert list(map(said, read(subtitles(cues, opening)))) == [turns]


def test_subtitles_with_three_speakers_or_none():
    assert said(read(subtitles(["Ada: Who has the key?", "Bo: I do.", "Cy: There is a spare."]))[0]) == GROUP
    assert "name no speakers" in read(subtitles(["It was late.", "We left."]))[0].reason


def test_an_export_that_is_laid_out_otherwise_is_named():
    assert "as Claude exports" in read([{"uuid": "c", "chat_messages": [7]}])[0].reason
    with pytest.raises(GriceError, match="as Slack or Discord"):
        read(zipped({"users.json": [{"name": "no id"}], "a/2024-01-01.json": [slack(1, "U1", "Hi")]}))
