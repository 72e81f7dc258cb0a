import pytest
from hypothesis import given
from hypothesis import strategies as st

from pragmatics.text.prose import sentences, unwrapped
from pragmatics.text.sentences import segment


def split(text, **options):
    return [unwrapped(one.text) for one in sentences(text, **options)]


@pytest.mark.parametrize(
    "whole",
    [
        "The fare is 30 euros, incl. Friday's dinner.",
        "All prices are excl. VAT and delivery.",
        "It floods in autumn, esp. November.",
        "Capt. Rowe and Sgt. Imrie wrote to Rev. Okafor.",
        "The lift takes max. 8 people and costs est. $90,000.",
        "See vol. 2, pp. 14-16, and art. 5 of the rules.",
        "Lund et al. (2019) asked the dept. of health.",
        "We open Mon. to Fri. from 9 a.m. until noon.",
        "Das Zimmer kostet 80 Euro inkl. Frühstück.",
    ],
)
def test_no_sentence_ends_at_an_abbreviation(whole):
    text = f"{whole} Nothing else is new."
    assert split(text) == [one.text for one in segment(text)] == [whole, "Nothing else is new."]


@pytest.mark.parametrize(
    "whole",
    [
        "The flat has a sep. kitchen and a furn. attic.",
        "Bring the necess. Polish papers.",
        "Il vend des pommes, p.ex. des reinettes.",
        "Магазин закрыт, т.к. идёт ремонт.",
        "Wir öffnen am 3. Mai.",
    ],
)
def test_an_abbreviation_needs_no_list_in_a_document(whole):
    assert split(f"{whole} Nothing else is new.") == [whole, "Nothing else is new."]


@pytest.mark.parametrize(
    "parts",
    [
        ["Boil it for 5 min.", "Serve it hot."],
        ["We sell pens, ink, etc.", "Prices vary."],
        ["She moved to Fresno, CA.", "Rents are lower."],
        ["I asked Max.", "He said no.", "Nobody minded."],
        ["Great phone.", "battery is bad."],
        ["We ate tofu.", "Mira paid."],
        ["Open the app.", "Settings are on the left."],
        ["Er kam mit dem Rad.", "Peter lief."],
    ],
)
def test_a_short_word_may_end_a_sentence(parts):
    assert split(" ".join(parts)) == parts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was busy.\nTickets sold:\n518", ["It was busy.", "Tickets sold: 518"]),
        ("Takings:\n\n€1,204.50\n\nThanks to all.", ["Takings:  €1,204.50", "Thanks to all."]),
        ("The herd grew to\n96\nand then shrank.", ["The herd grew to 96 and then shrank."]),
        ("How many came? 31. We were glad.", ["How many came? 31.", "We were glad."]),
        ("It was a good year.\n\n73\nnew members joined.", ["It was a good year.", "73 new members joined."]),
        ("The chapter ends.\n\n12\n\nAnother begins.", ["The chapter ends.", "Another begins."]),
        ("| Pears | 12 |\n| Plums | 7 |", ["Pears", "Plums"]),
    ],
)
def test_a_lone_number_stays_with_its_sentence(text, expected):
    assert split(text) == expected


def test_a_number_can_be_left_on_its_line():
    assert split("Tickets sold:\n518", join_numbers=False) == ["Tickets sold:"]


@given(st.text("aB1 .:?\n-|", max_size=120))
def test_joining_numbers_loses_no_letter_and_keeps_the_order(text):
    found = sentences(text)
    assert all(text[one.start : one.end] == one.text for one in found)
    assert [one.start for one in found] == sorted(one.start for one in found)
    letters = [
        [c for one in some for c in one.text if c.isalpha()] for some in (found, sentences(text, join_numbers=False))
    ]
    assert letters[0] == letters[1]
