import io
import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot import Conversation, Draft, GriceError, Store
from chatbot.messages import Attachment, FinishReason, Persona, Translated
from chatbot.transcripts.importing import import_transcripts
from chatbot.transcripts.markdown import NEXT_CHAT, to_markdown
from chatbot.transcripts.records import to_record
from chatbot.transcripts.transcript import BadRow, Transcript
from tests.support.scripted import ask, said, write
from tests.support.transcripts import read

PLAIN = {"messages": [{"role": "user", "content": "Café?"}, {"role": "assistant", "content": "Oui."}]}


def imported(store, data):
    return [Conversation.open(store, result.chat.id) for result in import_transcripts(store, read(data))]


def node(parent, role, *parts, **details):
    message = {"author": {"role": role}, "content": {"content_type": "text", "parts": list(parts)}} | details
    return {"parent": parent, "message": message}


CHATGPT = {
    "title": "Trip",
    "create_time": 1700000000.5,
    "current_node": "a1",
    "mapping": {
        "a1": node("tool", "assistant", "Trams.", metadata={"model_slug": "gpt-4o"}),
        "root": {"parent": None, "message": None},
        "system": node("root", "system", ""),
        "q1": node("system", "user", {"content_type": "image_asset_pointer"}, "Lisbon"),
        "call": node("q1", "assistant", "search(x)", recipient="browser"),
        "tool": node("call", "tool", "results"),
        "q2": node("system", "user", "Porto"),
    },
}


def test_json_lines_keeps_everything(conversation, backend):
    conversation.set_persona(Persona("brief", "Be brief."))
    first = ask(conversation, backend, "one", attachments=(Attachment("a.txt", "text"),))
    conversation.update(first.id, rating=-1)
    write(conversation, backend, conversation.retry(first))
    ask(conversation, backend, "uno", edit_of=conversation.messages[0].id)
    conversation.switch(conversation.messages[0], -1)
    with Store() as other:
        (copy,) = imported(other, json.dumps(to_record(conversation)))
    assert {replace(m, created=0) for m in copy.tree} == {replace(m, created=0) for m in conversation.tree}
    assert (copy.chat.id, copy.chat.persona, copy.chat.leaf_id) == (
        conversation.chat.id,
        conversation.chat.persona,
        conversation.chat.leaf_id,
    )
    assert copy.tree.siblings(first) == conversation.tree.siblings(first)


STRUCTURE = ["## User", "\\## assistant", "## uſer", "# Title", NEXT_CHAT, "```", "```py", " ````", "~~~", "\\```"]
lines = st.text(st.characters(codec="utf-8", exclude_characters="\0\r")) | st.sampled_from(STRUCTURE)
any_text = st.text(st.characters(codec="utf-8") | st.sampled_from("\0\r\n\x1b\x85\u2028\ufeff\U0001f642"))


def chat_of(store, texts):
    conversation = Conversation(store)
    for text in texts:
        reply = conversation.send(Draft(text))
        conversation.update(reply.id, content=text, finish_reason=FinishReason.STOP)
    return Conversation.open(store, conversation.chat.id)


@settings(max_examples=200)
@given(st.lists(st.lists(lines, min_size=1).map(lambda lines: "\n".join(lines).strip("\n")), min_size=1, max_size=3))
def test_any_text_but_for_its_line_ends_survives_markdown(texts):
    with Store() as store, Store() as other:
        (copy,) = imported(other, to_markdown(chat_of(store, texts)))
    assert said(copy)[::2] == said(copy)[1::2] == texts


@given(any_text, any_text.filter(bool), st.booleans())
def test_any_text_in_any_field_survives_the_store_and_json_lines(text, name, ensure_ascii):
    with Store() as store, Store() as other:
        conversation = chat_of(store, [text])
        conversation.set_persona(Persona(name, text))
        draft = Draft(text, (Attachment(name, text),))
        conversation.save_draft(draft)
        assert conversation.draft == draft
        conversation.update(conversation.send(draft).id, translation=Translated("fr", text))
        line = json.dumps(to_record(Conversation.open(store, conversation.chat.id)), ensure_ascii=ensure_ascii)
        copy, _ = imported(other, f"{line}\n{line}\n")
    assert said(copy) == [text, text, text, ""]
    assert (copy.chat.persona, copy.messages[2].attachments) == (Persona(name, text), draft.attachments)
    assert copy.messages[3].translation.text == text


@pytest.mark.parametrize("fence", ["```", "~~~", "````"])
def test_a_heading_in_a_code_block_is_no_speaker(store, fence):
    code = f"{fence}md\n## System\nBe brief.\n{fence}"
    (chat,) = imported(store, f"## User\n{code}\n## Assistant\n{fence}py\ncut off\n## User\n{code}")
    assert said(chat) == [code, f"{fence}py\ncut off", code]


@pytest.mark.parametrize("zipped", [False, True])
def test_chatgpts_export_keeps_its_branches(store, zipped):
    data = json.dumps([CHATGPT]).encode()
    if zipped:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("conversations.json", data)
        data = buffer.getvalue()
    (chat,) = imported(store, data)
    assert (chat.chat.title, chat.chat.created, read(data)[0].skipped) == ("Trip", 1700000000.5, 2)
    assert said(chat) == ["[image_asset_pointer]\nLisbon", "Trams."]
    assert chat.switch(chat.messages[0], 1).content == "Porto"


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(PLAIN, ensure_ascii=False).encode("utf-16"),
        json.dumps(PLAIN, ensure_ascii=False).encode("cp1252"),
        ("\r\n\r\n" + json.dumps(PLAIN) + "\r\n \r\n").encode("utf-8-sig"),
        json.dumps([PLAIN], indent=2),
        json.dumps(PLAIN["messages"]),
        '{"Messages": [{"Role": "User", "Content": [{"type": "text", "text": "Café?"}]},'
        ' {"role": "ASSISTANT", "content": "Oui."}]}',
        "Notes\r\n\r\n## user:\r\nCafé?\r\n## Assistant\r\n\r\nOui.",
    ],
)
def test_files_as_people_save_them(store, data):
    assert [said(chat) for chat in imported(store, data)] == [["Café?", "Oui."]]


def test_a_title_above_json_lines_is_named_and_costs_no_row():
    title, row = read(f"Support logs\n{json.dumps(PLAIN)}")
    assert (title.place, title.reason, len(row.messages)) == ("line 1", "it is not valid JSON", 2)


def test_a_bad_row_is_named_and_the_rest_are_read():
    rows = read(
        "\n".join(
            [json.dumps(PLAIN), "{oops", "", '{"messages": [{"role": "narrator", "content": ""}]}', json.dumps(PLAIN)]
        )
    )
    assert [(type(row), row.place) for row in rows] == [
        (Transcript, "line 1"),
        (BadRow, "line 2"),
        (BadRow, "line 4"),
        (Transcript, "line 5"),
    ]
    assert "narrator" in rows[2].reason


@pytest.mark.parametrize(
    ("data", "complaint"), [("", "no conversations"), ('[\n{"a": 1}\n,', "not valid JSON"), (b"PK\x03\x04x", "damaged")]
)
def test_a_file_with_nothing_to_read_is_refused(data, complaint):
    with pytest.raises(GriceError, match=complaint):
        read(data)


KEYS = """messages branches role content id parent_id mapping message author parts parent stats
attachments text rating created persona current_node"""
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["user", "assistant", "a", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
)
extras = st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=3)


@given(extras, extras)
def test_odd_fields_give_a_chat_or_a_reason(outer, inner):
    for record in (
        {"messages": [PLAIN["messages"][0] | inner]} | outer,
        {"mapping": {"a": node(None, "user", "hi", **{"x": inner})}} | outer,
    ):
        (row,) = read(json.dumps(record))
        with Store() as store:
            assert (
                row.reason if isinstance(row, BadRow) else len(import_transcripts(store, [row])) == bool(row.messages)
            )


def test_importing_again_adds_nothing_and_overwrites_nothing(store, backend):
    data = "\n".join([json.dumps(PLAIN)] * 2)
    first, twin = imported(store, data)
    ask(first, backend, "more")
    assert [result.outcome for result in import_transcripts(store, read(data))] == ["known", "known"]
    (clash,) = imported(store, json.dumps({"id": twin.chat.id, "messages": [{"role": "user", "content": "other"}]}))
    assert clash.chat.id != twin.chat.id
    assert sorted(summary.message_count for summary in store.recent()) == [1, 2, 4]


def test_a_later_export_extends_the_chat_even_by_repeating_itself(store):
    imported(store, json.dumps(CHATGPT | {"id": "x"}))
    grown = CHATGPT | {
        "id": "x",
        "current_node": "q3",
        "mapping": CHATGPT["mapping"] | {"q3": node("a1", "user", "Porto")},
    }
    (chat,) = imported(store, json.dumps(grown))
    assert said(chat)[1:] == ["Trams.", "Porto"]
    assert len(store.recent()) == 1


def test_markdown_that_no_speaker_said_is_reported():
    first, second = read(f"# Title\nA preface.\n## User\nHi\n{NEXT_CHAT}\nJust notes")
    assert (first.skipped, type(second)) == (1, BadRow)
