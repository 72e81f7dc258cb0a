"""Turns on which a move once made the reply worse than the plain model's."""

import pytest

from chatbot import Attachment
from chatbot.messages import Persona
from tests.policy.conftest import moves

WHOLE = "It is so. There is more to say. And more still.\n\nThat is all of it."


@pytest.mark.parametrize(
    "turn",
    [
        "Is the following sentence correct? He go to work by bus.",
        "What is the running time of Prim and Kruskal",
        "Can you tell me about Ada Lovelace",
        "Who is Callisto",
        "What is the currency of each country in Asia?",
        "Which is heavier, a whale or an elephant?",
        "If I have 9 pears and eat two, how many are left?",
        "Hi, do you know Blender?",
        "Where does the word kiosk come from? What is the origin of this word?",
        "What is $5 + €3?",
        "What is $5 + $3 in euros?",
        "I already have three. What is 7 + 8?",
        "What is 3 + 4 = -x?",
        "Write two short notes.",
        "Write 20 jokes under ten words",
        "Name 2 rivers for each continent.",
        "Give me a table of tomorrow's tide times.",
        "The due date is 4th of May.",
        "How many wheels do four bicycles have?",
        "When were the Brontës born?",
        "How old is Rome compared to Athens?",
        "Is she have two cats correct English?",
        "hello i want to learn chess",
        "I can't get my toddler to sleep",
        "Why are cars getting heavier?",
        "$40 + $25 + 20%",
        "what's 10% off $30 times 2",
        "what is 12 divided by half of 6",
        "what is 60 divided by 10% of 30",
        "what is 16 to the power of 1/2",
        "what is the total for a 15% tip on a $60 bill",
        "average of 2 000 and 4 000",
        "what is 0x20 + 1",
        "$90 / $30",
    ],
)
def test_the_model_gives_its_whole_answer(chat, turn):
    reply = chat.ask(turn, WHOLE)
    assert (reply.content, moves(reply)) == (WHOLE, [])


@pytest.mark.parametrize("turn", ["I finally sold it, the old van is gone!", "He proposed!", "They offered it to me!"])
def test_news_is_not_asked_to_explain_its_pronouns(chat, turn):
    assert chat.ask(turn, "How wonderful!").content == "How wonderful!"


@pytest.mark.parametrize(
    ("system", "computes"),
    [
        ("Never translate product names.", True),
        ("You sell bikes. Don't paraphrase the warranty.", True),
        ("You can translate if asked.", True),
        ("You are a tutor who helps students proofread essays.", True),
        ("It is forbidden to translate product names.", True),
        ("Rewrite code only on request.", True),
        ("You are an editor. Your job is to proofread what I send.", False),
        ("Translate all that I type into French.", False),
        ("Do not answer, but rewrite my message.", False),
    ],
)
def test_only_an_order_to_rework_every_turn_turns_the_moves_off(chat, system, computes):
    chat.conversation.chat = type(chat.conversation.chat)(persona=Persona("own", system))
    assert ("391" in chat.ask("What is 17 * 23?", "Hm.").content) is computes


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many days from May 3rd to May 10th, 2019?", "7 days, from Friday, 3 May 2019 to Friday, 10 May 2019."),
        (
            "How many days from 30 December 2019 to 2 January?",
            "3 days, from Monday, 30 December 2019 to Thursday, 2 January 2020.",
        ),
        (
            "How many days between Christmas and 1 January 2021?",
            "7 days, from Friday, 25 December 2020 to Friday, 1 January 2021.",
        ),
        ("how many days from march 1 to today", "10 days, from Sunday, 1 March 2026 to today."),
        (
            "how many days between christmas 2024 and new year",
            "7 days, from Wednesday, 25 December 2024 to Wednesday, 1 January 2025.",
        ),
        ("how long until april 1 in weeks", "3 weeks, from today to Wednesday, 1 April 2026."),
        ("What is 12*12? What's 12 x 12?", "12 × 12 is 144."),
        ("What is 15% of 80 euros?", "15% of €80 is €12."),
    ],
)
def test_a_computed_answer_shows_how_the_question_was_read(chat, question, answer):
    assert chat.ask(question).content == answer


@pytest.mark.parametrize(
    "turn",
    [
        "We are in 1999. How many days until Christmas?",
        "How many working days until May 1?",
        "How many days until June 10? Don't count weekends.",
        "What time is it? I'm in Lima.",
        "My exam is the week after june 5. When is it?",
        "how many days between june 23 and june 9, 2021",
        "how many days since jan 1 until christmas",
        "what date is 2 weeks to christmas",
        "what day of the year is march 15",
    ],
)
def test_what_the_calendar_would_ignore_is_left_to_the_model(chat, turn):
    assert chat.ask(turn, " Hm.").content.endswith("Hm.")


@pytest.mark.parametrize(
    "text",
    [
        "If x > y, the loop ends at once.\n\nIf x < y, the loop ends at once.",
        "If x > y, the loop ends at once. If x < y, the loop ends at once.",
        "Dear Al,\n\nPlease bring the keys back by noon.\n\nDear Di,\n\nPlease bring the keys back by noon.",
    ],
)
def test_what_is_no_slip_is_not_dropped_as_a_repeat(chat, text):
    assert chat.ask("Write two short notes.", text).content == text


@pytest.mark.parametrize(
    ("script", "given"),
    [
        ([WHOLE, f"I am sorry. {WHOLE}"], "I have no other answer"),
        ([f"Let me try again. {WHOLE}", "Try 2."], "Try 2."),
        ([WHOLE, "Try 2."], "Try 2."),
        (["Try 1."], "Try 1."),
    ],
)
def test_a_reply_that_was_called_wrong_is_not_given_again(chat, script, given):
    chat.earlier("Explain how a siphon works.", WHOLE)
    assert chat.ask("no, that's wrong", *script).content.startswith(given)


SWAPS = [
    (
        "The owner paints the fence and the lodger cleans the gutters.",
        "Who paints the fence?",
        "the lodger paints the fence and the owner cleans the gutters.",
    ),
    (
        "Adults pay 12 euros and children pay 5 euros.",
        "How much do adults pay?",
        "adults pay 5 euros and children pay 12 euros.",
    ),
    ("The ferry sails from Oban to Mull.", "Where does the ferry sail?", "the ferry sails from Mull to Oban."),
    ("Rosa owes Tim 40 dollars.", "Who owes money?", "Tim owes Rosa 40 dollars."),
]


@pytest.mark.parametrize(("source", "question", "swapped"), SWAPS)
def test_a_swap_gives_way_to_the_files_own_sentence(chat, source, question, swapped):
    reply = chat.ask(question, f" {swapped}", attachments=(Attachment("n.txt", source),)).content
    assert source in reply
    assert swapped[1:] not in reply


def test_so_does_a_later_sentence_and_a_paraphrase_stands(chat):
    notes = (Attachment("n.txt", f"The hall opens at nine.\n{SWAPS[1][0]}"),)
    script = (" the hall is open from nine. Adults pay 5 euros. It", "")
    reply = chat.ask("Tell me about the hall in two sentences.", *script, attachments=notes)
    assert reply.content == f"The hall is open from nine. {SWAPS[1][0]}\n\nSource: n.txt, lines 1, 2"


def test_a_count_in_the_past_is_not_corrected_by_todays(chat):
    chat.ask("when did the league get 20 clubs", "In 1995.")
    assert chat.asked == ["when did the league get 20 clubs"]


GATES = (Attachment("n.txt", "The north gate opens at 9 and the south gate opens at 11.\nChildren pay $7 to get in."),)


@pytest.mark.parametrize("answer", [" it opens at 9.", " at 9.", " 9"])
def test_an_answer_that_does_not_name_its_subject_gives_way_to_the_file(chat, answer):
    reply = chat.ask("When does the south gate open?", answer, attachments=GATES)
    assert "the south gate opens at 11" in reply.content
    assert reply.stats.prompt_tokens


def test_an_answer_stands_though_the_model_adds_nothing_to_it(chat):
    reply = chat.ask("What do children pay?", " children pay $7.", "", attachments=GATES)
    assert reply.content == "Children pay $7.\n\nSource: n.txt, line 2"


def test_a_question_about_all_of_a_short_file_is_checked_too(chat):
    reply = chat.ask("What do all children pay?", " children pay $12 to get in.", "", attachments=GATES)
    assert reply.content.startswith("Children pay $7 to get in.")
