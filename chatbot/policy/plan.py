"""What is to be done about one turn."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from chatbot.messages import Move, MoveName
from chatbot.policy.gate import Rule


@dataclass(frozen=True)
class ReplyPlan:
    """The model is asked `question`, and carries on from the `cue` and then the `opening`. Only the cue is hidden.

    With no question, the opening is the whole reply. `hint` is added to the question instead of the cue, for a server
    that cannot carry on. `footnote` gives the note that goes under a finished reply.
    `parts` are questions that are each planned and answered in turn, instead of all this.
    """

    question: str | None
    opening: str = ""
    cue: str = ""
    hint: str = ""
    rules: tuple[Rule, ...] = ()
    footnote: Callable[[str], str] | None = None
    parts: tuple[str, ...] = ()
    moves: tuple[Move, ...] = ()
    asked: str = ""  # what the model was asked while the plan was made

    def answered(self, text: str) -> "ReplyPlan":
        return replace(self, question=None, opening=text, asked=self.question or "")


def made(name: MoveName, why: str) -> tuple[Move]:
    return (Move(name.value, why),)


def settled(reply: str, name: MoveName, why: str) -> ReplyPlan:
    return ReplyPlan(None, reply, moves=made(name, why))
