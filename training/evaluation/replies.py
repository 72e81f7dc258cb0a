"""Measure one maxim against people's ratings of replies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from chatbot.errors import GriceError
from chatbot.transcripts.transcript import MalformedError, read_role
from pragmatics import Maxim, Role, Utterance
from pragmatics.maxims.exchange import Exchange
from training.data.rows import Row
from training.evaluation.trial import Outcome, Trial, group_of
from training.metrics.figures import Figure
from training.metrics.measures import Auroc, CalibrationError, Mean, Spearman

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


def reply_of(row: Row) -> str:
    return row.text("response", "reply")


def evidence_of(row: Row) -> str:
    return row.text("evidence") if "evidence" in row.fields else ""


def length(row: Row) -> float:
    return len(reply_of(row).split())


def rating_of(row: Row, name: str) -> float | None:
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
    present = {name: sign for name, sign in wanted.items() if any(rating_of(row, name) is not None for row in rows)}
    if not present:
        raise GriceError(f"{trial.data} has none of the ratings {', '.join(wanted)}. Name its own with --label.")
    rows = trial.sample([row for row in rows if any(rating_of(row, name) is not None for name in present)])
    dialogues = [[*conversation_of(row), Utterance(Role.ASSISTANT, reply_of(row))] for row in rows]
    records: list[dict[str, Any]] = []
    for row, said in zip(trial.each(rows), dialogues, strict=True):
        maxim = trial.pipeline.score(said, evidence_of(row), judge)
        rated = {name: rating_of(row, name) for name in present}
        others = {name: baseline(row) for name, baseline in baselines.items()}
        records.append(
            {
                "group": group_of(row),
                "part": row.find("task"),
                "response": said[-1].content,
                **asdict(maxim),
                "ratings": rated,
                "baselines": others,
            }
        )
    figures = [_figure(records, name, sign, not place) for place, (name, sign) in enumerate(present.items())]
    name, sign = next(iter(present.items()))
    if isinstance(figures[0].metric, Auroc):
        figures += _verdicts([one for one in records if one["ratings"][name] is not None], name, sign)
    for part in sorted({str(one["part"]) for one in records if one["part"]}):
        own = _figure([one for one in records if str(one["part"]) == part], name, sign, True)
        figures.append(replace(own, name=f"{own.name}_{part}"))
    return Outcome(records, figures)


def _verdicts(records: Sequence[Mapping[str, Any]], name: str, sign: int) -> Iterator[Figure]:
    """For a rating of 0 or 1: how many replies have findings or no score, and whether a score is a probability."""
    fine = [(one["ratings"][name] == 1) is (sign > 0) for one in records]
    for title, wanted in (("sound_with_findings", True), ("faulty_with_findings", False)):
        own = [one for one, is_fine in zip(records, fine, strict=True) if is_fine is wanted]
        found = [bool(one["findings"]) for one in own]
        yield Figure(title, Mean(), found, found, groups=[one["group"] for one in own])
    told = [(one["score"], is_fine) for one, is_fine in zip(records, fine, strict=True) if one["score"] is not None]
    yield Figure("calibration_error", CalibrationError(), [one for one, _ in told], [one for _, one in told])
    untold = [one["score"] is None for one in records]
    yield Figure("cannot_tell", Mean(), untold, untold)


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
