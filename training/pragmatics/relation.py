"""Examples of replies that respond to their turn, and of ones that only seem to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pragmatics.maxims.relation import context_of
from pragmatics.models.shipped import Models
from pragmatics.text.sentences import passages
from training.pragmatics.sources import Gathering, contents, graded, labelled_blocks

SHORT = 220  # characters: longer texts teach no more, and cost more


@dataclass(frozen=True)
class Reply:
    context: Sequence[str]
    text: str
    relevance: float

    @property
    def before_and_turn(self) -> tuple[str, str]:
        return "".join(self.context[-2:-1]), self.context[-1]


def written_replies() -> Iterator[Reply]:
    for block in labelled_blocks("relation"):
        context = [line[2:] for line in block if line[0] in "UA"]
        yield from (Reply(context, line[2:], line[0] == "+") for line in block if line[0] in "+-")


def rated_replies(data: Gathering) -> Iterator[Reply]:
    for row in data.public_training("conture", "context_id"):
        yield Reply(contents(row.rows("messages")), row.text("response"), row.fields["ratings"]["overall"] / 2)


def gather(data: Gathering) -> None:
    def add(reply: Reply) -> None:
        pair = (context_of(*reply.before_and_turn), passages(reply.text, SHORT)[0])
        pair = (pair[0].lower(), pair[1].lower()) if data.chance.random() < 0.2 else pair
        data.add_text(reply.context[-1], pair, graded("relation", "irrelevant", "relevant", reply.relevance))

    for reply in written_replies():
        add(reply)
        add(reply)
    for reply in rated_replies(data):
        add(reply)
    dolly = [contents(row.rows("messages")) for row in data.public("dolly", "all")]
    circa = [[row.text("question"), row.text("answer")] for row in data.public_training("circa", "question")]
    tasks = [contents(row.rows("messages")) for row in data.some(data.public("sgd"), 250)]
    # Topical-Chat is left out, since a test set is drawn from it.
    talk = [
        [*contents(row.rows("messages")), row.text("response")]
        for row in data.public("faithdial-audit", "all")
        if row.text("system") == "human"
        and row.text("corpus") != "topicalchat"
        and row.text("label") != "uncooperative"
    ]
    models = Models()
    for dialogues in (
        data.some([one for one in dolly if len(one[0]) < SHORT], 900),
        data.some(circa, 600),
        [one for one in talk if len(one) > 1],
    ):
        for reply in _with_look_alikes(data, models, dialogues):
            add(reply)
    for turns in (one for one in tasks if len(one) > 7):
        at = data.chance.randrange(1, len(turns) - 5, 2)
        add(Reply(turns[:at], turns[at], 1))
        add(Reply(turns[:at], turns[at + 4], 0))


def _with_look_alikes(data: Gathering, models: Models, dialogues: Sequence[Sequence[str]]) -> Iterator[Reply]:
    """Each real reply, and a wrong one: the reply to a turn on a nearby subject, or the turn's own words."""
    turns = [dialogue[-2][:SHORT] for dialogue in dialogues]
    cosines = models.cosines(turns, turns)
    # Above this the turn is much the same, and its reply might do.
    nearest = np.where(cosines > 0.55, -1, cosines).argmax(1).tolist()
    for (*context, text), other in zip(dialogues, nearest, strict=True):
        yield Reply(context, text, 1)
        yield Reply(context, context[-1] if data.chance.random() < 0.08 else dialogues[other][-1], 0)
