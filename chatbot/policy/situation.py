"""A turn with all that a move may consult."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from chatbot.backends.annotator import Annotator
from chatbot.backends.engines import Engines
from chatbot.errors import MessageTooLongError
from chatbot.messages import Attachment, Message, utterance_of
from chatbot.policy.gate import Rule
from chatbot.policy.phrases import prompt
from chatbot.policy.plan import ReplyPlan
from chatbot.policy.rules.counts import Brief
from chatbot.policy.speaker import Speaker
from pragmatics import Intent, Role, Utterance
from pragmatics.annotate.turns import Glance
from pragmatics.dialogue import LOOK_BACK

SURE = 0.7  # the least probability of a label on which a move is made
SURE_OF_NEED = 0.75  # higher, since the model is then not asked at all
NEED_CHARACTERS = 250  # the classifier of needs learnt from short turns
ENDS = 500  # characters read at each end of a long message. What is wanted of a pasted text is said before or after it.


@dataclass(frozen=True)
class Situation:
    """`history` is as the model is to see it, and `files` are all that have been attached on this branch."""

    history: tuple[Message, ...]
    question: Message
    files: tuple[Attachment, ...]
    now: datetime
    reader: Annotator
    speaker: Speaker
    engines: Engines

    @property
    def text(self) -> str:
        return self.question.content.strip()

    @property
    def as_usual(self) -> ReplyPlan:
        return ReplyPlan(self.question.full_text)

    @property
    def fits(self) -> bool:
        """Whether the model can read all of the turn."""
        try:
            return bool(self.speaker.window(self.history, self.question.full_text))
        except MessageTooLongError:
            return False

    @cached_property
    def said(self) -> list[Utterance]:
        said = [utterance_of(message) for message in (*self.history[-LOOK_BACK:], self.question)]
        return [*(replace(one, content=_ends(one.content)) for one in said[:-1]), self._turn(said[-1])]

    def _turn(self, said: Utterance) -> Utterance:
        return replace(said, content=_ends(said.content), time=self.now)

    @cached_property
    def glance(self) -> Glance | None:
        return self.reader.glance(self.said)

    @property
    def asks(self) -> list[str]:
        """The sentences that ask for something."""
        return [span.text for span in self.glance.reading.asks] if self.glance else []

    @property
    def spoken(self) -> list[str]:
        """The user's own sentences, without what they pasted."""
        return [span.text for span in self.glance.reading.spoken] if self.glance else []

    @property
    def has_paste(self) -> bool:
        """Also true of a turn that could not be read."""
        if self.glance is None or self.said[-1].content != self.question.content:
            return True
        return self.spoken != [sentence.text for sentence in self.glance.reading.sentences]

    def wants(self, *intents: Intent, sure: float = SURE) -> bool:
        """A label that the user corrected is sure."""
        if self.question.intent:
            return self.question.intent in intents
        reading = self.glance.reading if self.glance else None
        return reading is not None and reading.intent in intents and reading.intent_confidence >= sure

    def needs(self, *needs: str) -> bool:
        """Whether an answer needs the "clock", or what is "live", "private", "future" or "missing"."""
        if len(self.text) > NEED_CHARACTERS or self.has_paste:
            return False
        chances = self.reader.needs(self.text)
        return sum(chances[need] for need in needs) >= SURE_OF_NEED

    def depth(self, depth: str) -> float:
        return self.glance.reading.depth[depth] if self.glance else 0.0

    @property
    def last_reply(self) -> str:
        return self.history[-1].content if self.history and self.history[-1].role is Role.ASSISTANT else ""

    @property
    def instructions(self) -> str:
        system = [message.content for message in self.history if message.role is Role.SYSTEM]
        return "\n".join(filter(None, [self.speaker.persona.prompt, *system]))

    def about(self, text: str, history: Sequence[Message] | None = None) -> "Situation":
        """The same moment, had this been said instead."""
        question = Message(Role.USER, text, attachments=self.question.attachments if history is None else ())
        return replace(self, question=question, history=self.history if history is None else tuple(history))

    def briefly(self, question: str, temperature: float = 0) -> str:
        """What the model would answer in a sentence."""
        return self.speaker.probe(self.history, brief_plan(question), temperature)


def brief_plan(question: str, rules: tuple[Rule, ...] = ()) -> ReplyPlan:
    return ReplyPlan(question, cue=prompt("brief_cue"), hint=prompt("brief_hint"), rules=(*rules, Brief()))


def _ends(text: str) -> str:
    if len(text) <= 3 * ENDS:
        return text
    return f"{text[:ENDS].rsplit(' ', 1)[0]}\n\n{text[-ENDS:].split(' ', 1)[-1]}"
