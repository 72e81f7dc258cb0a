"""People's verdicts on replies, and some that are model-labelled, from the parts of each set that are not tested on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pragmatics import Role, Utterance
from training.data.rows import split_of
from training.evaluation.replies import conversation_of, reply_of
from training.evaluation.tasks.helpfulness import FINE_FROM, lead_of_a
from training.evaluation.trial import Trial, group_of
from training.pragmatics.relation import written_replies
from training.pragmatics.sources import Gathering, held_out

MAXIMS = ("quantity", "relation", "manner")
KEPT = dict.fromkeys(MAXIMS, 1.0)


@dataclass(frozen=True)
class Rated:
    """`fine` gives, for some scorers, the share of people who found it so. With a `rival`, who preferred it to that."""

    said: Sequence[Utterance]
    reply: str
    fine: Mapping[str, float]
    weight: float = 1
    rival: str | None = None


def rated_replies(data: Gathering) -> Iterator[Rated]:
    """A reply with the best rating is taken to keep every maxim. The weights were chosen by cross-validation."""
    for row in data.untested("helpsteer2"):
        said, ratings = conversation_of(row), row.fields["ratings"]
        yield Rated(said, reply_of(row), {"cooperation": ratings["helpfulness"] >= FINE_FROM}, 2)
        kept = KEPT if ratings["helpfulness"] > FINE_FROM else {}
        yield Rated(said, reply_of(row), kept | {"manner": ratings["coherence"] >= FINE_FROM}, 0.5)
    volunteered = [row for row in data.public("oasst1-labels") if "quality" in row.fields["ratings"]]
    for row in volunteered:
        said, quality = conversation_of(row), row.fields["ratings"]["quality"]
        yield Rated(said, reply_of(row), {"cooperation": quality >= 0.5} | (KEPT if quality > 0.8 else {}), 0.5)
    for row, other in zip(data.some(volunteered, 120), data.some(volunteered, 120), strict=True):
        if group_of(row) != group_of(other):
            yield Rated(conversation_of(row), reply_of(other), {"relation": 0, "cooperation": 0}, 0.5)
    for row in data.untested("instruct-judgements"):
        said, replies = conversation_of(row), [row.text("reply_a"), row.text("reply_b")]
        for reply, is_fine in zip(replies, row.fields.get("acceptable") or (), strict=False):
            yield Rated(said, reply, {"cooperation": is_fine} | (KEPT if is_fine else {}), 0.2)
        if lead := lead_of_a(row):
            yield Rated(said, replies[0], {"cooperation": lead > 0}, 1, replies[1])
    yield from _on_one_maxim(data)


def _on_one_maxim(data: Gathering) -> Iterator[Rated]:
    """Of the replies that the relation adapter learnt from, none is used here."""
    for row in data.public("conture", "all"):
        if split_of(row.fields["context_id"]) != "train":
            yield Rated(conversation_of(row), reply_of(row), {"relation": min(1, row.fields["ratings"]["overall"])}, 4)
    indirect = [row for row in data.public("circa", "all") if split_of(row.fields["question"]) == "validation"]
    for row in data.some(indirect, 300):
        yield Rated([Utterance(Role.USER, row.text("question"))], row.text("answer"), {"relation": 1})
    for one in written_replies():
        if held_out(one.context[-1]):
            roles = [Role.ASSISTANT, Role.USER] * len(one.context)
            said = list(map(Utterance, roles[-len(one.context) :], one.context))
            yield Rated(said, one.text, {"relation": one.relevance}, 0.5)
    for row in Trial("maxim-pairs", "validation").rows():
        better, broken = Rated(conversation_of(row), row.text("better"), KEPT, 3), row.text("maxim")
        yield from (better, replace(better, fine={"cooperation": 1}, weight=0.5))
        if broken in MAXIMS:
            yield replace(better, reply=row.text("worse"), fine={one: 1 for one in MAXIMS if one != broken}, weight=1)
            yield replace(better, reply=row.text("worse"), fine={broken: 0}, weight=6)
            yield replace(better, fine={"cooperation": 1}, weight=2, rival=row.text("worse"))
