"""What a turn conveys without saying it: an answer to the question before, and the "not all" in "some"."""

from collections.abc import Sequence

from pragmatics.annotate.acts import Reading
from pragmatics.annotate.form import open_question
from pragmatics.annotate.scalars import find_scalars
from pragmatics.dialogue import Utterance
from pragmatics.models.labels import likeliest
from pragmatics.models.shipped import Models
from pragmatics.results import Answer, Implicature
from pragmatics.text.sentences import passages

NO_ANSWER = "other"


def read_implicature(
    models: Models, turn: Utterance, reading: Reading, earlier: Sequence[Utterance]
) -> Implicature | None:
    scalars = find_scalars(reading.spoken)
    question = open_question(earlier[-1].content) if earlier and earlier[-1].role is not turn.role else None
    if question and reading.spoken:
        # An answer, however indirect, comes at the start of its turn.
        opening = passages(" ".join(span.text for span in reading.spoken))[0]
        answer, confidence = likeliest(models.inference.label("answer", [(question, opening)])[0])
        if answer != NO_ANSWER:
            return Implicature(Answer(answer), confidence, question, scalars)
    return Implicature(scalars=scalars) if scalars else None
