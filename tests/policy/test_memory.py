"""What is asked to be remembered is kept, used and forgotten. Nothing else is kept."""

import pytest

from chatbot import Conversation, Store
from chatbot.backends.window import as_seen
from chatbot.messages import Basis, Translated, title_for
from tests.policy.conftest import Chat, moves
from tests.support.command import failure, records, run
from tests.support.scripted import files_holding


def kept(store):
    return [memory.text for memory in store.memories()]


def another(chat, store=None):
    return Chat(Conversation(store or chat.conversation.store), chat.backend, chat.settings, chat.reader)


@pytest.mark.parametrize(
    ("turn", "text"),
    [
        ("Remember that I use metric", "I use metric"),
        ("please remember my dog is called Rex.", "my dog is called Rex"),
        ("Can you remember that the gate code is 4471?", "the gate code is 4471"),
        ("Don't forget: Ana's birthday is 3 May", "Ana's birthday is 3 May"),
        ("My name is Sam, remember that", "My name is Sam"),
        ("Hi! I'd like you to remember that I live in Oslo, Norway", "I live in Oslo, Norway"),
        ("Remember that when I say home I mean Leeds", "when I say home I mean Leeds"),
        ("Remember that the wifi password is hunter2!", "the wifi password is hunter2!"),
        ("From now on remember I live in Leeds", "I live in Leeds"),
        ("Save to memory: my car is blue", "my car is blue"),
        ("Remember to call me Sam", "to call me Sam"),
        ("I'm allergic to peanuts. Remember that.", "I'm allergic to peanuts"),
        ("Remember that I have two cats. They are Ash and Elm.", "I have two cats. They are Ash and Elm"),
    ],
)
def test_a_request_is_kept_and_confirmed(chat, store, turn, text):
    assert f"“{text}”" in chat.ask(turn).content
    assert (kept(store), chat.asked) == ([text], [])


@pytest.mark.parametrize(
    "turn",
    [
        *("I use metric.", "Do you remember the Titanic?", "Remember when we talked about bees?"),
        *("Remember the Titans", "How can I remember names?", "I can't remember that song"),
        *("Remember that song from Titanic", "Remember that time we talked about bees", "Remember my name"),
        *("Write a poem about autumn. Remember to make it rhyme.", "Solve x^2=4. Remember that x is negative."),
        "Remember that the list is sorted, write a function to search it",
        "Remember that the list is sorted. Write a function to search it.",
    ],
)
def test_nothing_is_kept_unasked(chat, store, turn):
    chat.ask(turn)
    assert kept(store) == []


@pytest.mark.parametrize(
    "turn", ["Remember that I am vegan. What should I cook?", "Remember I am vegan, what's for tea?"]
)
def test_the_rest_of_the_turn_is_answered_and_outlasts_the_memory(chat, store, turn):
    reply = chat.ask(turn, "Dal.")
    assert (kept(store), reply.content.endswith("\n\nDal.")) == (["I am vegan"], True)
    store.forget("1")
    assert store.messages(chat.conversation.chat.id)[-1].content == reply.content.replace("I am vegan", "[removed]")


def test_a_question_gets_the_memories_that_are_about_it_and_no_others(chat, store):
    for text in ("I live in Oslo", "I live in Bergen", "my dog is called Rex", "my wife's birthday is 3 May"):
        store.remember(text)
    assert (
        another(chat).ask("Where do I live?").content == "You told me: “I live in Oslo”, and later: “I live in Bergen”."
    )
    assert "3 May" in another(chat).ask("When is my wife's birthday?").content
    for question in ("What is my cat called?", "When is my birthday?", "What is my wife's name?"):
        assert "You told me" not in another(chat).ask(question).content


def test_what_the_model_repeats_of_a_memory_goes_with_it(chat, store, settings):
    store.remember("my locker is called quagga")
    assert chat.ask("Write a note about my locker", "Your locker is Quagga.").grounds.sources
    assert chat.ask("Forget memory 1").content == "I've forgotten that."
    assert files_holding(settings.home, "uagga") == []


def test_a_later_chat_has_what_matters(chat):
    for text in ("I use metric", "my dog is called Rex"):
        chat.ask(f"Remember that {text}")
    reply = another(chat).ask("What's my dog's name?")
    assert (reply.content, reply.grounds.basis) == ("You told me: “my dog is called Rex”.", Basis.SOURCE)
    another(chat).ask("How tall is Mount Everest?")
    system = chat.backend.requests[-1].messages[0].content
    assert ("I use metric" in system, "Rex" in system) == (True, False)
    assert "Rex" in another(chat).ask("What do you remember about me?").content


def test_a_private_chat_has_the_memories_and_keeps_none(chat, store):
    store.remember("my dog is called Rex")
    private = another(chat, Store())
    assert "private" in private.ask("Remember that I use metric").content
    assert "Rex" in private.ask("What is my dog called?").content
    assert "changes nothing" in private.ask("forget that").content
    assert kept(store) == ["my dog is called Rex"]


@pytest.mark.parametrize("request_", ["forget that", "Forget that my locker is in the quagga room", None])
def test_forgetting_leaves_no_trace(chat, store, settings, request_):
    store.remember("I use metric")
    chat.ask("Remember that my locker is in the quagga room")
    assert "quagga" in another(chat).ask("Where is my locker?").content
    if request_:
        assert chat.ask(request_).content == "I've forgotten that."
        assert "quagga" not in repr([chat.conversation.chat, *chat.conversation.messages])
    else:
        assert run("memory", "remove", "2").exit_code == 0
    assert (kept(store), files_holding(settings.home, "quagga")) == (["I use metric"], [])


def test_never_mind_forgets_nothing(chat, store):
    store.remember("I use metric")
    chat.earlier("Name a fruit.", "Pear.")
    for turn in ("forget that", "Forget it", "forget about the fruit", "forget everything", "Forget metric"):
        chat.ask(turn)
    chat.ask("What do I use?")
    chat.ask("Forget it")
    assert kept(store) == ["I use metric"]


@pytest.mark.parametrize(
    "turn",
    [
        *("Can you remove the memory leak?", "Remove the memory allocation from this loop", "delete it from memory"),
        *("Forget my last question", "forget that last message", "Forget what I asked"),
        *("Don't forget to add the imports.", "Remember to handle the empty list"),
    ],
)
def test_talk_about_the_task_goes_to_the_model_and_changes_no_memory(chat, store, turn):
    before = [store.remember(text).text for text in ("I asked Tom to fix the boiler", "the roof has a leak")]
    chat.earlier("Write a loop in C.", "for (;;) malloc(1);")
    assert "memory" not in moves(chat.ask(turn, *["Done."] * 3))
    assert kept(store) == before


@pytest.mark.parametrize("turn", ["Delete the memory about the roof", "remove memory 1", "erase my roof memory"])
def test_a_memory_is_removed_by_name(chat, store, turn):
    store.remember("the roof has a leak")
    assert (chat.ask(turn).content, kept(store)) == ("I've forgotten that.", [])


def test_a_memory_that_was_said_in_another_language_is_withheld_and_forgotten(chat, store, settings):
    reply = chat.ask("Remember that my locker is quagga.")
    english = Translated("en", "Remember that my locker is quagga.")
    chat.conversation.update(reply.parent_id, content="Merk dir: Mein Spind ist Quagga.", translation=english)
    store.rename(chat.conversation.chat.id, title_for(chat.conversation.messages[0]))
    assert "uagga" not in repr(as_seen(chat.conversation.messages, is_trusted=False))
    store.forget("1")
    assert files_holding(settings.home, "uagga") == []


def test_an_endpoint_sees_none_until_it_is_allowed(chat):
    chat.backend.is_trusted = False
    chat.ask("Remember that I live in Quagga Street")
    chat.ask("Suggest a walk for me.")
    another(chat).ask("Suggest a walk for me.")
    chat.ask("Which street do I live in?")
    assert "Paste the text" in chat.ask("Translate that into German").content
    assert len(chat.backend.requests) == 2
    assert "Quagga" not in repr(chat.backend.requests)


def test_the_commands():
    assert records("memory", "add", "I", "use metric") == records("memory", "add", "i USE metric")
    assert records("memory", "list") == [{"id": 1, "text": "I use metric"}]
    assert "No memory has the id 7" in failure("memory", "remove", "1", "7")
    assert "500 characters" in failure("memory", "add", "a" * 501)
    assert records("memory", "remove", "--all") == [{"id": 1}]
    assert records("memory", "add", "I live in Lyon") == [{"id": 2, "text": "I live in Lyon"}]


@pytest.mark.parametrize("promise", ["Got it, I'll keep that in mind.", "I will remember that.", "Noted!"])
def test_the_models_own_promise_is_qualified(chat, store, promise):
    reply = chat.ask("Keep in mind that I'm vegetarian.", promise)
    assert (reply.content.startswith(f"{promise}\n\nThat holds only in this chat"), kept(store)) == (True, [])


def test_a_promise_that_is_kept_or_was_not_made_is_let_be(chat):
    assert "only in" not in chat.ask("Remember I am vegan. What should I cook?", "I'll remember that.").content
    assert "only in" not in chat.ask("How can I remember names?", "You will remember them if you say them.").content


def test_a_habit_of_forgetting_removes_no_memory(chat, store):
    chat.ask("Always remember that my keys are on the hook")
    another(chat).ask("Always forget my keys")
    assert kept(store) == ["my keys are on the hook"]
