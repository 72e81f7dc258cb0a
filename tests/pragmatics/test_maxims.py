"""How replies are scored, with the shipped weights."""

import pytest

from pragmatics import Role, Utterance

CAPITAL = "What is the capital of Australia?"
DETAIL = "Explain in detail how bread rises."
BREAD = (
    "Yeast feeds on the sugars in flour and gives off carbon dioxide. Kneading links two proteins into gluten, "
    "a stretchy net that traps the gas in thousands of small bubbles. As those swell, the dough doubles in size.\n\n"
    "Warmth speeds this up, while salt slows it and keeps the crumb even. A second rise after shaping lets the "
    "dough recover the air that handling pressed out.\n\n"
    "In the oven the gas expands once more and water turns to steam, so the loaf springs up. At about 60 degrees "
    "the yeast dies. Then the starch sets, and the crust browns and holds the shape."
)
NOTES = "The meeting is on Tuesday in room 12. Priya will bring the budget. The launch has been moved to June."


def marked(turn, name):
    """Each finding's text, with its reason."""
    return {turn.content[one.start : one.end]: one.reason for one in getattr(turn.maxims, name).findings}


@pytest.mark.parametrize("exchange", [(CAPITAL, "Canberra."), (DETAIL, BREAD)])
def test_a_reply_of_the_size_asked_for_has_no_faults(read, exchange):
    maxims = read(*exchange).maxims
    assert not [finding for _, maxim in maxims.items() for finding in maxim.findings]
    assert min(maxims.quantity.score, maxims.manner.score) > 0.8


@pytest.mark.parametrize(
    ("question", "reply", "reason"),
    [
        (DETAIL, "Yeast.", "Only 1 word"),
        ("What makes bread rise? One sentence only.", BREAD, "this has 8 sentences"),
        ("Name three fruits.", "1. Pear\n2. Plum", "this has 2 items"),
        ("Who wrote Emma, and how tall is Everest?", "Jane Austen wrote Emma.", "how tall is Everest"),
        (CAPITAL, "It is Canberra. It lies inland. It is Canberra.", "repeats"),
        (CAPITAL, "What a great question! It is Canberra. I hope this helps, and feel free to ask more.", "Padding"),
    ],
)
def test_quantity_finds_too_little_and_too_much(read, question, reply, reason):
    quantity = read(question, reply).maxims.quantity
    assert any(reason in finding.reason for finding in quantity.findings)
    assert quantity.score < 0.7


def test_quality_is_unverified_with_nothing_to_check_against(read):
    quality = read(CAPITAL, "The capital of Australia is Sydney.").maxims.quality
    assert (quality.score, quality.note) == (None, "unverified")


@pytest.mark.parametrize("filler", ["", "Sales in the north were flat. Nobody asked for more chairs. " * 400])
def test_quality_marks_the_sentence_that_the_evidence_lacks(read, filler):
    question, true, false = "What do the notes say?", "The meeting is on Tuesday.", "The launch is in March."
    assert read(question, true, evidence=filler + NOTES).maxims.quality.score > 0.6
    turn = read(question, f"{true} {false}", evidence=filler + NOTES)
    assert list(marked(turn, "quality")) == [false]
    assert turn.maxims.quality.score < 0.4


POOL = "The pool opens at 7 am and closes at 8 pm. It is shut on Sundays. A swim costs $6. Children under 5 go free."


@pytest.mark.parametrize(
    ("question", "true", "false"),
    [
        ("When does it close?", "The pool closes at 8 pm.", "The pool closes at 7 am."),
        ("How much is a swim?", "$6.", "$5."),
        ("How much is a swim?", "A swim costs $6.", "I'm not sure about lockers, but a swim costs $9."),
        ("Which day is it shut?", "Sunday.", "Friday."),
    ],
)
def test_quality_is_not_fooled_by_the_evidences_own_words(read, question, true, false):
    good, bad = (read(question, reply, evidence=POOL).maxims.quality for reply in (true, false))
    assert (good.findings, len(bad.findings)) == ((), 1)
    assert good.score > 0.8 > 0.35 > bad.score


@pytest.mark.parametrize("opening", ["Absolutely! It", "Unfortunately, it", "I am not sure but I think it"])
def test_quality_checks_the_claim_and_not_the_attitude_to_it(read, opening):
    days = ("Sundays", "Fridays")
    good, bad = (read("Is the pool ever shut?", f"{opening} is shut on {day}.", evidence=POOL) for day in days)
    assert (good.maxims.quality.findings, len(bad.maxims.quality.findings)) == ((), 1)


@pytest.mark.parametrize(
    ("question", "reply", "evidence"),
    [
        ("How much for three swims?", "Three swims cost $18.", POOL),
        ("Is there a sauna?", "The text does not contain any information about a sauna.", POOL),
        ("What is 6 times 7?", "6 × 7 = 42, and bats lay eggs in winter.", ""),
        ("Which chapters are short?", "Chapter 1 is short. Chapter 4 is short.", ""),
    ],
)
def test_quality_neither_passes_nor_faults_what_it_cannot_check(read, question, reply, evidence):
    assert read(question, reply, evidence=evidence).maxims.quality.note == "unverified"


def test_a_follow_up_is_answered_as_briefly_as_its_first_question(read):
    quantity = read(CAPITAL, "Canberra.", "And Peru?", "Lima.").maxims.quantity
    assert (quantity.findings, quantity.score > 0.9) == ((), True)


@pytest.mark.parametrize(
    ("turns", "reason"),
    [
        (["What is 12 times 12?", "12 × 12 = 154."], "12 × 12 is 144"),
        (["What is 17 times 23?", "It is 381, since 17 × 20 = 340 and 17 × 3 = 51."], "17 times 23 is 391"),
        (["How long is the walk?", "The walk takes 2 hours. The walk takes 5 hours."], "same reply"),
        (["My dog is a poodle.", "Lovely!", "What breed is my dog?", "Your dog is a beagle."], "what the user said"),
        (["When did it open?", "The bridge opened in 1932.", "When?", "The bridge opened in 1961."], "earlier reply"),
        (["Is the museum free?", "The museum is free to enter. Entry to the museum costs 20 euros."], "same reply"),
    ],
)
def test_quality_finds_wrong_sums_and_contradictions(read, turns, reason):
    turn = read(*turns)
    assert any(reason in found for found in marked(turn, "quality").values())
    assert turn.maxims.quality.score < 0.4


@pytest.mark.parametrize(
    ("turn", "better", "worse"),
    [
        ("I have been promoted", "Congratulations!", "why did they promote you?"),
        ("Shall we go for a walk?", "It's raining.", "A walk is a way of going on foot."),
        ("How do I boil an egg?", "Simmer it for seven minutes, then cool it.", "How do I boil an egg?"),
        ("is the pool open on sunday", "The pool is open on Sundays.", "is the pool open on sunday"),
        (CAPITAL, "Canberra.", "Bananas are rich in potassium."),
    ],
)
def test_relation_prefers_a_response_to_shared_words(read, turn, better, worse):
    good, bad = (read(turn, reply).maxims.relation for reply in (better, worse))
    assert good.score > 0.5 > bad.score


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Boil the water. Then lower the egg into the", "cut off"),
        ("- boil the water\n- lower the egg into the", "cut off"),
        ("Run this:\n\n```python\nboil(egg,", "cut off"),
        ("Second, add the egg. First, boil the water.", "Out of order"),
        ("Effectuate the ovum's immersion in an aqueous medium undergoing vigorous ebullition.", "Obscure"),
        ("You sort of do the thing with it for a while, or the other thing, somehow.", "Vague"),
    ],
)
def test_manner_finds_what_is_hard_to_follow(read, reply, reason):
    turn = read("How do I boil an egg?", reply)
    assert any(reason in found for found in marked(turn, "manner").values())
    assert turn.maxims.manner.score < 0.6


@pytest.mark.parametrize(
    "reply",
    [
        "```python\nxs = [x**2 for x in range(9)]\n```",
        "You need:\n\n- two eggs\n- a pan\n- butter for the toast",
    ],
)
def test_code_and_lists_are_not_faults_of_manner(read, reply):
    manner = read("Show me what I need.", reply).maxims.manner
    assert (manner.findings, manner.score > 0.9) == ((), True)


def test_an_empty_reply_does_not_cooperate(read):
    assert read(CAPITAL, " ").cooperation == 0


def test_a_word_in_common_does_not_hold_a_later_subject_to_an_old_file(analyzer):
    def quality(question, reply):
        earlier = [Utterance(Role.USER, "Where is the meeting?", NOTES), Utterance(Role.ASSISTANT, "In room 12.")]
        turns = [*earlier, Utterance(Role.USER, question), Utterance(Role.ASSISTANT, reply)]
        return analyzer.analyze_last(turns).maxims.quality

    assert quality("Which flowers bloom in June?", "Roses and peonies bloom in June.").score is None
    assert quality("Who brings the budget?", "Marco will bring the budget.").findings


def test_a_question_about_a_paste_is_not_about_the_last_reply(read):
    error = 'Traceback (most recent call last):\n  File "a.py", line 7\nTypeError: can only concatenate str to str'
    assert read("What is 6 times 145?", "It is 870.", f"Why do I get this?\n\n{error}").intent == "explain"


@pytest.mark.parametrize(
    "turns",
    [
        ("We got married in June.", "Congratulations! That was quick"),
        ("I'm going to ask for a raise tomorrow.", "You should go for it!"),
        ("Who was the first person to win two Nobel Prizes?", "Marie Curie"),
        ("Give me a list of the best board games", "- Chess\n- Go\n- Catan\n- Azul"),
        ("Suppose I have 9 pears. I eat 4. How many pears do I have left?", "You have 5 pears left."),
        ("Write a loop in Pascal that counts twice", "k := k + 1\nwriteln(k)\nk := k + 1"),
    ],
)
def test_ordinary_replies_get_no_findings(read, turns):
    assert [finding.reason for _, maxim in read(*turns).maxims.items() for finding in maxim.findings] == []


def test_a_long_reply_that_stops_in_mid_sentence_is_cut_off(read):
    assert "cut off" in str(marked(read(DETAIL, BREAD.removesuffix(" the shape.")), "manner"))
