"""How often a finding points at text that people marked as faulty, for each kind of finding."""

from collections.abc import Sequence
from typing import Any

from pragmatics import Role, Utterance
from pragmatics.text.sentences import segment
from training.data.rows import Row
from training.evaluation.replies import conversation_of, evidence_of, rating_of, reply_of
from training.evaluation.trial import Outcome, Trial, group_of
from training.metrics.figures import Figure
from training.metrics.measures import Mean


def _is_marked(row: Row, start: int, end: int) -> bool:
    try:
        return any(int(one.text("start")) < end and start < int(one.text("end")) for one in row.rows("spans"))
    except ValueError as error:
        raise row.fault("a span's start or end is not a number") from error


def run(trial: Trial) -> Outcome:
    """A finding of an omission is right if people found information missing, and is left out where none was asked."""
    records: list[dict[str, Any]] = []
    for row in trial.each(trial.sample(trial.rows())):
        said, reply, missing = conversation_of(row), reply_of(row), rating_of(row, "missing_info")
        turn = trial.pipeline.analyze([*said, Utterance(Role.ASSISTANT, reply)], len(said), evidence_of(row))
        marked = [_is_marked(row, one.start, one.end) for one in segment(reply)]
        for one in (finding for _, maxim in (turn.maxims.items() if turn.maxims else ()) for finding in maxim.findings):
            if not one.omission or missing is not None:
                records.append(
                    {"group": group_of(row), "kind": one.kind, "text": reply[one.start : one.end], "reason": one.reason}
                    | {"right": bool(missing) if one.omission else _is_marked(row, one.start, one.end)}
                    | {"by_chance": sum(marked) / max(1, len(marked))}
                )
    kinds = sorted({one["kind"] for one in records})
    figures = [_precision(f"precision_{kind}", [one for one in records if one["kind"] == kind]) for kind in kinds]
    return Outcome(records, [_precision("precision", records), *figures])


def _precision(name: str, records: Sequence[dict[str, Any]]) -> Figure:
    right, by_chance, groups = ([one[key] for one in records] for key in ("right", "by_chance", "group"))
    return Figure(name.replace(" ", "_"), Mean(), right, right, {"any sentence of those replies": by_chance}, groups)
