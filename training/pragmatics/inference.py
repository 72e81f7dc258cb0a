"""Examples of indirect answers, and of sentences that conflict or do not."""

import itertools

from pragmatics.text.sentences import segment
from training.classifier.examples import Label
from training.evaluation.tasks.implicature import CIRCA_ANSWERS
from training.pragmatics.sources import Gathering, contents, labelled_table


def gather(data: Gathering) -> None:
    circa = [row for row in data.public_training("circa", "question") if row.find("label") in CIRCA_ANSWERS]
    for row in data.some(circa, 14_000):
        answer = data.as_typed(row.text("answer")) if data.chance.random() < 0.1 else row.text("answer")
        label = Label("answer", CIRCA_ANSWERS[row.text("label")])
        data.add_text(row.text("question"), (row.text("question"), answer), label)
    dolly = [contents(row.rows("messages")) for row in data.public("dolly", "all")]
    # A new request after a question is no answer to it.
    for (prompt, _), row in zip(
        data.some([one for one in dolly if len(one[0]) < 80], 250), data.some(circa, 250), strict=False
    ):
        data.add_text(row.text("question"), (row.text("question"), prompt), Label("answer", "other"))
    for row in labelled_table("answers"):
        pair = (row.text("question"), row.text("answer"))
        data.add_text(pair[0], pair, Label("answer", row.text("label")), copies=3)
    for row in labelled_table("consistency"):
        pair = (row.text("earlier"), row.text("later"))
        data.add_text(pair[0], pair, Label("consistency", row.text("label")), copies=3)
    # Neighbouring sentences of an answer that a person wrote, the more alike the better.
    neighbours = [
        (one.text, other.text)
        for _, answer in dolly
        for one, other in itertools.pairwise(segment(answer))
        if one.text != other.text and len(one.text + other.text) < 180
        if len(set(one.text.split()) & set(other.text.split())) >= 3
    ]
    for pair in data.some(neighbours, 600):
        data.add_text(pair, pair, Label("consistency", "compatible"))
