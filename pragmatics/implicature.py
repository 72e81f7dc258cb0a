"""What a turn conveys without saying it: an answer to the question before, and the "not all" in "some"."""

from collections.abc import Sequence

from pragmatics.acts import Reading
from pragmatics.dialogue import Utterance
from pragmatics.form import is_polar
from pragmatics.models import Models, likeliest
from pragmatics.results import Answer, Implicature
from pragmatics.scalars import find_scalars
from pragmatics.sentences import passages, segment

NO_ANSWER = "other"


def read_implicature(
    models: Models, turn: Utterance, reading: Reading, earlier: Sequence[Utterance]
) -> Implicature | None:
    scalars = find_scalars(reading.spoken)
    question = _open_question(earlier[-1]) if earlier and earlier[-1].role is not turn.role else None
    if question and reading.spoken:
        # An answer, however indirect, comes at the start of its turn.
        opening = passages(" ".join(span.text for span in reading.spoken))[0]
        answer, confidence = likeliest(models.inference.label("answer", [(question, opening)])[0])
        if answer != NO_ANSWER:
            return Implicature(Answer(answer), confidence, question, scalars)
    return Implicature(scalars=scalars) if scalars else None


def _open_question(turn: Utterance) -> str | None:
    """The yes-or-no question with which a turn ends, but for one more sentence at most."""
    for part in reversed(segment(turn.content)[-2:]):
        if part.worded and is_polar(part.text):
            return part.text
        if part.text.endswith("?"):
            break
    return None
