"""The model's doubt, from scripted log-probabilities, goes into the reply's own words."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.backends.protocol import Token
from chatbot.chat.scores import with_grounds
from chatbot.messages import Basis, Grounds, ReplyNotes, as_record, utterance_of, without
from chatbot.policy.confidence import SHIPPED, SIGNS, read_weights
from chatbot.policy.rules.doubts import Details
from chatbot.settings import DEFAULT_MODEL
from tests.policy.conftest import moves

MILE = "Who was the second man to run a four-minute mile?"


def scored(text, shaky="", logprob=-2.0):
    """A reply's pieces. The words of `shaky` have that log-probability, and the rest are all but certain."""
    pieces = re.findall(r"\s*\w+|\s*\S", text)
    return [part for one in pieces for part in (Token(one, logprob if one.strip() in shaky.split() else -0.01), one)]


def test_a_sure_answer_is_stated_plainly(chat):
    reply = chat.ask("What is the capital of France?", scored("The capital of France is Paris."))
    assert (reply.content, reply.grounds.basis) == ("The capital of France is Paris.", Basis.MODEL)
    assert (reply.grounds.confidence > 0.9, reply.grounds.calibrated) == (True, False)


@pytest.mark.parametrize(
    ("sentence", "guess"),
    [
        ("The second man was Sebastian Coe.", "the second man was Sebastian Coe."),
        ("Sure! It was Sebastian Coe.", "it was Sebastian Coe."),
        ("Sebastian Coe was the second.", "Sebastian Coe was the second."),
    ],
)
def test_the_doubt_comes_before_a_guess_and_nothing_follows_it(chat, sentence, guess):
    reply = chat.ask(MILE, scored(f"{sentence} He did it in 1979.", "Sebastian Coe", -1.5))
    assert reply.content == f"I'm not sure, but I think {guess}"
    assert (reply.grounds.is_guess, "doubt" in moves(reply)) == (True, True)


def test_a_hopeless_guess_is_withheld(chat):
    reply = chat.ask(MILE, scored("It was Sebastian Coe.", "Sebastian Coe", -4))
    assert (reply.content.startswith("I don't know. A reference"), reply.grounds.basis) == (True, Basis.NONE)


def test_a_guess_that_is_cut_off_is_still_called_one(chat):
    reply = chat.ask(MILE, scored("It was Sebastian Coe of Sheffield.", "Sebastian Coe", -1.5), max_tokens=8)
    assert reply.content == "I'm not sure, but I think it was Sebastian Coe"


def test_the_model_never_sees_the_doubt_and_a_repeated_guess_is_still_one(chat):
    chat.ask(MILE, scored("It was Sebastian Coe.", "Sebastian Coe", -1.5))
    reply = chat.ask("Who was the second to run a mile in four minutes?", scored("It was Sebastian Coe."))
    assert chat.backend.requests[-1].messages[-2].content == "It was Sebastian Coe."
    assert reply.content.startswith("I'm not sure")


def test_a_long_answer_marks_its_shaky_details(chat):
    text = "William Marshal was a knight. He was born in 1146, and served King Henry under Walter Grey. He died."
    reply = chat.ask("Tell me about William Marshal", scored(text, "1146 Grey", -3))
    marked = text.replace("1146", "1146 (?)").replace("Grey", "Grey (?)")
    assert (
        reply.content
        == f"{marked}\n\nI'm not sure of “1146” or “Walter Grey”, marked (?). Check them against a source."
    )
    assert without(reply.notes.doubts, reply.content) == text


@given(st.lists(st.sampled_from(["in ", "1846", " ", "Ann", " Lee", ", ", ". ", "\n", "$4", " of ", "May 3, "])))
def test_marks_change_no_word_however_the_text_arrives(parts):
    details = Details("Tell me", counts_numbers=True)
    details.begin()
    details.review([], None)
    shown = ""
    for part in parts:
        details.hear(Token(part, -3))
        shown += details.annotate(part)
    shown += details.annotate("", is_last=True)
    assert without(details.doubts, shown) == "".join(parts)


@pytest.mark.parametrize(
    "turn",
    [
        *("Write a poem about the sea", "Write a Python function that sorts a list", "How are you today?"),
        *("Should I take the job in Leeds?", "Who are you?", "Who should I invite to my party?"),
    ],
)
def test_poems_code_advice_and_small_talk_get_no_hedge(chat, turn):
    reply = chat.ask(turn, scored("Ask Ann Lee in 1846.", "Ask Ann Lee 1846", -5))
    assert (reply.content, reply.grounds) == ("Ask Ann Lee in 1846.", Grounds())


def test_a_backend_with_no_logprobs_has_a_basis_and_no_confidence(chat):
    reply = chat.ask(MILE, "It was Sebastian Coe.")
    assert (reply.content, reply.grounds) == ("It was Sebastian Coe.", Grounds(Basis.MODEL))


def test_a_stated_form_is_kept_and_still_has_a_confidence(chat):
    reply = chat.ask(f"{MILE} Answer in one word.", scored('Coe"', "Coe"))
    assert (reply.content, reply.grounds.basis, reply.grounds.is_guess) == ("Coe", Basis.MODEL, True)


@pytest.mark.parametrize(("short", "is_plain"), [("John Landy", True), ("Roger Bannister", False)])
def test_a_calibrated_model_is_also_asked_for_a_few_words(chat, short, is_plain):
    chat.backend.name = DEFAULT_MODEL
    probe = scored(f'{short}".', "Roger Bannister", -1)
    first = scored('Roger Bannister"')
    reply = chat.ask(MILE, probe, first, scored("The second man was John Landy.", "The second man was John", -0.4))
    assert (reply.content == "The second man was John Landy.", reply.grounds.calibrated) == (is_plain, True)
    assert [request.prefill for request in chat.backend.requests] == ['The answer is "', 'The answer is "', ""]


@pytest.mark.parametrize(
    ("question", "about_the_first"),
    [
        ("Who was the third king of Belgium?", "Who was the first king of Belgium?"),
        ("What is the second-largest lake in Peru?", "What is the largest lake in Peru?"),
    ],
)
@pytest.mark.parametrize(("first", "is_guess"), [("Ann Lee", True), ("Bo Chen", False)])
def test_one_answer_for_both_the_first_and_a_later_one_is_a_guess(chat, question, about_the_first, first, is_guess):
    chat.backend.name = DEFAULT_MODEL
    reply = chat.ask(question, scored('Ann Lee"'), scored(f'{first}"'), scored("It was Ann Lee."))
    assert (chat.asked[1], reply.content.startswith("I'm not sure")) == (about_the_first, is_guess)


def test_the_users_own_calibration_outranks_the_shipped_one(chat, settings):
    assert DEFAULT_MODEL in read_weights(SHIPPED)
    chat.backend.name = DEFAULT_MODEL
    settings.calibration.write_text(json.dumps({DEFAULT_MODEL: dict.fromkeys(("bias", *SIGNS), 0)}))
    assert chat.ask(MILE, scored('Coe"'), scored('Landy"'), scored("It was Coe.")).grounds.confidence == 0.5


def test_the_scores_follow_the_confidence(chat):
    scores = []
    for logprob in (-0.01, -1.5, -4):
        reply = chat.ask(MILE, scored("It was John Landy.", "John Landy", logprob))
        turn = chat.reader.analyze_last([utterance_of(one) for one in chat.conversation.messages[-2:]])
        scores.append(with_grounds(turn, reply.grounds))
        assert ReplyNotes.read(json.loads(json.dumps(as_record(reply.notes)))) == reply.notes
    assert scores[0].cooperation > scores[1].cooperation > scores[2].cooperation
    assert scores[0].maxims.quality.score > 0.9 > 0.3 > scores[1].maxims.quality.score


@pytest.mark.parametrize(
    "filler", ["Sure, I can help with that.", "Of course, I'd be happy to assist you.", "I'll look into it."]
)
def test_an_offer_of_help_is_not_the_guess(chat, filler):
    reply = chat.ask(MILE, scored(f"{filler} Certainly, it was Sebastian Coe.", "Sebastian Coe Sure help", -2))
    assert reply.content == "I'm not sure, but I think it was Sebastian Coe."


@pytest.mark.parametrize("refusal", ["I can't know that.", "I can’t say who it was.", "I will not guess at that."])
def test_a_refusal_is_not_dropped_as_an_offer_of_help(chat, refusal):
    assert chat.ask(MILE, scored(f"{refusal} A web search will have it.")).content.startswith(refusal)


@pytest.mark.parametrize(
    "request_", ["I'd like a long telling of what led to the Opium Wars", "Give me a full account of what Rome built"]
)
def test_a_request_for_an_account_is_not_cut_to_a_guess(chat, request_):
    text = "It began in Canton with Lin Zexu. Much followed from that."
    assert chat.ask(request_, scored(text, "began Canton Lin Zexu", -4)).said.count("Much followed") == 1


def test_a_sentence_that_only_sets_the_scene_does_not_end_the_reply(chat):
    text = "The weight varies with the flour. It is about that of an orange."
    assert chat.ask("How much does a cup of flour weigh?", scored(text, "varies with", -3)).content == text


@pytest.mark.parametrize(
    ("then", "basis"), [("However, it was a small town in the past.", Basis.MODEL), ("Try an atlas.", Basis.NONE)]
)
def test_an_answer_after_a_refusal_is_from_the_models_memory(chat, then, basis):
    reply = chat.ask("What is the population of Tartu?", scored(f"I don't have real-time data. {then}"))
    assert reply.grounds.basis is basis


@pytest.mark.parametrize(
    ("question", "answer", "doubt"),
    [
        ("¿Quién ganó el Tour de Francia en 1956?", "Lo ganó Jacques Anquetil.", "No estoy seguro"),
        ("Wer gewann die Tour de France im Jahr 1956?", "Es war Jacques Anquetil.", "Ich bin nicht sicher"),
        ("Qui a gagné le Tour de France en 1956 ?", "Ce fut Jacques Anquetil.", "Je n'en suis pas sûr"),
    ],
)
def test_the_doubt_is_in_the_questions_language(chat, question, answer, doubt):
    reply = chat.ask(question, scored(answer, "Jacques Anquetil", -3))
    assert (reply.content.startswith(doubt), reply.content.endswith(answer)) == (True, True)
    assert (reply.grounds.basis, reply.grounds.calibrated) == (Basis.MODEL, False)


@pytest.mark.parametrize("turn", ["¿Quién eres tú?", "Wo soll ich heute essen?", "Qui es-tu, mon ami ?"])
def test_small_talk_in_another_language_gets_no_hedge(chat, turn):
    assert chat.ask(turn, scored("Ann Lee.", "Ann Lee", -3)).content == "Ann Lee."


@pytest.mark.parametrize(
    ("question", "opened", "fact", "verdict"),
    [
        ("Is Sydney the capital of Australia?", "What is the capital of Australia?", "The capital is Canberra.", "No"),
        ("Did Tolstoy write Anna Karenina?", "Who wrote Anna Karenina?", "Leo Tolstoy wrote Anna Karenina.", "Yes"),
        ("Does a week have seven days?", "How many days does a week have?", "A week has 7 days.", "Yes"),
    ],
)
def test_yes_or_no_follows_from_the_answer_to_an_open_question(chat, question, opened, fact, verdict):
    reply = chat.ask(question, scored(fact))
    assert (chat.asked, reply.content, reply.grounds.confidence > 0.9) == ([opened], f"{verdict}. {fact}", True)


def test_a_guess_at_the_open_question_gives_no_verdict(chat):
    reply = chat.ask("Did Haydn compose Rusalka?", scored("Verdi composed Rusalka.", "Verdi", -1.5))
    assert reply.content == "I'm not sure, but I think Verdi composed Rusalka."


@pytest.mark.parametrize(
    "question", ["Is Leeds in Yorkshire?", "Is Sydney or Perth the capital of Australia?", "Did he write Emma?"]
)
def test_a_place_a_choice_and_a_pronoun_are_asked_as_they_stand(chat, question):
    chat.earlier("Who was Scott?", "Scott was a novelist.")
    chat.ask(question, scored("Yes."))
    assert chat.asked == [question]


def test_the_speed_counts_the_time_for_which_a_sentence_was_held(chat, monkeypatch):
    clock, stream = [1.0], chat.backend.stream

    def at_ten_a_second(request, cancel):
        for chunk in stream(request, cancel):
            clock[0] += 0.1 * isinstance(chunk, str)
            yield chunk

    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    monkeypatch.setattr(chat.backend, "stream", at_ten_a_second)
    reply = chat.ask(MILE, scored("It was Coe of Sheffield. He ran.", "Coe Sheffield", -1.5))
    assert reply.stats.tokens_per_s == pytest.approx(10)


@pytest.mark.parametrize(
    "question",
    [
        "wars in which country sent thousands of refugees fleeing to hungary",
        "a category of therapy that uses the internet to provide support and treatment is known as",
    ],
)
def test_a_question_with_its_gap_elsewhere_is_weighed(chat, question):
    assert chat.ask(question, scored("It is Ann Lee.", "Ann Lee", -1.5)).content.startswith("I'm not sure")


def test_a_doubt_on_a_general_sentence_loses_none_of_the_answer(chat):
    text = "It has its roots in ancient games. Traders then spread it."
    reply = chat.ask("Where does chess come from?", scored(text, "roots ancient games", -6))
    assert (reply.content, "doubt" in moves(reply)) == (f"I'm not sure, but I think i{text[1:]}", True)


@pytest.mark.parametrize(
    "turn",
    [
        *("How i can see which version of Windows i have?", "How long would it take to drive to the Moon?"),
        *("What is the probability of two sixes?", "Give the next term\n\n2, 6, 18", "Is shouting rude?"),
    ],
)
def test_a_method_a_supposition_and_common_sense_get_no_hedge(chat, turn):
    assert chat.ask(turn, scored("It takes a while. Then more.", "takes while", -6)).content.startswith("It takes a")
