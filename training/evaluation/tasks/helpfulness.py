"""The cooperation score, against people's ratings of replies or their choices between two."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata

from pragmatics import Role, Utterance
from pragmatics.text.vocabulary import share_in, stems
from training.data.examples import CHOSEN, pair_of
from training.data.rows import Row
from training.evaluation.replies import CANNOT_TELL, conversation_of, evidence_of, rating_of, reply_of
from training.evaluation.trial import Outcome, Trial, group_of
from training.metrics.figures import Figure
from training.metrics.measures import CalibrationError, Mean, Pearson, Spearman

FINE_FROM = 3  # on HelpSteer's scale of 0 to 4
BASELINES = ("length", "word overlap", "cosine")


def run(trial: Trial) -> Outcome:
    rows = trial.rows()
    if rows[0].find("votes", *CHOSEN) is None:
        return _rated(trial, trial.sample(rows))
    return _chosen(trial, trial.sample([row for row in rows if row.find("votes") is None or lead_of_a(row)]))


def lead_of_a(row: Row) -> int:
    """1 if most of the votes are for reply a, -1 if most are for b, and otherwise 0."""
    votes = row.find("votes")
    if not isinstance(votes, list):
        raise row.fault("its votes are not a list of a, b and tie")
    return (2 * votes.count("a") > len(votes)) - (2 * votes.count("b") > len(votes))


def _scores(trial: Trial, said: Sequence[Utterance], reply: str, evidence: str) -> dict[str, Any]:
    turn = trial.pipeline.analyze([*said, Utterance(Role.ASSISTANT, reply)], len(said), evidence)
    asked = "".join(one.content for one in said[-1:])
    cosine = trial.pipeline.models.similarity(asked, [reply])[0]
    baselines = zip(BASELINES, (len(reply.split()), share_in(stems(asked), stems(reply)), cosine), strict=True)
    score = CANNOT_TELL if turn.cooperation is None else turn.cooperation
    return {"reply": reply, "cooperation": turn.cooperation, "score": score, **dict(baselines)}


def _rated(trial: Trial, rows: Sequence[Row]) -> Outcome:
    records, name = [], trial.label or "helpfulness"
    for row in trial.each(rows):
        if (rating := rating_of(row, name)) is not None:
            found = _scores(trial, conversation_of(row), reply_of(row), evidence_of(row))
            records.append({"group": group_of(row), "rating": rating, **found})
    if not records:
        return Outcome([], [])
    groups, ratings, scores, *others = (
        [one[key] for one in records] for key in ("group", "rating", "score", *BASELINES)
    )
    baselines = dict(zip(BASELINES, others, strict=True))

    def less_length(values: Sequence[float]) -> list[float]:
        """What is left of the ranks after a regression on those of the lengths."""
        design = np.stack([rankdata(baselines["length"]), np.ones(len(values))], 1)
        return list(rankdata(values) - design @ np.linalg.lstsq(design, rankdata(values))[0])

    left = {name: less_length(baselines[name]) for name in BASELINES[1:]}
    told = [one for one in records if one["cooperation"] is not None and max(ratings) == FINE_FROM + 1]
    fine, owners = [one["rating"] >= FINE_FROM for one in told], [one["group"] for one in told]
    return Outcome(
        records,
        [
            Figure("spearman", Spearman(), scores, ratings, baselines, groups),
            Figure("spearman_at_fixed_length", Pearson(), less_length(scores), less_length(ratings), left, groups),
            Figure("calibration_error", CalibrationError(), [one["score"] for one in told], fine, groups=owners),
        ],
    )


def _chosen(trial: Trial, rows: Sequence[Row]) -> Outcome:
    records: list[dict[str, Any]] = []
    for row in trial.each(rows):
        if row.find("votes") is None:
            pair = pair_of(row)
            said, replies = list(pair.prompt), [pair.chosen, pair.rejected]
        else:
            said, replies = conversation_of(row), [row.text("reply_a"), row.text("reply_b")][:: lead_of_a(row)]
        chosen, rejected = (_scores(trial, said, reply, evidence_of(row)) for reply in replies)
        wins = {key: (1 + float(np.sign(chosen[key] - rejected[key]))) / 2 for key in ("score", *BASELINES)}
        part = row.find("subset", "source")
        records.append({"group": group_of(row), "part": part, "chosen": chosen, "rejected": rejected, "wins": wins})
    figures = [_accuracy("accuracy", records)]
    for part in sorted({str(one["part"]) for one in records if one["part"]}):
        figures.append(_accuracy(f"accuracy_{part}", [one for one in records if str(one["part"]) == part]))
    return Outcome(records, figures)


def _accuracy(name: str, records: Sequence[dict[str, Any]]) -> Figure:
    """A tie counts half."""
    ours, *others = ([one["wins"][key] for one in records] for key in ("score", *BASELINES))
    return Figure(
        name, Mean(), ours, ours, dict(zip(BASELINES, others, strict=True)), [one["group"] for one in records]
    )
