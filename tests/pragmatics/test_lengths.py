import math

import pytest

from pragmatics.constraints.lengths import stated_lengths


def bounds(asked):
    return [(length.unit, length.least, length.most) for length in stated_lengths(asked)]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("explain tides in two sentences", [("sentence", 2, 2)]),
        ("Describe it in under 50 words.", [("word", 0, 50)]),
        ("write a 200-word story", [("word", 150, 250)]),
        ("at least 3 paragraphs please", [("paragraph", 3, math.inf)]),
        ("give me 3-5 tips", [("item", 3, 5)]),
        ("don't write more than 3 sentences", [("sentence", 0, 3)]),
        ("Explain it. Do not use more than 50 words.", [("word", 0, 50)]),
        ("It shouldn’t exceed 80 words", [("word", 0, 80)]),
        ("never go over 4 lines", [("line", 0, 4)]),
        ("a story of not less than 100 words", [("word", 100, math.inf)]),
        ("don't give me fewer than 5 tips", [("item", 5, math.inf)]),
        ("I want more than 3 sentences", [("sentence", 3, math.inf)]),
        ("Write a 1,500 word essay", [("word", 1125, 1875)]),
        ("at least 1,000 words", [("word", 1000, math.inf)]),
        ("name four rivers", [("item", 4, 4)]),
        ("answer in a word", [("word", 1, 1)]),
        ("give me five words that rhyme with cat", [("item", 5, 5)]),
        ("check these 3 sentences", []),
        ("how do I add a table in a word document", []),
        ("I ran 5 miles", []),
        ("How do I write a 500 word essay?", []),
        ("My report is over 900 words, help", []),
        ("use terse in a sentence", []),
        ("tell me how to swim in 3 steps", [("item", 3, 3)]),
    ],
)
def test_stated_lengths_are_found(asked, expected):
    assert bounds(asked) == expected


@pytest.mark.parametrize(
    ("asked", "reply", "count"),
    [
        ("list 3 fruits", "Here you go:\n\n1. Pear\n   - ripe\n2. Plum", 2),
        ("list 3 fruits", "Pears, plums and figs.", 3),
        ("in 3 bullet points", "It is all one sentence.", 0),
        ("in one sentence", "Here it is:\n\nDr. Lee won. She was glad.", 2),
        ("in 2 paragraphs", "One.\nStill one.\n\nTwo.", 2),
    ],
)
def test_replies_are_counted_in_the_stated_unit(asked, reply, count):
    (length,) = stated_lengths(asked)
    assert length.count(reply) == count
