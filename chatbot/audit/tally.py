"""The figures of an audit. They take the same room however many conversations are added."""

import bisect
from collections import Counter
from dataclasses import dataclass, field, fields

from chatbot.audit.conversations import Audited, Skipped
from pragmatics import Maxims, Role, Turn

KEPT = 200  # the worst replies, and the first skipped rows
BINS = 10


@dataclass
class Scores:
    """A score that could not be told counts as `untold`, and enters neither the mean nor the histogram."""

    histogram: list[int] = field(default_factory=lambda: [0] * BINS)
    total: float = 0
    untold: int = 0
    with_findings: int = 0

    def add(self, score: float | None, has_findings: bool) -> None:
        self.with_findings += has_findings
        if score is None:
            self.untold += 1
        else:
            self.total += score
            self.histogram[min(int(score * BINS), BINS - 1)] += 1

    @property
    def told(self) -> int:
        return sum(self.histogram)

    @property
    def mean(self) -> float | None:
        return self.total / self.told if self.told else None


@dataclass(frozen=True)
class RankedReply:
    """`number` is its place among the conversation's turns, from 1."""

    cooperation: float
    conversation_id: str | int
    number: int
    question: str
    content: str
    maxims: Maxims


class Tally:
    """`failed` counts the replies whose cooperation is below `least`."""

    def __init__(self, least: float = 0) -> None:
        self.least, self.failed = least, 0
        self.conversations = 0
        self.turns: Counter[Role] = Counter()
        self.acts: dict[Role, Counter[str]] = {role: Counter() for role in Role}
        self.intents: Counter[str] = Counter()
        self.cooperation = Scores()
        self.maxims = {maxim.name: Scores() for maxim in fields(Maxims)}
        self.worst: list[RankedReply] = []
        self.skipped: list[Skipped] = []
        self.skipped_count = 0

    @property
    def replies(self) -> int:
        return self.turns[Role.ASSISTANT]

    def add(self, result: Audited | Skipped) -> None:
        if isinstance(result, Skipped):
            self.skipped_count += 1
            self.skipped += [result][: KEPT - len(self.skipped)]
            return
        self.conversations += 1
        asked: list[str] = []
        answered = False
        for number, turn in enumerate(result.turns, 1):
            self._count(turn)
            if turn.role is Role.USER:
                asked, answered = [turn.content] if answered else [*asked, turn.content], False
            elif turn.role is Role.ASSISTANT:
                answered = True
                if turn.maxims and turn.cooperation is not None:
                    question = "\n\n".join(asked)
                    self._rank(RankedReply(turn.cooperation, result.id, number, question, turn.content, turn.maxims))

    def _count(self, turn: Turn) -> None:
        self.turns[turn.role] += 1
        if turn.act:
            self.acts[turn.role][turn.act.value] += 1
        if turn.intent:
            self.intents[turn.intent.value] += 1
        if turn.maxims:
            for name, maxim in turn.maxims.items():
                self.maxims[name].add(maxim.score, bool(maxim.findings))
            self.cooperation.add(turn.cooperation, any(maxim.findings for _, maxim in turn.maxims.items()))

    def _rank(self, reply: RankedReply) -> None:
        self.failed += round(reply.cooperation, 4) < self.least  # as JSON gives it
        bisect.insort(self.worst, reply, key=lambda one: one.cooperation)
        del self.worst[KEPT:]
