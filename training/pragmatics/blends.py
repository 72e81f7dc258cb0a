"""Fit the logistic regressions that turn several signs into one score."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sklearn.linear_model import LogisticRegression

from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from chatbot.progress import Reporter, counting
from pragmatics.grounding.claims import check_claims, evidence_in
from pragmatics.maxims.quality import signs
from pragmatics.maxims.relation import relation_signs
from pragmatics.models.shipped import BLENDS_FILE, Models
from pragmatics.text.sentences import segment
from training.data.rows import split_of
from training.pragmatics.relation import Reply
from training.pragmatics.sources import Gathering, contents

Case = tuple[Mapping[str, float], float]


def fit_blends(data: Gathering, weights: Path, report: Reporter) -> dict[str, Any]:
    if not (weights / "relation").exists():
        raise GriceError("The blends rest on the relation adapter. Add --only relation.")
    models = Models(weights)
    cases = {"relation": list(_relation(data, models, report)), "support": list(_support(data, models, report))}
    fitted = {name: _fit(found) for name, found in cases.items()}
    with replacing(weights / BLENDS_FILE) as scratch:
        scratch.write_text(json.dumps(fitted, indent=2) + "\n", "utf-8")
    return {"n_train": {name: len(found) for name, found in cases.items()}}


def _fit(cases: Sequence[Case]) -> dict[str, float]:
    """A case counts as true by its share and as false by the rest, and both sides weigh the same in all."""
    signs = [list(found.values()) for found, _ in cases]
    mean = sum(share for _, share in cases) / len(cases)
    shares = [share / mean for _, share in cases] + [(1 - share) / (1 - mean) for _, share in cases]
    model = LogisticRegression().fit(2 * signs, [1] * len(cases) + [0] * len(cases), shares)
    weights = zip(["bias", *cases[0][0]], [*model.intercept_, *model.coef_[0]], strict=True)
    return {name: round(float(weight), 4) for name, weight in weights}


def _relation(data: Gathering, models: Models, report: Reporter) -> Iterator[Case]:
    """On real replies, which the adapter was not trained on. Among written look-alikes a cosine seems worthless."""
    replies = [
        Reply(contents(row.rows("messages")), row.text("response"), row.fields["ratings"]["overall"] / 2)
        for row in data.public("conture", "all")
        if split_of(row.fields["context_id"]) != "train"
    ]
    for reply in counting("Fitting Relation", replies, report):
        yield relation_signs(models, *reply.before_and_turn, reply.text), reply.relevance


def _support(data: Gathering, models: Models, report: Reporter) -> Iterator[Case]:
    """A label is for a whole reply, so only replies of one sentence say which claim it is about."""
    rows = [row for row in data.public("begin", "validation") if row.text("label") != "Generic"]
    rows = [row for row in rows if len(segment(row.text("response"))) == 1]
    for row in counting("Fitting Quality", rows, report):
        question = "".join(contents(row.rows("messages"))[-1:])
        (support,) = check_claims(models, evidence_in((row.text("evidence"),)), [row.text("response")], question)
        yield signs(support), row.text("label") == "Fully attributable"
