"""The library's front door. It imports nothing slow until there is a turn to read."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pragmatics.dialogue import Role, Utterance, encodable
from pragmatics.results import Turn
from pragmatics.text.memo import some_memo

if TYPE_CHECKING:
    from pragmatics.pipeline import Pipeline

TURN_LIMIT = 200_000  # characters


class Analyzer:
    """Reads turns and scores replies. Make one and keep it, in one thread: loading its models takes seconds.

    A message is an `Utterance`, or a mapping with `role` and `content`. Replies are checked against `evidence`.
    A message that is not text, has an unknown role or is over the limit raises ValueError.
    """

    @cached_property
    def _pipeline(self) -> "Pipeline":
        from pragmatics.models.shipped import Models
        from pragmatics.pipeline import Pipeline

        return Pipeline(Models())

    @some_memo()
    def analyze(self, messages: Iterable[Utterance | Mapping[str, str]], evidence: str = "") -> list[Turn]:
        """A turn for each message. None depends on the messages after it."""
        said = [_checked(_utterance(message)) for message in messages]
        evidence = encodable(evidence)
        return [self._pipeline.analyze(said, place, evidence) for place in range(len(said))]

    def analyze_last(self, messages: Iterable[Utterance | Mapping[str, str]], evidence: str = "") -> Turn:
        """The last turn of `analyze`, without the cost of the others."""
        said = [_utterance(message) for message in messages]
        if not said:
            raise ValueError("there are no messages")
        for utterance in said[-2:]:
            _checked(utterance)
        return self._pipeline.analyze(said, len(said) - 1, encodable(evidence))


class Judge(Analyzer):
    """An analyzer that also lends its entailment models, for Grice's own use."""

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        return self._pipeline.models.infer(pairs)

    def support(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        return self._pipeline.models.support(pairs)


def _utterance(message: Utterance | Mapping[str, str]) -> Utterance:
    fields = vars(message) if isinstance(message, Utterance) else message
    if not isinstance(fields, Mapping):
        raise ValueError(f"a message is of type {type(message).__name__}, not a mapping with a role and content")
    role, content = str(fields.get("role")).strip().lower(), fields.get("content")
    if role not in set(Role):
        raise ValueError(f"a message's role is {role}, not user, assistant or system")
    if not isinstance(content, str):
        raise ValueError("a message has no text as its content")
    evidence, time = (message.evidence, message.time) if isinstance(message, Utterance) else ("", None)
    return Utterance(Role(role), encodable(content), encodable(evidence), time)


def _checked(utterance: Utterance) -> Utterance:
    if len(utterance.content) > TURN_LIMIT:
        raise ValueError(f"a message has {len(utterance.content):,} characters, and the limit is {TURN_LIMIT:,}")
    return utterance
