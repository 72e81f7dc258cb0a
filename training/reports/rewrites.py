"""What the stages that learn summaries or translations share."""

from collections.abc import Mapping, Sequence

import sacrebleu

from training.data.examples import Rewrite
from training.runner.stage import Change

SHORTEST = 0.05  # the quantile of the summaries' lengths below which a saved model will not stop


def overlap_change(
    examples: Sequence[Rewrite],
    before: Sequence[str],
    after: Sequence[str],
    baselines: Mapping[str, Sequence[str]] | None = None,
) -> Change:
    """Each output against its example's own: by chrF for a translation, and by ROUGE-1 for a summary."""
    from training.metrics.overlap import rouge

    def scores(outputs: Sequence[str]) -> list[float]:
        return [
            sacrebleu.sentence_chrf(text, [one.target]).score if one.languages else rouge("rouge1", text, one.target)
            for text, one in zip(outputs, examples, strict=True)
        ]

    others = {name: scores(outputs) for name, outputs in (baselines or {}).items()}
    return Change("chrf" if examples[0].languages else "rouge1", scores(before), scores(after), baselines=others)
