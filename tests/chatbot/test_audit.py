import io
import json
import multiprocessing
import pickle
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.audit.conversations import Audited, Skipped, audit_row
from chatbot.audit.tally import KEPT, Tally
from chatbot.audit.workers import AHEAD, audit_in_parallel
from chatbot.errors import GriceError
from chatbot.transcripts.reading import read_transcripts
from pragmatics import Analyzer, Role, Turn
from tests.support.scripted_audit import reply


@given(st.lists(st.none() | st.floats(0, 1)))
def test_a_null_enters_no_mean_histogram_or_ranking(scores):
    tally = Tally()
    for number, score in enumerate(scores):
        tally.add(Audited(number, [reply("x", score)]))
    told = [score for score in scores if score is not None]
    quantity, quality = tally.maxims["quantity"], tally.maxims["quality"]
    assert quantity.mean == (pytest.approx(statistics.fmean(told)) if told else None)
    assert (sum(quantity.histogram), quantity.untold) == (len(told), scores.count(None))
    assert (quality.mean, quality.untold) == (None, len(scores))
    assert [one.cooperation for one in tally.worst] == sorted(told)[:KEPT]


def test_it_does_not_grow_with_the_results():
    tally, sizes = Tally(), []
    for _ in range(2):
        for number in range(3 * KEPT):
            tally.add(Audited(1000 + number, [reply("x", 1 / (1 + number))]))
            tally.add(Skipped(number, "line 1", "it is bad"))
        sizes.append(len(pickle.dumps(tally)))
    assert sizes[1] < 1.05 * sizes[0]
    assert (len(tally.worst), len(tally.skipped), tally.skipped_count) == (KEPT, KEPT, 6 * KEPT)
    assert tally.worst[0].cooperation == 1 / (3 * KEPT)


def test_a_reply_keeps_all_that_was_asked_since_the_last():
    a, b, c = (Turn(Role.USER, text) for text in "abc")
    tally = Tally()
    tally.add(Audited("x", [reply("hi", 0.1), a, b, reply("one", 0.2), reply("two", 0.3), c, reply("three", 0.4)]))
    assert [(one.number, one.question) for one in tally.worst] == [(1, ""), (4, "a\n\nb"), (5, "a\n\nb"), (7, "c")]


def chats(count):
    lines = [json.dumps({"prompt": f"What is {n} plus 2?", "response": f"{n} + 2 = 5."}) for n in range(count)]
    return read_transcripts(io.BytesIO("\n".join([*lines, "{oops"]).encode()), "chats")


def test_workers_give_what_one_process_gives_in_the_same_order():
    rows, analyzer = chats(5), Analyzer()
    *ours, skipped = audit_in_parallel(rows, 2)
    *alone, same = (audit_row(number, row, analyzer) for number, row in enumerate(rows, 1))
    assert (skipped, [one.id for one in ours]) == (same, [1, 2, 3, 4, 5])
    scores = [[one.turns[1].cooperation for one in results] for results in (ours, alone)]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)


def test_workers_read_only_a_little_ahead_and_a_death_is_reported():
    others, rows = set(multiprocessing.active_children()), iter(chats(60))
    results = audit_in_parallel(rows, 1)
    next(results)
    assert rows.__length_hint__() >= 60 - AHEAD
    (worker,) = set(multiprocessing.active_children()) - others
    worker.kill()
    with pytest.raises(GriceError, match="stopped"):
        list(results)
