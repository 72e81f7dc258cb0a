"""Word sense disambiguation. Every word gets an answer, so F1 is the share that are right."""

from dataclasses import replace

from pragmatics.text.vocabulary import stems
from training.data.wordnet import Sense, find_wordnet
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean
from training.vectors.disambiguation import SHIPPED, Disambiguator, Use, uses_in


def lesk(use: Use, senses: list[Sense]) -> list[Sense]:
    """Simplified Lesk: by the words that a gloss and its examples share with the context. Ties keep their order."""
    around = stems(use.text) - stems(use.text[slice(*use.span)])
    return sorted(
        senses, key=lambda one: -len(around & stems(" ".join([one.synset().definition(), *one.synset().examples()])))
    )


def run(trial: Trial) -> Outcome:
    """`f1` is with the lemma and part of speech given, as is usual. `f1_untagged` is without, as in words define."""
    uses, wordnet = [use for row in trial.sample(trial.rows()) for use in uses_in(row)], find_wordnet()
    untagged = [replace(use, entries=wordnet.entries(use.text[slice(*use.span)])) for use in uses]
    model = Disambiguator.load(trial.folder / "senses" if trial.folder else SHIPPED)
    ranked = [[sense for sense, _ in one] for one in model.rank([*uses, *untagged], wordnet, trial.report)]

    def right(answers: list[list[Sense]]) -> list[float]:
        return [100.0 * any(one.key() in use.keys for one in own[:1]) for use, own in zip(uses, answers, strict=True)]

    listed, groups = [wordnet.senses(*use.entries[0]) for use in uses], [use.text for use in uses]
    baselines = {"the first sense": right(listed), "Lesk": right(list(map(lesk, uses, listed)))}
    tagged, bare = right(ranked[: len(uses)]), right(ranked[len(uses) :])
    examples = [
        {"text": use.text, "span": use.span, "reference": use.keys, "prediction": own[0].key() if own else None}
        for use, own in zip(uses, ranked, strict=False)
    ]
    figures = [
        Figure("f1", Mean(), tagged, tagged, baselines, groups),
        Figure("f1_untagged", Mean(), bare, bare, {}, groups),
    ]
    return Outcome(examples, figures)
