"""Does the claim checker tell a claim that its evidence supports from one that it does not?"""

from pragmatics.grounding.claims import check_claims, evidence_in
from pragmatics.text.vocabulary import share_in, stems
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Accuracy, Auroc

SUPPORTING = ("supports", "supported", "completely-support", "entailment", "true", "1")


def run(trial: Trial) -> Outcome:
    models, records = trial.pipeline.models, []
    for row in trial.each(trial.sample(trial.rows())):
        claim, evidence = row.text("claim"), row.text("evidence")
        (found,) = check_claims(models, evidence_in((evidence,)), [claim])
        baselines = {
            "shorter is better": -len(claim.split()),
            "word overlap": share_in(stems(claim), stems(evidence)),
            "cosine": models.similarity(claim, [evidence])[0],
        }
        label = row.text(trial.label or "label").strip().lower() in SUPPORTING
        records.append({"claim": claim, "label": label, "holds": found.holds, "chance": found.chance} | baselines)
    labels, holds, chances = ([one[key] for one in records] for key in ("label", "holds", "chance"))
    others = {name: [one[name] for one in records] for name in baselines}
    figures = [
        Figure("accuracy", Accuracy(), holds, labels, {"always supported": [True] * len(labels)}),
        Figure("auroc", Auroc(), chances, labels, others),
    ]
    return Outcome(records, figures)
