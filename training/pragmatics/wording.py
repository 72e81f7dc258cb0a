"""Examples of plain and faulty sentences, and of endings that are whole or cut."""

from pragmatics.text.sentences import Kind, segment
from training.classifier.examples import Label
from training.pragmatics.sources import Gathering, contents, labelled_table


def gather(data: Gathering) -> None:
    written = labelled_table("wording")
    for place, row in enumerate(written):
        # Neighbouring rows word the same content in several ways.
        data.add_text(place // 8, row.text("text"), Label("wording", row.text("label")), copies=2)
    answers = [contents(row.rows("messages"))[1] for row in data.public("dolly", "all")]
    parts = [part for answer in answers for part in segment(answer) if part.worded and len(part.text) < 220]
    # Nearly all that people write in answer is plain, and the model must learn how varied plain is.
    for part in data.some(parts, 2000):
        data.add_text(part.text, part.text, Label("wording", "plain"))
    plain = [row.text("text") for row in written if row.text("label") == "plain"]
    whole = [text for text in (*plain, *(part.text for part in data.some(parts, 2500))) if text.endswith(".")]
    for text in whole:
        if data.chance.random() < 0.6:
            data.add_text(text, text.rstrip("."), Label("ending", "whole"))
        if len(words := text.split()) > 4 and data.chance.random() < 0.6:
            data.add_text(text, " ".join(words[: data.chance.randrange(2, len(words) - 1)]), Label("ending", "cut"))
    unstopped = [part.text for part in parts if part.kind is Kind.ITEM and part.text[-1].isalnum()]
    for text in data.some(unstopped, 500):
        data.add_text(text, text, Label("ending", "whole"))
