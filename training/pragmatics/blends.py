"""Fit the logistic regressions that turn signs and faults into scores."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from chatbot.progress import Reporter, counting
from pragmatics import Intent, Role, Utterance
from pragmatics.grounding.claims import SUPPORTED, check_claims, evidence_in
from pragmatics.maxims import manner, quantity, relation
from pragmatics.maxims.cooperation import maxim_signs, reply_signs
from pragmatics.models.shipped import BLENDS_FILE, Models, blended
from pragmatics.pipeline import Pipeline
from pragmatics.results import UNVERIFIED
from pragmatics.text.memo import some_memo
from training.pragmatics.scorers import Features, Verdict, fit
from training.pragmatics.sources import Gathering
from training.pragmatics.support import unseen_cases
from training.pragmatics.verdicts import Rated, rated_replies

ASSESSORS = {"quantity": quantity.assess_quantity, "relation": relation.assess_relation, "manner": manner.assess_manner}
# A fault that people's ratings seldom hold keeps about its prior.
PRIORS: Mapping[str, Features] = {
    "quantity": dict.fromkeys(quantity.KINDS, -6),
    "manner": dict.fromkeys(manner.KINDS, -8),
    "relation": {"echo": -6, "model": 0.5, "subject": 1, "last subject": 1, "answers": 1},
    "cooperation": {f"intent {intent}": 0 for intent in Intent}
    | {f"{how} {name}": prior for name in ASSESSORS for how, prior in (("weak", -0.5), ("broken", -1.5))},
    "support": {"model": 0.7, "absent": -0.8, "absent number": -1.6, "absent name": -1.2},
}
PULL = 1.0
# Many of the claims were written to defeat word overlap, which on real replies tells as much as the model does.
# So these weights are held near their priors, which were chosen on RAGTruth's training rows.
SUPPORT_PULL = 300.0

Readings = Mapping[tuple[Sequence[Utterance], str], Mapping[str, Features]]


def fit_blends(data: Gathering, weights: Path, report: Reporter) -> dict[str, Any]:
    if missing := [
        name for name in ("acts", "wording", "inference", "relation", "support") if not (weights / name).exists()
    ]:
        raise GriceError(f"The blends rest on the adapters. Add --only {missing[0]}, or copy it into {weights}.")
    models, rated, claims = Models(weights), list(rated_replies(data)), []
    fitted = fit_scores(rated, read_replies(Pipeline(models), rated, report))
    models.blends = {"support": {"bias": 0, **PRIORS["support"]}}  # only the signs are wanted of the checker
    for case in counting("Checking claims", list(unseen_cases(data)), report):
        (found,) = check_claims(models, evidence_in((case.evidence,)), [case.claim])
        claims.append(Verdict(found.signs, case.label == SUPPORTED))
    fitted["support"] = fit(claims, PRIORS["support"], SUPPORT_PULL)
    with replacing(weights / BLENDS_FILE) as scratch:
        scratch.write_text(json.dumps(fitted, indent=2) + "\n", "utf-8")
    return {"n_train": {"replies": len(rated), "claims": len(claims)}}


def read_replies(pipeline: Pipeline, rated: Sequence[Rated], report: Reporter) -> Readings:
    """Each scorer's features, for the replies that can be read."""
    replies = {(tuple(one.said), text): None for one in rated for text in (one.reply, one.rival) if text is not None}
    found: dict[tuple[Sequence[Utterance], str], Mapping[str, Features]] = {}
    for said, reply in counting("Reading rated replies", list(replies), report):
        with some_memo():
            exchange = pipeline.last_exchange([*said, Utterance(Role.ASSISTANT, reply)])
            if exchange and exchange.asked:
                features = {name: assess(exchange).features for name, assess in ASSESSORS.items()}
                found[said, reply] = features | {"cooperation": reply_signs(exchange)}
    return found


def fit_scores(rated: Sequence[Rated], readings: Readings) -> dict[str, dict[str, float]]:
    """The maxims first, since cooperation is made from them."""

    def verdicts(name: str, features: Callable[[Mapping[str, Features]], Features]) -> Iterator[Verdict]:
        for one in rated:
            sides = [(tuple(one.said), text) for text in (one.reply, one.rival) if text is not None]
            if name in one.fine and all(side in readings for side in sides):
                own, *rival = (features(readings[side]) for side in sides)
                yield Verdict(own, one.fine[name], one.weight, *rival)

    def with_maxims(reading: Mapping[str, Features]) -> Features:
        return maxim_signs({name: blended(fitted[name], reading[name]) for name in ASSESSORS}) | {
            **reading["cooperation"]
        }

    fitted = {name: fit(list(verdicts(name, itemgetter(name))), PRIORS[name], PULL) for name in ASSESSORS}
    fitted["cooperation"] = fit(list(verdicts("cooperation", with_maxims)), PRIORS["cooperation"], PULL, UNVERIFIED)
    return fitted
