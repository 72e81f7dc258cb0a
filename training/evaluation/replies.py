"""Measure one maxim against people's ratings of replies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from chatbot.errors import GriceError
from chatbot.transcripts.transcript import MalformedError, read_role
from pragmatics import Maxim, Role, Utterance
from pragmatics.maxims.exchange import Exchange
from training.data.rows import Row
from training.evaluation.trial import Outcome, Trial, group_of
from training.metrics.figures import Figure
from training.metrics.measures import Auroc, Spearman

CANNOT_TELL = 0.5  # where a null score is ranked
Baseline = Callable[[Row], float]


def conversation_of(row: Row) -> list[Utterance]:
    """A row's `messages`, or its `text` as the user's only turn."""
    if "messages" not in row.fields:
        return [Utterance(Role.USER, row.text("text", "question", "prompt"))]
    try:
        return [Utterance(read_role(one.find("role")), one.text("content")) for one in row.rows("messages")]
    except MalformedError as error:
        raise row.fault(str(error)) from error


def last_turn(row: Row) -> str:
    return "".join(one.content for one in conversation_of(row)[-1:])


def evidence_of(row: Row) -> str:
    return row.text("evidence") if "evidence" in row.fields else ""


def length(row: Row) -> float:
    return len(row.text("response").split())


def _rating(row: Row, name: str) -> float | None:
    ratings = row.fields.get("ratings")
    value = (Row.of(ratings, row.place) if ratings else row).find(name)
    try:
        return None if value is None else float(value)
    except (TypeError, ValueError) as error:
        raise row.fault(f"its {name} is not a number") from error


def measure_maxim(
    trial: Trial, judge: Callable[[Exchange], Maxim], ratings: Mapping[str, int], baselines: Mapping[str, Baseline]
) -> Outcome:
    """`ratings` names those that bear on the maxim, with 1 where more is better and -1 where it is worse.

    Each that the rows have gives a figure: AUROC for a rating of 0 or 1, and otherwise Spearman's correlation.
    """
    rows = trial.rows()
    wanted = {trial.label: ratings.get(trial.label, 1)} if trial.label else ratings
    present = {name: sign for name, sign in wanted.items() if any(_rating(row, name) is not None for row in rows)}
    if not present:
        raise GriceError(f"{trial.data} has none of the ratings {', '.join(wanted)}. Name its own with --label.")
    rows = trial.sample([row for row in rows if any(_rating(row, name) is not None for name in present)])
    dialogues = [[*conversation_of(row), Utterance(Role.ASSISTANT, row.text("response"))] for row in rows]
    records: list[dict[str, Any]] = []
    for row, said in zip(trial.each(rows), dialogues, strict=True):
        maxim = trial.pipeline.score(said, evidence_of(row), judge)
        rated = {name: _rating(row, name) for name in present}
        others = {name: baseline(row) for name, baseline in baselines.items()}
        records.append(
            {
                "group": group_of(row),
                "response": said[-1].content,
                **asdict(maxim),
                "ratings": rated,
                "baselines": others,
            }
        )
    return Outcome(
        records, [_figure(records, name, sign, not place) for place, (name, sign) in enumerate(present.items())]
    )


def _figure(records: Sequence[Mapping[str, Any]], name: str, sign: int, first: bool) -> Figure:
    rated = [record for record in records if record["ratings"][name] is not None]
    values = [record["ratings"][name] for record in rated]
    metric = Auroc() if set(values) <= {0, 1} else Spearman()
    scores = [CANNOT_TELL if record["score"] is None else record["score"] for record in rated]
    baselines = {key: [record["baselines"][key] for record in rated] for key in records[0]["baselines"]}
    if "longer is better" in baselines:
        baselines["shorter is better"] = [-value for value in baselines["longer is better"]]
    references = [value if sign > 0 else 1 - value for value in values]
    groups = [record["group"] for record in rated]
    return Figure(metric.key if first else f"{metric.key}_{name}", metric, scores, references, baselines, groups)
