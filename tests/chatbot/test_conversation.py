from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Assistant, Conversation, Draft, GriceError, Store, Wrote
from chatbot.messages import Attachment, FinishReason, Persona
from pragmatics import Role
from tests.support.scripted import ScriptedBackend, ask, said, write


def reopened(conversation):
    return Conversation.open(conversation.store, conversation.chat.id)


def test_each_piece_is_saved_before_it_is_shown(settings, conversation, backend):
    backend.replies = ["one two three"]
    reply = conversation.send(Draft("count"))
    assert said(reopened(conversation)) == ["count", ""]
    events = Assistant(backend, settings).write(conversation, reply.id)
    saved = [said(reopened(conversation))[1] for event in events if isinstance(event, Wrote)]
    assert saved == ["one", "one two", "one two three"]


def test_an_edit_leaves_both_branches_reachable(conversation, backend):
    ask(conversation, backend, "Lisbon")
    ask(conversation, backend, "And its weather?")
    ask(conversation, backend, "Porto", edit_of=conversation.messages[0].id)
    again = reopened(conversation)
    assert said(again) == ["Porto", "Re: Porto"]
    again.switch(again.messages[0], -1)
    assert said(reopened(again)) == ["Lisbon", "Re: Lisbon", "And its weather?", "Re: And its weather?"]


def test_an_edited_reply_is_what_the_model_sees_next(conversation, backend):
    reply = ask(conversation, backend, "one")
    conversation.send(Draft("better", edit_of=reply.id))
    ask(conversation, backend, "two")
    assert [message.content for message in backend.requests[-1].messages] == ["one", "better", "two"]


def test_a_cut_reply_is_marked_and_continues_in_place(settings, conversation, backend):
    backend.replies = ["one two three four", " three four"]
    cut = ask(conversation, backend, "count", replace(settings, max_tokens=2))
    assert (cut.content, cut.finish_reason) == ("one two", FinishReason.LENGTH)
    whole = write(conversation, backend, cut)
    assert backend.requests[-1].prefill == "one two"
    assert (whole.content, whole.finish_reason, whole.stats.completion_tokens) == ("one two three four", "stop", 4)


def test_a_failure_keeps_the_partial_reply_and_retry_adds_another(conversation, backend):
    backend.replies = [["Half", GriceError("It broke.")]]
    failed = ask(conversation, backend, "question")
    assert (failed.content, failed.error) == ("Half", "It broke.")
    assert write(conversation, backend, conversation.retry(failed)).content == "Re: question"
    assert len(conversation.tree.siblings(failed)) == 2


def test_abandoning_the_stream_marks_the_reply_as_stopped(settings, conversation, backend):
    events = Assistant(backend, settings).write(conversation, conversation.send(Draft("hello")).id)
    next(event for event in events if isinstance(event, Wrote))
    events.close()
    assert reopened(conversation).messages[-1].finish_reason is FinishReason.CANCELLED


def test_the_persona_and_files_reach_the_model(conversation, backend):
    conversation.set_persona(Persona("pirate", "Talk like a pirate."))
    ask(conversation, backend, "Explain.", attachments=(Attachment("a.md", "```\ncode\n```"),))
    system, question = backend.requests[0].messages
    assert (system.role, system.content) == (Role.SYSTEM, "Talk like a pirate.")
    assert question.content == "File: a.md\n````\n```\ncode\n```\n````\n\nExplain."
    assert reopened(conversation).chat.persona.name == "pirate"


def test_an_edit_in_progress_does_not_displace_the_draft(conversation, backend):
    ask(conversation, backend, "one")
    edit = Draft("uno", edit_of=conversation.messages[0].id)
    conversation.save_draft(Draft("next question"))
    conversation.save_draft(edit)
    assert reopened(conversation).draft == edit
    conversation.send(edit, clear_draft=True)
    assert reopened(conversation).draft == Draft("next question")


def test_a_question_from_a_script_leaves_the_apps_draft(store, conversation):
    conversation.save_draft(Draft("half typed"))
    Conversation(store).send(Draft("from a script"))
    assert conversation.draft.text == "half typed"


def test_a_chat_deleted_elsewhere_is_not_brought_back(store, conversation, backend):
    ask(conversation, backend, "one")
    store.delete(conversation.chat.id)
    with pytest.raises(GriceError, match="deleted"):
        conversation.send(Draft("two"))
    conversation.save_draft(Draft("secret"))
    assert conversation.draft == Draft()


@given(
    st.lists(st.tuples(st.sampled_from(["ask", "fail", "edit", "retry", "switch"]), st.integers(0, 99)), max_size=15)
)
def test_no_sequence_of_changes_loses_a_message_or_spoils_a_prompt(steps):
    with Store() as store:
        conversation, backend = Conversation(store), ScriptedBackend()
        ask(conversation, backend, "start")
        for step, number in steps:
            before, target = set(conversation.tree), conversation.messages[number % len(conversation.messages)]
            backend.replies = [[GriceError("No.")]] if step == "fail" else []
            if step == "switch":
                conversation.switch(target, 1)
            elif step == "retry":
                write(conversation, backend, conversation.retry(target))
            elif step == "edit" and target.role is Role.USER:
                ask(conversation, backend, f"edit {number}", edit_of=target.id)
            else:
                ask(conversation, backend, f"question {number}")
            assert before <= set(reopened(conversation).tree)
            assert reopened(conversation).messages == conversation.messages
    for request in backend.requests:
        roles = [message.role for message in request.messages]
        assert roles == [Role.USER, Role.ASSISTANT] * (len(roles) // 2) + [Role.USER]
