"""Summaries and translations that are asked for in plain words, and chats in another language."""

import json

import pytest

import chatbot.chat.bilingual  # noqa: F401  (imported later, it would keep the `translated` fixture's stand-in)
from chatbot import Conversation
from chatbot.messages import Attachment, Grounds, ReplyNotes, Source
from chatbot.translation.translator import Translation
from tests.policy.conftest import moves
from tests.support.command import records
from tests.support.documents import ARTICLE

REPLY = "The house is red."


@pytest.fixture
def translated(monkeypatch):
    """Gives the text back with the target's code before it."""
    monkeypatch.setattr(
        "chatbot.translation.translator.translate",
        lambda engines, text, target, source: Translation(f"{target}: {text}", "en", target),
    )


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("could you put that in German?", f"de: {REPLY}"),
        ("in french please", f"fr: {REPLY}"),
        ("Translate your last reply into Hindi.", f"hi: {REPLY}"),
        ("Translate to German: I live in Italy. It is warm.", "de: I live in Italy. It is warm."),
        ('How do you say "good night" in Spanish?', "es: good night"),
        ("how do you say thank you in french", "fr: thank you"),
        ("translate thank you to French", "fr: thank you"),
        ("translate the cat is black into French", "fr: the cat is black"),
        ("Translate everything into German and French.", f"de: {REPLY}\n\nfr: {REPLY}"),
        ("Translate this into German, please. The door is open.", "de: The door is open."),
        ("What does 'Schadenfreude' mean in English?", "en: Schadenfreude"),
        ("translate good morning to German", "de: good morning"),
        ("Wo ist der Bahnhof?\n\nTranslate this into English.", "en: Wo ist der Bahnhof?"),
    ],
)
def test_a_translation_is_routed(chat, translated, turn, expected):
    chat.earlier("Describe the house.", REPLY)
    reply = chat.ask(turn)
    assert (reply.content, moves(reply), chat.asked) == (expected, ["translate"], [])


@pytest.mark.parametrize(
    "turn",
    [
        "Write a poem in German.",
        "Is that in German?",
        "I need to polish this.",
        "Don't translate that into German.",
        "Please answer in German from now on.",
        "Can you translate from German to English?",
        "Thanks for the summary!",
        "What is a gist?",
        "Summary: the app crashes on start\nHow do I fix it?",
        "How many cases are there in German?",
        "Translate this to Python.",
        "Translate this to İtalian.",
        "Say that in plain English.",
        "Summarize the plot of Hamlet.",
        "How do I write a good summary?",
        "Tips for learning to speak in French:\nwhat are yours?",
    ],
)
def test_what_only_looks_like_one_goes_to_the_model(chat, translated, turn):
    chat.earlier("Describe the bridge.", ARTICLE)
    assert not {"translate", "summarize"} & set(moves(chat.ask(turn)))
    assert chat.asked


def test_a_language_with_no_model_is_refused(chat):
    assert chat.ask("Translate into Bengali: Good night").content.startswith("I can't translate that")
    assert chat.asked == []


@pytest.mark.parametrize("turn", ["tl;dr", "Can you summarize that in under 30 words?"])
def test_the_last_reply_is_summarized_with_its_sources(chat, turn):
    chat.earlier("What is the news?", ARTICLE)
    reply = chat.ask(turn)
    assert moves(reply) == ["summarize"]
    assert {line.removeprefix("- ") for line in reply.said.splitlines()} < set(ARTICLE.splitlines())
    assert "Sources, by line: 1" in reply.content


@pytest.mark.parametrize("turn", ["tl;dr", "Summarize our chat."])
def test_a_summary_of_replies_cites_what_they_did(chat, turn):
    cited = Grounds(sources=(Source("news.md", "line 1", ARTICLE, "/notes/news.md"),))
    chat.conversation.update(chat.earlier("What is the news?", ARTICLE).id, notes=ReplyNotes(grounds=cited))
    summary = chat.ask(turn, *[ARTICLE.splitlines()[0]] * 3)
    assert (moves(summary), summary.grounds) == (["summarize"], cited)


def test_a_file_beyond_the_context_is_summarized_and_the_chat_goes_on(chat):
    reply = chat.ask("Summarize this.", attachments=(Attachment("news.txt", ARTICLE * 100),))
    assert moves(reply) == ["summarize"]
    chat.ask("Write a poem about a heron.")
    assert chat.backend.requests[-1].messages[0].content == "Summarize this."
    assert "news.txt" in chat.ask("Summarize the article in 20 words.").notes.moves[0].why


def test_the_chat_itself_is_summarized(chat):
    chat.earlier("Which city should I visit in Portugal this spring?", "You should visit Porto, which is lovely then.")
    chat.earlier("And how would I get there from here?", "Take the train from Lisbon, which is quick.")
    assert chat.ask("Summarize our chat.", "Porto is lovely in spring.").said == "Porto is lovely in spring."
    assert "User: Which city" in chat.asked[0]


def test_in_a_german_chat_the_model_sees_english_and_both_sides_are_kept(chat, store, monkeypatch):
    monkeypatch.setattr("chatbot.translation.routes.Router._can_have", lambda self, name, last: "t5" in name)
    chat.conversation.set_language("de")
    chat.ask("Beschreibe bitte das Haus.", "Describe the house.", REPLY)
    assert chat.asked[-1] == "Describe the house."
    reopened = Conversation.open(store, chat.conversation.chat.id)
    assert [(one.shown, one.said) for one in reopened.messages] == [
        ("Beschreibe bitte das Haus.", "Describe the house."),
        ("Das Haus ist rot.", REPLY),
    ]
    assert len(store.search("ist rot")) == 1
    (exported,) = records("chats", "show", reopened.chat.id)
    store.delete(reopened.chat.id)
    records("chats", "import", "-", stdin=json.dumps(exported))
    imported = Conversation.open(store, store.recent()[0].chat.id)
    assert (imported.chat.language, imported.messages[-1].shown) == ("de", "Das Haus ist rot.")


QUICK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@pytest.mark.parametrize(("model", "is_poor"), [("quick", True), ("strong", False)])
def test_a_pair_that_is_known_to_be_poor_names_a_better_model(chat, monkeypatch, model, is_poor):
    monkeypatch.setattr("chatbot.translation.routes.Router._can_have", lambda self, name, last: False)
    reply = chat.ask("Translate into Spanish: The house is red.", "La casa es roja.", model=model)
    assert (reply.said, "--model strong" in reply.content) == ("La casa es roja.", is_poor)
    assert "alcalde" in chat.backend.requests[0].messages[1].content


def test_a_question_in_a_language_that_the_model_only_reads_goes_through_english(chat, monkeypatch):
    monkeypatch.setattr("chatbot.translation.routes.Router._can_have", lambda self, name, last: "t5" in name)
    chat.backend.name = QUICK
    reply = chat.ask("Welche Farbe hat das Haus?", "What colour is the house?", 'Red"', REPLY)
    assert (chat.asked[-1], reply.shown) == ("What colour is the house?", "Das Haus ist rot.")
    assert chat.ask("Thanks, and describe the garden now.", "It is green.").shown == "It is green."


@pytest.mark.parametrize(
    ("model", "turn", "requests"),
    [
        ("HuggingFaceTB/SmolLM3-3B", "Welche Farbe hat das Haus?", 2),  # the first is the probe
        ("someone/unknown", "Welche Farbe hat das Haus?", 1),
        (QUICK, "¿De qué color es la casa?", 1),
        (QUICK, "Korrigiere diesen Satz: Ich habe gestern ins Kino gegangen.", 1),
    ],
)
def test_other_foreign_turns_go_straight_to_the_model(chat, model, turn, requests):
    chat.backend.name = model
    assert (chat.ask(turn, *["Rot."] * requests).shown, chat.asked) == ("Rot.", [turn] * requests)
