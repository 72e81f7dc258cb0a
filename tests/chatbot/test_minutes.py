import pytest

from tests.support.command import failure, records, run
from tests.support.documents import ARTICLE

MEETING = """Ines: Morning, everyone. Can you all hear me?
Karl: Loud and clear.
Ines: The first thing is the autumn fair. The hall has flooded twice this year, and the caretaker is worried.
Karl: The school gym is free that weekend, and it has far more parking.
Ines: Right, so we're going with the school gym.
Dara: I'll print the new posters by Thursday.
Ines: Karl, can you ring the caterers?
Karl: Sure, by next Monday.
Ines: Dara, could you also hire a band?
Dara: No, sorry, I can't this time.
Karl: Last year the raffle made about four hundred pounds, which was more than the cake stall.
Ines: Good. That is all from me, thanks for coming."""


def items(text, *options):
    (record,) = records("summarize", *options, stdin=text)
    return [
        (one["kind"], one["owner"], one["due"], [source["line"] for source in one["sources"]])
        for one in record["sentences"]
        if "kind" in one
    ]


def test_a_meeting_gives_its_decisions_and_who_does_what_by_when():
    assert items(MEETING) == [
        ("decision", None, None, [5]),
        ("action", "Dara", "by Thursday", [6]),
        ("action", "Karl", "by next Monday", [7, 8]),
    ]
    assert run("summarize", stdin=MEETING).stdout.startswith(
        "Decided:\n- “Right, so we're going with the school gym.” (Ines) [line 5]\n\nTo do:\n- Dara, by Thursday: "
    )


@pytest.mark.parametrize(
    ("turns", "owners"),
    [
        ("Ines: Can you send the floor plan to Karl?\nDara: Will do.", ["Dara"]),
        ("Ines: Could you update the price list, Karl?\nDara: Sounds good.", ["Karl"]),
        ("Ines: Noor will chase the insurers.\nDara: Okay.", ["Noor"]),
        ("Ines: Can someone order the tables?\nDara: The old ones were too small.", []),
        ("Ines: I'll book the van on Friday. Actually, scrap that.\nDara: Hm.", []),
    ],
)
def test_a_task_goes_to_the_one_who_is_to_do_it(turns, owners):
    opening = "\n".join(MEETING.splitlines()[:4])
    assert [owner for _, owner, _, _ in items(f"{opening}\n{turns}", "--method", "minutes")] == owners


def test_minutes_keep_to_a_stated_length_and_say_what_is_left_out():
    (record,) = records("summarize", "--words", 22, stdin=MEETING)
    assert (record["words"] <= 22, record["notes"]) == (True, ["Decisions and actions that did not fit: 2."])


def test_minutes_need_a_transcript():
    assert "speaker's name" in failure("summarize", "--method", "minutes", stdin=ARTICLE)
