"""A turn as the moves see it: its text, its labels and its fit in the context, each worked out on demand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from chatbot.backends.annotator import Annotator
from chatbot.backends.engines import Engines
from chatbot.backends.protocol import Backend, is_trusted
from chatbot.backends.schemas import Schema
from chatbot.backends.window import Window, as_said, as_seen, choose_window
from chatbot.errors import GriceError, MessageTooLongError
from chatbot.messages import Attachment, Message, Persona, ReplyNotes, Source, ToolCall, utterance_of
from chatbot.policy.offer import Offer
from chatbot.policy.phrases import mentions
from chatbot.policy.reminders import bearing_on, reminded
from chatbot.policy.steps import Generate
from chatbot.settings import Settings
from pragmatics import Intent, Role, Utterance
from pragmatics.annotate.turns import Glance
from pragmatics.dialogue import LOOK_BACK

SURE = 0.7  # the least probability of a label on which a move is made
SURE_OF_NEED = 0.75  # higher, since the model is then not asked at all
NEED_CHARACTERS = 250  # the classifier of needs learnt from short turns
ENDS = 500  # characters read at each end of a long message. What is wanted of a pasted text is said before or after it.
# Passages may take this long to read, but are never fewer characters than LEAST_ROOM.
READING_S, LEAST_ROOM = 15, 900
PROSE_CHARACTERS = 4  # in a token
CHARACTERS_A_TOKEN = 1.2  # of the context, which leaves most of it for the chat and the reply
ASKS_FACT = re.compile(
    r"(?i)(?:who|when|where|what year) (?!(?:\w+ )?(?:should|shall|can|could|would|to|we|my|our)\b)"
    r"(?!(?:is|are|was|were|am|do|did|have) (?:i|you)\b|i |you )(?:\S+ ){1,20}\S+$"
)
OF_THE_USER = re.compile(r"(?i)\b(?:should|can|do|could|am) (?:i|we)\b|\b(?:best|good|recommend)\b|[,.] ")
OF_THE_ASSISTANT = re.compile(
    r"(?i)^\W*(?:\w+ ){0,3}(?:(?:are|were) you|(?:made|built|created|trained) you|(?:is|are|['’]?s) your"
    r"|(?:did|have) you"
    r"|do you (?:think|like|love|feel|want|remember|believe|prefer|work|have(?! to))"
    r"|(?:did|have) (?:i|we)|(?:is|was|['’]?s) my)\b"
)


@dataclass(frozen=True)
class TurnReading:
    """`history` is as the model is to see it, and `files` are all that have been attached on this branch."""

    history: tuple[Message, ...]
    question: Message
    files: tuple[Attachment, ...]
    now: datetime
    persona: Persona
    settings: Settings
    backend: Backend  # for counting tokens
    _annotator: Annotator
    tools: frozenset[str] = frozenset()
    memories: tuple[Source, ...] = ()
    offer: Offer = Offer()  # noqa: RUF009
    schema: Schema | None = None
    is_whole: bool = False

    @property
    def text(self) -> str:
        return self.question.content.strip()

    @property
    def as_usual(self) -> Generate:
        return Generate(self.question.full_text)

    def window(
        self,
        question: str,
        history: Sequence[Message] | None = None,
        prefill: str = "",
        results: tuple[ToolCall, ...] = (),
        listing: str = "",
    ) -> Window:
        asked = Message(Role.USER, question, notes=ReplyNotes(tool_calls=results))
        path, persona = [*(self.history if history is None else history), asked], reminded(self.persona, self.reminders)
        persona = replace(persona, prompt="\n\n".join(filter(None, [persona.prompt, listing])))
        return choose_window(self.backend, persona, path, self.settings.max_tokens, prefill, self.is_whole)

    def check_shareable(self, reply: Message) -> None:
        """Before a reply, or the prompt that made it, is put to the model again."""
        if reply.is_personal and not is_trusted(self.backend):
            raise GriceError(
                "This reply quotes your sources, which are not sent to an endpoint without share_knowledge."
            )

    @cached_property
    def reminders(self) -> list[Source]:
        """The memories that the model is shown."""
        return bearing_on(self.text, self.memories, self._annotator) if is_trusted(self.backend) else []

    @cached_property
    def is_factual(self) -> bool:
        """Whether it asks how the world is. The classifier is misled by titles, as in "who sings hey jude"."""
        is_of_code = mentions("code", self.text) and not (ASKS_FACT.match(self.text) or self.wants(Intent.FACT, sure=0))
        if self.has_paste or self.question.attachments or is_of_code:
            return False
        if mentions("pretending", self.instructions) or OF_THE_ASSISTANT.search(self.text):
            return False
        by_form = not self.question.intent and ASKS_FACT.match(self.text) and not OF_THE_USER.search(self.text)
        has_no_text = not self.history and self.asks and self.wants(Intent.SUMMARIZE, sure=0)  # to summarize
        return bool(by_form or has_no_text) or self.wants(Intent.FACT, Intent.EXPLAIN, sure=0)

    @property
    def fits(self) -> bool:
        """Whether the model can read all of the turn."""
        try:
            return bool(self.window(self.question.full_text))
        except MessageTooLongError:
            return False

    @cached_property
    def room(self) -> int:
        """For passages, in characters. A server has no measured rate, and is limited only by its context."""
        most, rate = int(self.backend.context_size * CHARACTERS_A_TOKEN), getattr(self.backend, "prompt_rate", None)
        if rate is None or sum(len(file.text) for file in self.files) <= LEAST_ROOM:
            return most
        return min(most, max(LEAST_ROOM, int(rate() * READING_S * PROSE_CHARACTERS)))

    @cached_property
    def said(self) -> list[Utterance]:
        said = [utterance_of(message) for message in (*self.history[-LOOK_BACK:], self.question)]
        *earlier, last = (replace(one, content=_ends(one.content)) for one in said)
        return [*earlier, replace(last, time=self.now)]

    @cached_property
    def glance(self) -> Glance | None:
        return self._annotator.glance(self.said)

    @property
    def sarcasm(self) -> float:
        """Its chance, which takes the larger encoder."""
        tone = self._annotator.analyze_last(self.said[-1:]).tone
        return tone.sarcasm if tone else 0.0

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        return self._annotator.similarity(text, others)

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
        chances = self._annotator.needs(self.text)
        return sum(chances[need] for need in needs) >= SURE_OF_NEED

    def depth(self, depth: str) -> float:
        return self.glance.reading.depth[depth] if self.glance else 0.0

    @property
    def last_reply(self) -> str:
        return self.history[-1].content if self.history and self.history[-1].role is Role.ASSISTANT else ""

    @property
    def instructions(self) -> str:
        system = [message.content for message in self.history if message.role is Role.SYSTEM]
        return "\n".join(filter(None, [self.persona.prompt, *system]))

    def about(self, text: str, history: Sequence[Message] | None = None) -> "TurnReading":
        """The same moment, had this been said instead."""
        question = Message(Role.USER, text, attachments=self.question.attachments if history is None else ())
        return replace(self, question=question, history=self.history if history is None else tuple(history))


def read_turn(
    messages: Sequence[Message], settings: Settings, persona: Persona, now: datetime, models: Engines
) -> TurnReading:
    *history, question = messages
    files = tuple(dict.fromkeys(file for message in messages for file in message.attachments))
    seen = as_seen(history, settings.plain, is_trusted(models.backend))
    return TurnReading(seen, as_said(question), files, now, persona, settings, models.backend, models.annotator)


def _ends(text: str) -> str:
    if len(text) <= 3 * ENDS:
        return text
    return f"{text[:ENDS].rsplit(' ', 1)[0]}\n\n{text[-ENDS:].split(' ', 1)[-1]}"
