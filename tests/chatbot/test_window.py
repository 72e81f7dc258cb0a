import itertools
from threading import Event

from hypothesis import given
from hypothesis import strategies as st

from chatbot import Assistant, Conversation, Draft, Message, Store
from chatbot.backends.window import alternating
from chatbot.messages import FinishReason, Persona
from pragmatics import Role
from tests.support.scripted import ScriptedBackend, ask, write


def test_old_turns_go_but_the_persona_stays(conversation):
    backend = ScriptedBackend(context_size=256)
    conversation.set_persona(Persona("brief", "Be brief."))
    ask(conversation, backend, "My cat is Miso")
    for number in range(12):
        reply = ask(conversation, backend, f"filler {number} " * 8)
    system, *turns = backend.requests[-1].messages
    assert system.content == "Be brief."
    assert reply.stats.left_out > 0
    assert [turn.content for turn in turns] == [m.content for m in conversation.messages[reply.stats.left_out : -1]]


def test_the_prompts_beginning_changes_rarely_even_across_restarts(store, conversation):
    backend = ScriptedBackend(context_size=1024)
    starts = []
    for number in range(100):
        starts.append(ask(conversation, backend, f"filler {number} " * 5).stats.left_out)
        conversation = Conversation.open(store, conversation.chat.id)
    assert starts == sorted(starts)
    assert 3 < len(set(starts)) < 10


def test_reading_ahead_foresees_the_turns_that_will_be_dropped(settings, conversation):
    backend = ScriptedBackend(context_size=512)
    for number in range(40):
        Assistant(backend, settings).read_ahead(conversation, Draft(), Event())
        ask(conversation, backend, f"filler {number} " * 8)
        assert backend.warmed[-1][:-1] == backend.requests[-1].messages[:-1]
    assert conversation.context_use.left_out


def test_a_larger_context_sees_it_all_again(conversation):
    for number in range(12):
        reply = ask(conversation, ScriptedBackend(context_size=256), f"filler {number} " * 8)
    assert reply.stats.left_out
    assert ask(conversation, ScriptedBackend(context_size=4096), "more").stats.left_out == 0


def test_a_message_longer_than_the_context_is_refused_kept_and_passed_over(conversation):
    backend = ScriptedBackend(context_size=256)
    ask(conversation, backend, "My cat is Miso")
    refused = ask(conversation, backend, "word " * 300)
    assert refused.finish_reason is FinishReason.TOO_LONG
    assert "301 tokens" in refused.error
    assert "--context" in refused.error
    assert conversation.messages[2].content == "word " * 300
    assert ask(conversation, backend, "Who is my cat?").stats.left_out == 0
    assert [m.content for m in backend.requests[-1].messages] == [
        "My cat is Miso",
        "Re: My cat is Miso",
        "Who is my cat?",
    ]
    assert write(conversation, ScriptedBackend(), conversation.retry(refused)).finish_reason is FinishReason.STOP


@given(st.lists(st.tuples(st.integers(1, 230), st.integers(1, 120)), min_size=1, max_size=12))
def test_prompt_and_reply_always_fit_and_the_question_is_whole(lengths):
    with Store() as store:
        conversation, backend = Conversation(store), ScriptedBackend(context_size=256)
        for question, answer in lengths:
            backend.replies = [list(itertools.repeat("a ", answer))]
            ask(conversation, backend, "q " * question)
            request = backend.requests[-1]
            assert request.messages[-1].content == "q " * question
            assert 16 <= request.max_tokens <= 256 - backend.count_tokens(request.messages)


def test_turns_alternate_from_the_users_and_a_repeated_question_counts_once():
    history = [Message(Role.ASSISTANT, "Hello"), Message(Role.USER, "a"), Message(Role.USER, "b")]
    turns = alternating("", [*history, Message(Role.ASSISTANT, "")], "b")
    assert [(turn.role, turn.content) for turn in turns] == [("user", ""), ("assistant", "Hello"), ("user", "a\n\nb")]
