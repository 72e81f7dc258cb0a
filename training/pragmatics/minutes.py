"""Examples of sentences in a meeting that decide something, take on or give out a task, or do none of that."""

from pragmatics.text.sentences import segment
from training.classifier.examples import Label
from training.pragmatics.sources import Gathering, contents, labelled_table


def gather(data: Gathering) -> None:
    for row in labelled_table("minutes"):
        text, label = row.text("text"), Label("minutes", row.text("label"))
        data.add_text(text, text, label)
        data.add_text(text, data.as_typed(text), label)
    # Nearly all that is said in a meeting is none of these, and the model must learn how varied that is.
    answers = [contents(row.rows("messages"))[1] for row in data.some(data.public("dolly", "all"), 500)]
    remarks = [row.text("text") for row in data.some(data.public("goemotions"), 900)]
    for text in [*answers, *remarks]:
        for part in segment(text)[:1]:
            data.add_text(part.text, part.text, Label("minutes", "other"))
